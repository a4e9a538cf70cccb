"""A trained network as an actor, run by NumPy alone."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.batch.seeds import scramble
from .network import FloatArray, Network
from .sampling import sample


class NetworkActor(Actor):
    """In double precision, the order in which BLAS sums a batch is too slight to change an action."""

    def __init__(self, network: Network, precision: DTypeLike = np.float64) -> None:
        self.network, self.deterministic = network, not network.samples
        self._precise = network.map(lambda name, tensor: tensor.astype(precision, copy=False))

    def choose(self, turn: Turn) -> Actions:
        actions: Actions = turn.masks.argmax(axis=1)
        if len(rows := np.flatnonzero(has_a_choice(turn))):
            logits, masks = self._precise.logits(turn.observations[rows]), turn.masks[rows]
            if self.deterministic:
                actions[rows] = np.where(masks, logits, -np.inf).argmax(axis=1)
            else:
                actions[rows] = sample(logits, masks, uniforms_of(turn, rows))[0]
        return actions

    def policy(self, turn: Turn) -> FloatArray:
        logits = np.where(turn.masks, self._precise.logits(turn.observations), -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        probs: FloatArray = weights / weights.sum(axis=1, keepdims=True)
        return probs


def has_a_choice(turn: Turn) -> NDArray[np.bool_]:
    several: NDArray[np.bool_] = turn.active & (turn.masks.sum(axis=1, dtype=np.int32) > 1)
    return several


def uniforms_of(turn: Turn, rows: NDArray[np.intp]) -> FloatArray:
    """One for each of these moves, from its episode's seed."""
    return (scramble(turn.seeds[rows], turn.steps[rows]) >> 11) / 2**52
