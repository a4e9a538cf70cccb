"""`solve`, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

from ...envs.core.batch.actor import Actor
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.core.task import Task, name_of
from ...envs.exact.model import Model
from ..agent import Agent, LoadedAgent
from ..evaluation.intervals import Interval
from ..evaluation.jobs import Job
from ..loading.specs import OPTIMAL, alike_on, is_solved, runs_of
from ..parallel.progress import ProgressOption, progress_bar
from .action_values import ActionValues
from .following import UnsteadyError, Witness, mean_return
from .optimal import OptimalActor, OptimalByLevel

EPISODES = 2000
"""That an agent plays, to show that it goes by what it sees alone, or else for its sampled grade."""


class Grade(NamedTuple):
    mean_return: float
    interval: Interval | None = None
    """If it is sampled, and not exact."""
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class GradingJob(Job):
    """It gives a `Grade` in place of results, so a bot can be graded in its sandbox."""

    model: Model

    def play(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> Any:
        def follow(followed: Actor) -> Grade:
            value = mean_return(self.model.explored(), followed, name_of(self.agent), lambda share, _: progress(share))
            return Grade(value, None, actor.warnings + actor.notes)

        try:
            if actor.has_known_odds:
                return follow(actor)
        except UnsteadyError:
            pass
        result = super().play(witness := Witness(actor), opponent, progress)[0]
        try:
            return follow(witness.recalled())
        except UnsteadyError:
            return Grade(result.mean_return, result.mean_return_ci, result.warnings + result.all_notes)


class Solution:
    """With levels, each is solved alone. Returns are then means over them, and counts are sums."""

    def __init__(self, task: Task, progress: ProgressOption = True) -> None:
        actors = [OptimalActor(task.at(level), progress) for level in range(len(task.levels))]
        self.task, self.env_id, self._progress = task, task.env_id, progress
        self._models, strategies = [each.model for each in actors], [each.strategy for each in actors]
        self.value: float = fmean(each.value for each in strategies)
        """The best mean return."""
        self.states: int = sum(len(each.fingerprints) for each in strategies)
        """The positions in which the player decides."""
        self.positions: int = sum(each.positions for each in strategies)
        """Those, and the ones in which chance or the opponent does."""
        self.agent: Agent = LoadedAgent(OptimalByLevel(task) if task.has_levels else actors[0], task.game, OPTIMAL)

    def action_values(self, state: Any) -> dict[int, float]:
        """For each legal action in a `get_state()`, the mean return to come, by what the player could know."""
        batch = Batch(self.task)
        batch.load(state, None)
        with progress_bar("Solving", self._progress) as advance:
            [values] = ActionValues.of(self.task.at(batch.level_of(0)), advance).in_states(batch.states)
        return {action: value for action, value in values.items() if action != WASTED}

    def job(self, agent: Any, deterministic: bool | None = None, level: int = 0) -> GradingJob:
        seeds, model = expand_seed(0, EPISODES), self._models[level]
        return GradingJob(model.task, alike_on([self.task], agent, 0), seeds, deterministic, model=model)

    def grade(self, agent: Any, *, deterministic: bool | None = None) -> Grade:
        """Its exact mean return; or, if it has a memory or chance of its own, a sampled one with its interval."""
        with progress_bar("Grading", self._progress) as advance:
            parts = product(runs_of(agent, self.task.game) or [agent], range(len(self._models)))
            grades: list[Any] = [self.job(run, deterministic, level)(advance) for run, level in parts]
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
        return f"<{self.task.title}: a best mean return of {self.value:.6f}, over {self.states:,} states>"


def solve(env_id: str, *, progress: ProgressOption = True, **env_kwargs: Any) -> Solution:
    """Find perfect play for the first seat. The keywords are `scenario` or `levels`, and a built-in `opponent`."""
    return Solution(Task.of(env_id, **env_kwargs), progress)


def optimum(task: Task) -> float | None:
    """The best mean return, if this is a built-in scenario that is solved in a moment, against a built-in opponent."""
    return Solution(Task(task.entry, task.scenario, task.opponent)).value if is_solved(task) else None
