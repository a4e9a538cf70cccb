"""Scoring an agent on a fixed list of episodes."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...envs.core.batch.kernels import Command, Commands, Observations
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymError, brief, unknown, whole_number
from ...envs.core.game import POINT, Game, Result
from ...envs.core.limits import MAX_EPISODES, MAX_GAMES
from ...envs.display.presentation import glossary_of
from ...envs.registry import find
from ..agent import Agent, RowAgent
from ..loading.load import make_agent
from ..loading.runs import runs_in
from ..loading.specs import Weights, locate, name_of
from .results import Evaluation, joined, of_first_seat, over_runs

B = TypeVar("B", bound=SingleAgentBatch)
EPISODES, BATCH_SIZE = 1000, 1024
_KEYWORDS = ("scenario", "opponent", "strict", "shaping", "shaping_discount", "max_episode_steps", "threads")
_OUTCOMES = np.array(
    [{Result.WON: "win", Result.LOST: "loss", Result.DRAWN: "draw"}.get(r, "truncated") for r in Result]
)


def evaluate(
    agent: Any,
    env_id: str,
    episodes: int = EPISODES,
    seed: int = 0,
    *,
    seeds: Sequence[int] | None = None,
    deterministic: bool | None = None,
    batch_size: int = BATCH_SIZE,
    progress: Callable[[float], object] = lambda share: None,
    **env_kwargs: Any,
) -> Evaluation:
    """Play `episodes` to their ends, from seeds that follow from `seed`; or play one from each of `seeds`.

    `agent`, and `opponent=` among the environment's keywords, are anything that `load_agent` takes, and `deterministic`
    is as there, for the agent alone. Each run of a folder of runs plays all the episodes. `progress` is told the share
    that is done. Returns never include shaping, and the results do not depend on `batch_size`.
    """
    entry, played = find(env_id), episode_seeds(episodes, seed, seeds)
    size, scenario = whole_number("batch_size", batch_size, 1, MAX_GAMES), entry.scenario_or(env_kwargs.get("scenario"))
    runs, results = runs_of(agent, entry.game), list[Evaluation]()
    opponent = env_kwargs.get("opponent")
    players = [make_agent(each, entry.source, scenario, None, deterministic, opponent) for each in runs or [agent]]
    for spec, player in zip(runs or [agent], players, strict=True):
        seats = play(
            player, env_id, played, size, env_kwargs, lambda share: progress((len(results) + share) / len(players))
        )
        results.append(replace(of_first_seat(seats), agent=name_of(spec)))
    return over_runs(name_of(agent), results) if runs else results[0]


def episode_seeds(episodes: int, seed: int, seeds: Any) -> list[int]:
    if seeds is None:
        return expand_seed(seed, whole_number("episodes", episodes, 1, MAX_EPISODES))
    try:
        count = whole_number("the length of seeds", len(seeds), 1, MAX_EPISODES)
    except (TypeError, OverflowError):
        raise QuestGymError(f"seeds is a list of up to {MAX_EPISODES:,} whole numbers, not {brief(seeds)}") from None
    if seed != 0 or episodes not in (EPISODES, count):
        raise QuestGymError("seeds= names the episodes, so it goes without episodes= and seed=")
    return [whole_number("each of seeds", each, 0, 2**63 - 1) for each in seeds]


def runs_of(spec: Any, game: Game) -> list[Path]:
    """The runs that a spec stands for, if it is a folder of them."""
    found = locate(spec, game) if isinstance(spec, str | os.PathLike) else None
    return runs_in(found.path) if isinstance(found, Weights) else []


def open_batch(env_id: str, size: int, **options: Any) -> SingleAgentBatch:
    return open_as(SingleAgentBatch, env_id, size, options)


def open_as(kind: type[B], env_id: str, size: int, options: dict[str, Any]) -> B:
    entry, options = find(env_id), dict(options)
    for name in options.keys() - {*_KEYWORDS, "seat", "batched"}:
        raise QuestGymError(unknown("keyword", name, _KEYWORDS))
    return kind(entry.source, entry.scenario_or(options.pop("scenario", None)), size, **options)


def play(
    agent: Agent,
    env_id: str,
    seeds: Sequence[int],
    size: int,
    env_kwargs: dict[str, Any],
    progress: Callable[[float], object],
) -> list[Evaluation]:
    """Each seat's result."""
    batch, parts = open_as(_Counting, env_id, min(size, len(seeds)), env_kwargs), list[list[Evaluation]]()
    for first in range(0, len(seeds), size):
        if batch.size != len(chunk := seeds[first : first + size]):
            loaded = {} if batch.opposing_agent is None else {"opponent": batch.opposing_agent}
            batch = open_as(_Counting, env_id, len(chunk), env_kwargs | loaded)
        parts.append(batch.play_out(agent, chunk, lambda ended: progress((len(parts) * size + ended) / len(seeds))))
    return [joined("", seat) for seat in zip(*parts, strict=True)]


