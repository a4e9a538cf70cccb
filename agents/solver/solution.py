"""`solve`, and what it gives."""

from statistics import fmean
from typing import Any

from ...envs.core.task import Task, name_of
from ..agent import Agent, LoadedAgent
from ..loading.load import make_actor, warned_of
from ..loading.specs import OPTIMAL, is_solved, runs_of
from ..parallel.progress import ProgressOption, progress_bar
from .following import mean_return
from .optimal import OptimalActor


class Solution:
    def __init__(self, task: Task, progress: ProgressOption = True) -> None:
        actor = OptimalActor(task, progress)
        self.task, self.env_id, self._model, self._progress = task, task.env_id, actor.model, progress
        self.value: float = actor.strategy.value
        """The best mean return, with no limit on rounds or steps."""
        self.states: int = len(actor.strategy.actions)
        """The positions in which the player decides."""
        self.positions: int = actor.strategy.positions
        """Those, and the ones in which chance or the opponent does."""
        self.agent: Agent = LoadedAgent(actor, task.game, OPTIMAL)

    def value_of(self, agent: Any, *, deterministic: bool | None = None) -> float:
        """The exact mean return of anything that `load_agent` takes, with the limit in place.

        For a folder of runs it is the mean over them. An agent with a memory, or with chance of its own, is refused.
        """
        values = []
        for spec in runs_of(agent, self.task.game) or [agent]:
            actor = warned_of(make_actor(spec, self.task, deterministic))
            with progress_bar("Following", self._progress) as advance:
                values.append(mean_return(self._model.explored(advance), actor, name_of(spec), advance))
        return fmean(values)

    def __repr__(self) -> str:
        return f"<{self.task.title}: a best mean return of {self.value:.6f}, over {self.states:,} states>"


def solve(env_id: str, *, progress: ProgressOption = True, **env_kwargs: Any) -> Solution:
    """Find perfect play for the first seat. The keywords are `scenario`, and `opponent`, which must be built in."""
    return Solution(Task.of(env_id, **env_kwargs), progress)


def optimum(task: Task) -> float | None:
    """The best mean return, if this is a built-in scenario that is solved in a moment, against a built-in opponent."""
    return Solution(Task(task.entry, task.scenario, task.opponent)).value if is_solved(task) else None
