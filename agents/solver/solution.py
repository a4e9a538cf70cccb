"""`solve`, and what it gives."""

from statistics import fmean
from typing import Any

from ...envs.core.errors import QuestGymError, unknown
from ...envs.exact.model import Problem
from ...envs.registry import find
from ..agent import Agent
from ..evaluation.episodes import runs_of
from ..loading.load import make_agent
from ..loading.specs import is_solved, name_of
from ..parallel.progress import ProgressOption, progress_bar
from .following import mean_return
from .optimal import OptimalAgent


class Solution:
    def __init__(self, env_id: str, agent: OptimalAgent, progress: ProgressOption) -> None:
        self.env_id, self._problem, self._progress = env_id, agent.problem, progress
        self.value: float = agent.strategy.value
        """The best mean return, with no limit on rounds or steps."""
        self.states: int = len(agent.strategy.actions)
        """The positions in which the player decides."""
        self.positions: int = agent.strategy.positions
        """Those, and the ones in which chance or the opponent does."""
        self.agent: Agent = agent

    def value_of(self, agent: Any, *, deterministic: bool | None = None) -> float:
        """The exact mean return of anything that `load_agent` takes, with the limit in place.

        For a folder of runs it is the mean over them. An agent with a memory, or with chance of its own, is refused.
        """
        problem, values = self._problem, []
        for spec in runs_of(agent, problem.game) or [agent]:
            player = make_agent(spec, problem.source, problem.scenario, 0, deterministic, problem.opponent)
            with progress_bar("Following", self._progress) as advance:
                values.append(mean_return(problem.model(advance), player, name_of(spec), advance))
        return fmean(values)

    def __repr__(self) -> str:
        return f"<{self.env_id}: a best mean return of {self.value:.6f}, over {self.states:,} states>"


def solve(env_id: str, *, progress: ProgressOption = True, **env_kwargs: Any) -> Solution:
    """Find perfect play for the first seat. The keywords are `scenario`, and `opponent`, which must be built in."""
    entry = find(env_id)
    for name in env_kwargs.keys() - {"scenario", "opponent"}:
        raise QuestGymError(unknown("keyword", name, ("scenario", "opponent")))
    problem = Problem(entry.source, entry.scenario_or(env_kwargs.get("scenario")), env_kwargs.get("opponent"))
    return Solution(entry.id, OptimalAgent(problem, progress), progress)


def optimum(env_id: str, scenario: Any, opponent: object) -> float | None:
    """The best mean return, if this is a built-in scenario that is solved in a moment, against a built-in opponent."""
    game = find(env_id).game
    if is_solved(game, scenario, opponent):
        return solve(env_id, scenario=scenario, opponent=opponent).value
    return None