class _Counting(SingleAgentBatch):
    """Counts the actions of every seat that an agent object plays."""

    def play_out(self, agent: Agent, seeds: Sequence[int], progress: Callable[[int], object]) -> list[Evaluation]:
        self._glossary = glossary_of(self.game, self.scenario)
        self._counts = [np.zeros(len(self.game.action_names), np.int64) for _ in self.game.seats]
        """For each seat: a run of the actions for each actor so far."""
        self._illegal_counts = [0 for _ in self.game.seats]
        self._row_starts = np.arange(self.size) * len(self.game.action_names)
        agent.reset(seeds)
        observations, live, playing = self.begin(seeds), np.ones(self.size, bool), self.size
        while playing:
            commands = self.ask(agent, self.seat, observations, live)
            # A user's agent may keep the observations that it was handed, so the next ones go into a copy.
            observations = self.play(commands, observations if isinstance(agent, RowAgent) else observations.copy())
            live = ~self.ended
            playing = int(np.count_nonzero(live))
            progress(self.size - playing)
        players = [agent if seat == self.seat else self.opposing_agent for seat in range(len(self.game.seats))]
        results = [self._result(seat, player, np.array(seeds)) for seat, player in enumerate(players)]
        self.close()
        return results

    def ask(self, agent: Any, seat: int, observations: Observations, where: NDArray[np.bool_]) -> Commands:
        commands = super().ask(agent, seat, observations, where)
        actions, actors, width = commands[where], self._glossary.actors(self.states), len(self.game.action_names)
        counts = np.bincount(
            actions if actors is None else actions + width * actors[where], minlength=len(self._counts[seat])
        )
        counts[: len(self._counts[seat])] += self._counts[seat]
        self._counts[seat] = counts
        self._illegal_counts[seat] += len(actions) - int(
            np.count_nonzero(self.masks[seat].take(self._row_starts[where] + actions))
        )
        return commands

    def _result(self, seat: int, player: object, seeds: NDArray[np.int64]) -> Evaluation:
        if seat != self.seat:
            self.run(seat, self.commands(Command.LOOK))
        report, names = self.reports[seat], self.game.action_names
        by_actor = np.pad(self._counts[seat], (0, -len(self._counts[seat]) % len(names))).reshape(-1, len(names))
        counts = dict(zip(names, by_actor.sum(axis=0).tolist(), strict=True))
        outcomes, lengths = _OUTCOMES[report["result"]], self.report["steps"].copy()
        illegal, warnings = self._illegal_counts[seat], player.warnings if isinstance(player, RowAgent) else ()
        return Evaluation(
            "",
            seeds,
            report["score"] / POINT,
            lengths,
            outcomes,
            illegal,
            counts,
            (),
            warnings,
            self._habits(by_actor),
            self._defeats(seat, outcomes),
        )

    def _habits(self, by_actor: NDArray[np.int64]) -> dict[str, int]:
        habits = Counter[str]()
        for actor in np.flatnonzero(by_actor.any(axis=1)).tolist():
            for action, count in enumerate(by_actor[actor].tolist()):
                if (habit := self._glossary.habit(actor, action)) or count:
                    habits[habit or "No such action"] += count
        return dict(habits)

    def _defeats(self, seat: int, outcomes: NDArray[np.str_]) -> dict[str, int]:
        lost = outcomes == "loss"
        ways = {
            way: lost & where for way, where in (self._glossary.defeats(self.states, seat) or {"Lost": lost}).items()
        }
        ways |= {"Drawn": outcomes == "draw", "Ran out of time": outcomes == "truncated"}
        return {way: int(where.sum()) for way, where in ways.items() if where.any()}
