"""Games in which the learner has both seats. To it, each seat is a game of its own."""

from collections.abc import Sequence

import numpy as np

from ..envs.core.batch.actor import Actions, Turn
from ..envs.core.batch.all_seats import AllSeatsBatch
from ..envs.core.batch.columns import Flags
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.single_agent import Step
from ..envs.core.task import Task
from .league.lineup import Lineup
from .league.members import BUILT_IN, Member


class SelfPlayBatch:
    """Built-in agents open half the games, for up to `opening_steps`, and so lead it where its own play never would.

    Meanwhile its mask offers the learner no choice.
    """

    seat = None

    def __init__(self, task: Task, games: int, opening_steps: int) -> None:
        self._batch, self.size, self._longest = AllSeatsBatch(task, games), 2 * games, opening_steps
        self._entry, self._idle = task.entry, np.eye(len(task.game.action_names), dtype=np.int8)[task.game.idle_action]

    def begin(self, seeds: Sequence[int]) -> Observations:
        self._rng = np.random.default_rng(seeds)
        members = [Member(name, BUILT_IN) for name in self._entry.game.policies]
        lineup = Lineup(self._entry, (members[i] for i in self._rng.integers(len(members), size=self.size)))
        self._openers = lineup.for_games(self.size, False)
        self._seeds, self._steps, self._opening = np.zeros((3, self.size), np.int64)
        observations = self._batch.begin(seeds[::2]).observations
        self._look(observations, np.ones(self.size, bool))
        return observations

    def step_and_reset(self, actions: Actions, observations: Observations) -> Step:
        if self._turn.active.any():
            actions = np.where(self._turn.active, self._openers.act(self._turn), actions)
        step = self._batch.step_and_reset(actions, observations)
        self._steps += 1
        self._look(step.observations, step.ended)
        return step

    def _look(self, observations: Observations, is_new: Flags) -> None:
        if count := np.count_nonzero(is_new):
            self._seeds[is_new], self._steps[is_new] = self._rng.integers(2**48, size=count), 0
            self._opening[is_new] = self._rng.integers(-self._longest, self._longest + 1, count // 2).repeat(2)
        is_opening, self.mask = self._steps < self._opening, self._batch.mask.copy()
        self._turn = Turn(observations, self._batch.mask, is_new, is_opening, self._seeds, self._steps)
        self.mask[is_opening] = self._idle
