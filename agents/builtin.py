"""A game's compiled policies, such as `random` and `scripted`, as agents."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.batch.kernels import Observations, policy_kernel
from ..envs.core.dice import follow_script, is_scripted, odds_of_script, to_next_script
from ..envs.core.game import Game, Mask, Mind, import_game
from ..envs.core.records import dtype_of
from .agent import Actions, Flags, RowAgent

_MOST_SCRIPTS = 10_000


class BuiltinAgent(RowAgent):
    def __init__(self, source: str, name: str, seed: int | None) -> None:
        game: Game = import_game(source)
        super().__init__(game, seed)
        self._source = source
        self._policy = list(game.policies).index(name)
        self.reads_observation = game.policies[name].reads_observation

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys = keys
        self._minds = np.zeros(len(keys), dtype_of(Mind))

    def restart(self, row: int, seed: int) -> None:
        """`reset`, for one row."""
        self._keys[row] = seed

    def policy(self, observations: Observations, masks: Mask) -> NDArray[np.float64] | None:
        return None if self._minds["memory"].any() else self.probabilities(observations, masks)

    def probabilities(self, observations: Observations, masks: Mask) -> NDArray[np.float64] | None:
        """From playing each script of its dice. `None` if it uses its memory."""
        rows, chances, minds = np.arange(len(masks)), np.zeros(masks.shape), np.zeros(len(masks), dtype_of(Mind))
        scripts, actions, unseeded = np.zeros_like(rows), np.zeros_like(rows), np.full_like(rows, -1)
        dice: Any = minds.view(np.recarray).dice  # The rules of scripts work on columns too.
        where = np.ones(len(rows), bool)
        for _ in range(_MOST_SCRIPTS):
            follow_script(dice, scripts)  # type: ignore[arg-type]
            _loop(self._source)(self._policy, where, observations, masks, minds, unseeded, actions)
            if minds["memory"].any() or not np.all(is_scripted(dice)):
                break
            played = np.where((actions >= 0) & (actions < masks.shape[1]), actions, masks.argmin(axis=1))
            chances[rows, played] += odds_of_script(dice) * where
            scripts, where = scripts + to_next_script(dice), where & (to_next_script(dice) != 0)
            if not where.any():
                return chances
        return None

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        minds = self._minds.view(dtype_of(Mind))  # An unpickled array has lost its record type.
        _loop(self._source)(self._policy, where, observations, masks, minds, self._keys, actions)


@cache
def _loop(source: str) -> Callable[..., None]:
    return policy_kernel(import_game(source))
