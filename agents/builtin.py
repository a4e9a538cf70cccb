"""A game's compiled policies, such as `random` and `scripted`, as actors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core import metering
from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.batch.kernels import policy_kernel
from ..envs.core.dice import follow_script, is_scripted, odds_of_script, to_next_script
from ..envs.core.game import Mind
from ..envs.core.records import Records, dtype_of
from ..envs.core.registry import Registration

_MOST_SCRIPTS = 10_000
_UNSEEDED = -1


class BuiltinActor(Actor):
    is_built_in = has_known_odds = True
    source, deterministic = metering.BUILT_IN, False

    def __init__(self, entry: Registration, name: str) -> None:
        self._entry, self._index = entry, list(entry.game.policies).index(name)
        self.reads_the_clock = entry.game.policies[name].reads_observation

    def allocate(self, count: int) -> None:
        self._minds, self._seeds = np.zeros(count, dtype_of(Mind)), np.full(count, _UNSEEDED)

    def start(self, turn: Turn) -> None:
        self._seeds = np.where(turn.episode_start, turn.seeds, _UNSEEDED)

    def choose(self, turn: Turn) -> Actions:
        minds = self._minds.view(dtype_of(Mind))  # An unpickled array has lost its record type.
        return self._run(turn, turn.active, minds, self._seeds)

    def _run(self, turn: Turn, where: NDArray[np.bool_], minds: Records, seeds: NDArray[np.int64]) -> Actions:
        actions = np.zeros(len(where), np.int64)
        policy_kernel(self._entry.game)(self._index, where, turn.observations, turn.masks, minds, seeds, actions)
        return actions

    def policy(self, turn: Turn) -> NDArray[np.float64] | None:
        """From playing each script of its dice. `None` if it uses its memory."""
        masks, rows = turn.masks, np.arange(len(turn.masks))
        probs, minds, where = np.zeros(masks.shape), np.zeros(len(rows), dtype_of(Mind)), np.ones(len(rows), bool)
        scripts, unseeded = np.zeros_like(rows), np.full_like(rows, _UNSEEDED)
        dice: Any = minds.view(np.recarray).dice  # The rules of scripts work on columns too.
        for _ in range(0 if self._minds["memory"].any() else _MOST_SCRIPTS):
            follow_script(dice, scripts)  # type: ignore[arg-type]
            actions = self._run(turn, where, minds, unseeded)
            if minds["memory"].any() or not np.all(is_scripted(dice)):
                break
            played = np.where((actions >= 0) & (actions < masks.shape[1]), actions, masks.argmin(axis=1))
            probs[rows, played] += odds_of_script(dice) * where
            scripts, where = scripts + to_next_script(dice), where & (to_next_script(dice) != 0)
            if not where.any():
                return probs
        return None
