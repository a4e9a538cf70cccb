"""A game's compiled policies, such as `random` and `scripted`, as agents."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..envs.core.batch.kernels import Observations, policy_kernel
from ..envs.core.game import Game, Mask, Mind, import_game
from ..envs.core.records import dtype_of
from .agent import Actions, Flags, RowAgent


class BuiltinAgent(RowAgent):
    def __init__(self, source: str, name: str, seed: int | None) -> None:
        game: Game = import_game(source)
        super().__init__(game, seed)
        self._source = source
        self._policy = list(game.policies).index(name)

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys = keys
        self._minds = np.zeros(len(keys), dtype_of(Mind))

    def restart(self, row: int, seed: int) -> None:
        """`reset`, for one row."""
        self._keys[row] = seed

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        minds = self._minds.view(dtype_of(Mind))  # An unpickled array has lost its record type.
        _loop(self._source)(self._policy, where, observations, masks, minds, self._keys, actions)


@cache
def _loop(source: str) -> Callable[..., None]:
    return policy_kernel(import_game(source))
