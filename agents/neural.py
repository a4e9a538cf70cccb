"""A trained network as an actor, run by NumPy alone."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.batch.seeds import scramble
from ..envs.core.game import Mask
from .network import FloatArray, Network
from .sampling import sample


class NetworkActor(Actor):
    """In double precision, the order in which BLAS sums a batch is too slight to change an action."""

    network: Network

    def __init__(self, network: Network, precision: DTypeLike = np.float64) -> None:
        self.network, self.deterministic = network, not network.samples
        self.needs_reset, self.has_known_odds = bool(network.memory), not network.memory
        self._precise = network.map(lambda name, tensor: tensor.astype(precision, copy=False))

    def allocate(self, count: int) -> None:
        self._states = self._before = np.zeros((count, self.network.memory_width))

    def start(self, turn: Turn) -> None:
        self._states[turn.episode_start] = 0

    def choose(self, turn: Turn) -> Actions:
        actions: Actions = turn.masks.argmax(axis=1)
        self._before = self._states.copy()
        if len(rows := np.flatnonzero(turn.active if self.network.memory else turn.active & has_a_choice(turn.masks))):
            logits, masks = self._precise.logits(turn.observations, self._states, rows), turn.masks[rows]
            if self.deterministic:
                actions[rows] = np.where(masks, logits, -np.inf).argmax(axis=1)
            else:
                actions[rows] = sample(logits, masks, uniforms_of(turn, rows))[0]
        return actions

    def policy(self, turn: Turn) -> FloatArray:
        """With a memory, for the move that it has just made."""
        logits = np.where(turn.masks, self._precise.logits(turn.observations, self._before.copy()), -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        probs: FloatArray = weights / weights.sum(axis=1, keepdims=True)
        return probs


def has_a_choice(masks: Mask) -> NDArray[np.bool_]:
    several: NDArray[np.bool_] = masks.sum(axis=1, dtype=np.int32) > 1
    return several


def uniforms_of(turn: Turn, rows: NDArray[np.intp]) -> FloatArray:
    """One for each of these moves, from its episode's seed."""
    return (scramble(turn.seeds[rows], turn.steps[rows]) >> 11) / 2**52
