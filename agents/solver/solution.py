"""`solve`, and what it gives."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from ...envs.core.batch.actor import Actor
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.core.scenario.frozen import FrozenLevels
from ...envs.core.task import Task, name_of
from ...envs.exact.model import Model
from ..agent import Agent, LoadedAgent
from ..evaluation.intervals import Interval
from ..evaluation.jobs import Job
from ..loading.specs import OPTIMAL, alike_on, is_solved, runs_of
from ..parallel.progress import ProgressOption, progress_bar
from .action_values import ActionValues
from .following import UnsteadyError, Witness, mean_return
from .optimal import optimal_actor
from .strategy import Strategy

EPISODES = 2000
"""That an agent plays, to show that it goes by what it sees alone, or else for its sampled grade."""
MODELS_EPISODES = 200
"""A language model is graded by its moves' regrets, which needs far fewer."""


class Grade(NamedTuple):
    mean_return: float
    interval: Interval | None = None
    """If it is sampled, and not exact."""
    remarks: tuple[str, ...] = ()
    borrows: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class GradingJob(Job):
    """It gives a `Grade` in place of results, so a bot can be graded in its sandbox."""

    optimum: float
    model: Model | None = None
    """Of its one scenario, if that is at hand."""

    def play(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> Any:
        return self.grade(actor, opponent, progress)[0]

    def grade(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> tuple[Grade, int]:
        """With the steps that were played for it."""
        if actor.needs_events:
            few = replace(self, seeds=self.seeds[:MODELS_EPISODES])
            result = Job.play(few, actor, opponent, progress)[0]
            (least, most), remarks = result.mean_regret_ci, result.warnings + result.all_notes
            grade = Grade(self.optimum - result.mean_regret, (self.optimum - most, self.optimum - least), remarks)
            return grade, int(result.lengths.sum())
        with suppress(UnsteadyError):
            if actor.has_known_odds:
                return Grade(self._follow(actor, progress), None, actor.warnings + actor.notes), 0
        result = super().play(witness := Witness(actor), opponent, progress)[0]
        try:
            grade = Grade(self._follow(witness.recalled(), progress), None, actor.warnings + actor.notes)
        except UnsteadyError:
            grade = Grade(result.mean_return, result.mean_return_ci, result.warnings + result.all_notes)
        return grade, int(result.lengths.sum())

    def is_solved(self) -> bool:
        return True

    def _follow(self, actor: Actor, progress: Callable[[float], object]) -> float:
        values, count = list[float](), len(self.task.levels)

        def tell(share: float, note: str) -> None:
            progress((len(values) + share) / count)

        for level in range(count):
            model = self.model or Model(self.task.at(level))
            values.append(mean_return(model.explored(), actor, name_of(self.agent), tell))
        return fmean(values)


class Solution:
    """With levels, each is solved alone. Returns are then means over them, and counts are sums."""

    def __init__(self, task: Task, progress: ProgressOption = True) -> None:
        self.task, self.env_id, self._progress, self._actor = task, task.env_id, progress, optimal_actor(task, progress)
        is_known = isinstance(task.scenario, FrozenLevels) and task.opponent == task.game.default_opponent
        self.value: float = fmean(task.scenario.optima if is_known else [each.value for each in self._strategies])
        """The best mean return."""
        self.agent: Agent = LoadedAgent(self._actor, task.game, OPTIMAL)

    @cached_property
    def _strategies(self) -> list[Strategy]:
        strategies, count = [], len(self.task.levels)
        with progress_bar("Solving", self.task.has_levels and self._progress) as advance:
            for level in range(count):
                strategies.append(self._actor.at(level).strategy)
                advance((level + 1) / count)
        return strategies

    @property
    def states(self) -> int:
        """The positions in which the player decides."""
        return sum(len(each.fingerprints) for each in self._strategies)

    @property
    def positions(self) -> int:
        """Those, and the ones in which chance or the opponent does."""
        return sum(each.positions for each in self._strategies)

    @property
    def sizes(self) -> dict[str, int]:
        """Those that are known with no more solving, the most telling first."""
        if self.task.has_levels:
            return {"levels": len(self.task.levels)}
        return {"states": self.states, "positions": self.positions}

    @property
    def summary(self) -> str:
        name, count = next(iter(self.sizes.items()))
        return f"{self.task.title}: the best mean return is {self.value:.6f}, over {count:,} {name}"

    def action_values(self, state: Any) -> dict[int, float]:
        """For each legal action in a `get_state()`, the mean return to come, by what the player could know."""
        batch = Batch(self.task)
        batch.load(state, None)
        with progress_bar("Solving", self._progress) as advance:
            [values] = ActionValues.of(self.task.at(batch.level_of(0)), advance).in_states(batch.states)
        return {action: value for action, value in values.items() if action != WASTED}

    def job(self, agent: Any, deterministic: bool | None = None) -> GradingJob:
        seeds, model = expand_seed(0, EPISODES), None if self.task.has_levels else self._actor.model
        return GradingJob(
            self.task, alike_on([self.task], agent, 0), seeds, deterministic, optimum=self.value, model=model
        )

    def grade(self, agent: Any, *, deterministic: bool | None = None) -> Grade:
        """Its exact mean return; or, if it has a memory or chance of its own, a sampled one with its interval."""
        with progress_bar("Grading", self._progress) as advance:
            runs = runs_of(agent, self.task.game) or [agent]
            grades: list[Any] = [self.job(run, deterministic)(advance) for run in runs]
        low, high = map(fmean, zip(*(each.interval or [each.mean_return] * 2 for each in grades), strict=True))
        return Grade(fmean(each.mean_return for each in grades), (low, high) if low < high else None, grades[0].remarks)

    def value_of(self, agent: Any, *, deterministic: bool | None = None) -> float:
        """The exact mean return of anything that `load_agent` takes. For a folder of runs it is the mean over them."""
        grade = self.grade(agent, deterministic=deterministic)
        if grade.interval:
            sampled = "{:.3f} to {:.3f}".format(*grade.interval)
            raise QuestGymError(
                f"{name_of(agent)} has a memory or chance of its own; grade gives it a sampled {sampled}"
            )
        return grade.mean_return

    def __repr__(self) -> str:
        return f"<{self.summary}>"


def solve(env_id: str, *, progress: ProgressOption = True, **env_kwargs: Any) -> Solution:
    """Find perfect play for the first seat. It takes `scenario` or `levels`, `split`, and a built-in `opponent`."""
    return Solution(Task.of(env_id, **env_kwargs), progress)


def optimum(task: Task) -> float | None:
    """The best mean return, if this is a built-in scenario that is solved in a moment, against a built-in opponent."""
    return Solution(Task(task.entry, task.scenario, task.opponent)).value if is_solved(task) else None
