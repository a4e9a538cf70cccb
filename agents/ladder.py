"""The arena's ladder: one opponent that is, in each episode, one of four of rising strength."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..envs.core import metering
from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Game
from .pretrained import shipped_runs

LADDER = "ladder"
_COMPILED_RUNGS = ("rush", "scripted", "veteran")
_TOP_RUNG = "ladder.safetensors"
"""A copy of `pretrained` that stays as it is when that is retrained."""


def rungs_of(game: Game) -> list[str | Path]:
    """Their specs, from the weakest up."""
    tops = [run / _TOP_RUNG for run in shipped_runs(game).values() if (run / _TOP_RUNG).exists()]
    if not tops:
        raise QuestGymError(f"{game.title} has no ladder; only the arena has")
    return [*_COMPILED_RUNGS, *tops]


class Ladder(Actor):
    """An episode's seed picks its rung."""

    is_built_in, source, loads_from = True, metering.SHIPPED, LADDER

    def __init__(self, rungs: Sequence[Actor]) -> None:
        self._rungs = rungs

    def allocate(self, count: int) -> None:
        self._rungs = [rung.for_games(count, False) for rung in self._rungs]

    def choose(self, turn: Turn) -> Actions:
        actions, places = np.zeros(len(turn.active), np.int64), turn.seeds % len(self._rungs)
        for place, rung in enumerate(self._rungs):
            here = places == place
            own = turn._replace(active=turn.active & here, episode_start=turn.episode_start & here)
            np.copyto(actions, rung.act(own), where=here)
        return actions
