"""A game with its scenario and opponent, as the command line chose them."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from ..agents import Agent
from ..agents.evaluation.episodes import open_batch
from ..agents.evaluation.jobs import EvaluationJob
from ..agents.loading.specs import OPTIMAL, PLANNER, builtin_agents, is_solved
from ..agents.solver.solution import optimum
from ..envs.core.batch.seeds import expand_seed
from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.errors import QuestGymError
from ..envs.core.scenario.loading import load_scenario
from ..envs.registry import Registration, find


def command_line(*arguments: object) -> str:
    """A `questgym` command that is safe to paste into a shell."""
    words = ["questgym", *map(str, arguments)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


@dataclass(frozen=True)
class GameOptions:
    entry: Registration
    scenario: Any
    source: str
    changes: tuple[str, ...] = ()
    opponent: str | None = None
    module: str = ""
    """What to import for the game, if it is not built in."""
    sample: bool = False
    sample_opponent: bool = False

    @classmethod
    def load(cls, game: str, source: str | None, changes: tuple[str, ...] = (), opponent: str | None = None) -> Self:
        entry = find(game)
        source = entry.scenario if source is None else source
        entry = entry.with_scenario(source)
        scenario = load_scenario(entry.game, source, changes)
        opponent = entry.game.default_opponent if opponent is None else opponent
        return cls(entry, scenario, source, changes, opponent, game.strip().rpartition(":")[0])

    @classmethod
    def load_each(cls, game: str, sources: Sequence[str], changes: Sequence[str], opponent: str | None) -> list[Self]:
        """One for each `--scenario`."""
        if len(set(sources)) < len(sources):
            raise QuestGymError("the same --scenario is given twice, and --set changes both; put the change in a file")
        return [cls.load(game, each, tuple(changes), opponent) for each in list[str | None](sources) or [None]]

    @classmethod
    def load_one(cls, game: str, sources: Sequence[str], changes: Sequence[str], opponent: str | None) -> Self:
        if len(sources) > 1:
            raise QuestGymError("only evaluate takes --scenario more than once")
        return cls.load_each(game, sources, changes, opponent)[0]

    @property
    def label(self) -> str:
        return ", ".join((self.source, *self.changes))

    @property
    def title(self) -> str:
        return f"{self.entry.game.title} ({self.label})" + (f" against {self.opponent}" if self.opponent else "")

    def caption(self, agent: str) -> str:
        against = f" against {self.opponent}" if self.opponent else ""
        return f"{agent}{against}, {self.label}"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"scenario": self.scenario, "opponent": self.opponent}

    @property
    def quick_agents(self) -> list[str]:
        """The built-in agents that do not search, from the weakest up."""
        game = self.entry.game
        slow = {PLANNER} if is_solved(game, self.scenario, self.opponent) else {PLANNER, OPTIMAL} - game.policies.keys()
        return [name for name in builtin_agents(game) if name not in slow]

    @property
    def usual_agent(self) -> str:
        """The one to show when none is named."""
        return [each for each in self.quick_agents if each != OPTIMAL][-1]

    def optimum(self) -> float | None:
        return optimum(self.entry.id, self.scenario, self.opponent)

    @property
    def deterministic(self) -> tuple[bool | None, bool | None]:
        return False if self.sample else None, False if self.sample_opponent else None

    def job(self, spec: object, episodes: int, seed: int) -> EvaluationJob:
        seeds = expand_seed(seed, episodes)
        return EvaluationJob(self.entry, self.scenario, spec, self.opponent, seeds, deterministic=self.deterministic)

    def agent(self, spec: object) -> Agent:
        return self.job(spec, 1, 0).load(spec)

    def one_game(self) -> SingleAgentBatch:
        return open_batch(self.entry.id, 1, scenario=self.scenario, opponent=self.job(None, 1, 0).load_opponent())

    def command(self, name: str, *arguments: object, sources: Sequence[str] = (), usual: str | None = None) -> str:
        """The command line that does `name` with these options. It leaves out the opponent that is `usual` there."""
        words = [name, f"{self.module}:{self.entry.name}".removeprefix(":"), *arguments]
        if len(sources) > 1 or self.source != find(self.entry.name).scenario:
            words += [word for source in sources or [self.source] for word in ("--scenario", source)]
        words += [word for change in self.changes for word in ("--set", change)]
        if self.opponent != (self.entry.game.default_opponent if usual is None else usual):
            words += ["--opponent", self.opponent]
        return command_line(*words, *["--sample"] * self.sample, *["--sample-opponent"] * self.sample_opponent)
