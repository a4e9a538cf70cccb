"""What self-play adds to PPO: games on both seats, a magnet, a reward for the margin of a win, and thinning."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..agents.network import FloatArray, Past
from ..envs.core.batch.actor import Actions, Turn
from ..envs.core.batch.batch import Batch, Step
from ..envs.core.batch.columns import Columns, Flags
from ..envs.core.batch.dtypes import EVERY_SEAT
from ..envs.core.batch.kernels import Observations
from ..envs.core.compile.cache import lazy_kernel
from ..envs.core.compile.decorators import named_for
from ..envs.core.game import POINT, Game, Mask, Result
from ..envs.core.task import Task
from .league.lineup import Lineup
from .league.members import BUILT_IN, Member
from .learners.optimisers import Parameters
from .network.actor_critic import SUM_GAIN
from .network.backprop import FUSED
from .network.kernels import Indices

MAGNETS_PACE = 0.01


class SelfPlayBatch(Batch):
    """To the learner, each seat is a game of its own.

    Built-in agents open half the games, for up to `opening_steps`, and so lead it where its own play never would.
    Meanwhile its mask offers the learner no choice.
    """

    def __init__(self, task: Task, games: int, opening_steps: int) -> None:
        super().__init__(task, games, seat=EVERY_SEAT)
        self._longest, self._idle = opening_steps, np.eye(self.masks[0].shape[1], dtype=np.int8)[self.game.idle_action]

    @property
    def mask(self) -> Mask:
        return self._offered

    def begin(self, seeds: Sequence[Any], *_: Any, **__: Any) -> Observations:
        """With a seed for each row."""
        self._rng = np.random.default_rng(seeds)
        members = [Member(name, BUILT_IN) for name in self.game.policies]
        lineup = Lineup(self.task.entry, (members[i] for i in self._rng.integers(len(members), size=self.rows)))
        self._openers = lineup.for_games(self.rows, False)
        self._seeds, self._steps, self._opening = np.zeros((3, self.rows), np.int64)
        self._look(observations := super().begin(seeds[::2]), np.ones(self.rows, bool))
        return observations

    def step_and_reset(self, commands: Actions, observations: Any = None, before_reset: Any = None) -> Step:
        if self._turn.active.any():
            commands = np.where(self._turn.active, self._openers.act(self._turn), commands)
        step = super().step_and_reset(commands, observations, before_reset)
        self._steps += 1
        self._look(step.observations, step.ended)
        return step

    def _look(self, observations: Observations, is_new: Flags) -> None:
        if count := np.count_nonzero(is_new):
            self._seeds[is_new], self._steps[is_new] = self._rng.integers(2**48, size=count), 0
            self._opening[is_new] = self._rng.integers(-self._longest, self._longest + 1, count // 2).repeat(2)
        is_opening, self._offered = self._steps < self._opening, self.masks[0].copy()
        self._turn = Turn(observations, self.masks[0], is_new, is_opening, self._seeds, self._steps)
        self._offered[is_opening] = self._idle


class Magnet:
    """A KL penalty towards a copy that follows the weights slowly."""

    def __init__(self, parameters: Parameters, weight: float) -> None:
        self._parameters, self.copy, self._weight = parameters, Parameters(parameters.model), weight

    def follow(self) -> None:
        self.copy.flat += MAGNETS_PACE * (self._parameters.flat - self.copy.flat)

    def combined_with(
        self, prior: FloatArray, weight: float, inputs: Any, masks: Mask, past: Past | None
    ) -> tuple[FloatArray, float]:
        """Two KL penalties are as one, towards the weighted mean of their logits."""
        own, total = self.copy.model.policy.forward(inputs, FUSED, past, masks, SUM_GAIN).logits, weight + self._weight
        return prior + self._weight / total * (own - prior), total


def margin_payer(batch: Batch, margin: float) -> Callable[[Columns], None] | None:
    """A hook for `step_and_reset`, which gives back that share of the shaping that a game's end takes away."""

    def pay(columns: Columns) -> None:
        for row in np.flatnonzero(batch.report["result"] != Result.PLAYING.value).tolist():
            game, seat = divmod(row, batch.width)
            potential = _potential(batch.game)(batch.states[game], batch.tables_of(game), max(seat, batch.seat))
            columns.rewards[row] += margin * batch.task.shaping * potential / POINT

    return pay if margin else None


@cache
def _potential(game: Game) -> Callable[[Any, Any, int], int]:
    rule = game.rules.potential

    @lazy_kernel("the learner", game.checked)
    @named_for(game.name)
    def potential(state: Any, tables: Any, seat: int) -> int:
        return rule(state, tables, seat)

    return potential


def thinned(rows: Indices, log_probs: FloatArray, weights: FloatArray, thinning: float, rng: Any) -> Indices:
    """Drop each sample with `thinning` times its action's probability, and write the rest's importance `weights`."""
    chances = 1 - thinning * np.exp(log_probs[rows])
    weights[rows] = chances.mean() / chances
    kept = rows[rng.random(len(rows)) < chances]
    return kept if len(kept) else rows
