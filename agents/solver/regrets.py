"""Each move's exact regret, summed over an episode.

That sum has the same mean as the optimum less the return, and a far smaller spread, since luck is no part of it.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...envs.core.batch.actor import Actor, Reply, Turn
from ...envs.core.batch.batch import Batch
from ...envs.core.batch.kernels import Commands
from ...envs.core.game import WASTED
from ...envs.core.records import dtype_of
from ...envs.core.task import Task
from .action_values import ActionValues


@dataclass
class Move:
    episode: int
    step: int
    state: bytes
    action: int
    replies: list[Reply]
    regret: float = 0.0


def regret_of(values: dict[int, float], action: int) -> float:
    return max(values.values()) - values[action if action in values else WASTED]


class MoveLog:
    """The first seat's moves in the episodes of a solved task. They are graded afterwards, a level at a time."""

    def __init__(self, task: Task) -> None:
        self._task, self.by_level = Task(task.entry, task.scenario, task.opponent), defaultdict[int, list[Move]](list)
        self.kept = np.zeros(0, np.intp)
        """The episodes that are not left out."""

    def add(self, batch: Batch, first_episode: int, mover: Actor, turn: Turn, commands: Commands) -> None:
        states = batch.copy_slots()["state"]
        for row in turn.active.nonzero()[0].tolist():
            state, replies = states[row].tobytes(), mover.replies.get(row, [])
            move = Move(first_episode + row, int(turn.steps[row]) + 1, state, int(commands[row]), replies)
            self.by_level[batch.level_of(row)].append(move)

    @property
    def moves(self) -> list[Move]:
        return [move for moves in self.by_level.values() for move in moves]

    def grade(self, progress: Callable[[float], object]) -> NDArray[np.float64]:
        """Give each move its regret, and return their sum in each episode that is kept."""
        sums = np.zeros(self.kept.max(initial=0) + 1)
        for done, (level, moves) in enumerate(self.by_level.items(), 1):
            states = np.frombuffer(b"".join(move.state for move in moves), dtype_of(self._task.game.state))
            for move, values in zip(moves, ActionValues(self._task.at(level)).in_states(states), strict=True):
                move.regret = regret_of(values, move.action)
                sums[move.episode : move.episode + 1] += move.regret
            progress(done / len(self.by_level))
        return sums[self.kept]
