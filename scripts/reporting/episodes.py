"""One episode of an agent, for a report's player."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...agents import Agent, Evaluation
from ...agents.evaluation.episodes import open_batch
from ...agents.evaluation.jobs import EvaluationJob
from ...envs.display.match import Match
from ...envs.display.player.page import pack
from ...envs.display.player.reel import LIGHT, Reel

_FIRST_STEPS, _LAST_STEPS = 800, 200


class Footage(NamedTuple):
    packed: str
    transcript: str


@dataclass(frozen=True, kw_only=True)
class FilmingJob(EvaluationJob):
    """It gives the `Footage` of its one episode in place of results, so a bot can be filmed in its sandbox."""

    caption: str
    steps: int
    """How long the episode is. Of a very long one, the middle is left out."""

    def play(self, agent: Agent, opponent: Any, size: int, progress: Callable[[float], object]) -> Any:
        reel = Reel(self.entry.game.title, self.caption, LIGHT)
        match = Match(open_batch(self.entry.id, 1, scenario=self.scenario, opponent=opponent), reel)
        match.watch(agent, self.seeds[0], range(_FIRST_STEPS, self.steps - _LAST_STEPS))
        return Footage(pack(reel), "\n".join(line.text for line in reel.lines))


def typical_episode(result: Evaluation) -> int:
    """The index of the episode with the median return."""
    return int(np.argsort(result.returns, kind="stable")[result.episodes // 2])
