"""A trained network as an agent, run by NumPy alone."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import scramble
from ..envs.core.game import Game, Mask
from .agent import Actions, Flags, RowAgent
from .network import ACTIVATIONS, Floats, Network, Wiring


class NeuralAgent(RowAgent):
    """In double precision, the order in which BLAS sums a batch is too slight to change an action."""

    def __init__(
        self,
        game: Game,
        network: Network,
        seed: int | None = None,
        deterministic: bool | None = None,
        precision: DTypeLike = np.float64,
        name: str = "network",
    ) -> None:
        super().__init__(game, seed)
        self.network, self.__name__ = network, name
        self._tensors = {name: tensor.astype(precision) for name, tensor in network.tensors.items()}
        self._wiring = Wiring(game, network.groups)
        self._activation = network.activation
        self.deterministic = not network.samples if deterministic is None else deterministic

    def logits(self, observations: Observations) -> Floats:
        parts = np, ACTIVATIONS[self._activation], self._tensors
        logits: Floats = self._wiring.logits(*parts, *self._wiring.encode(*parts, observations))
        return logits

    def policy(self, observations: Observations, masks: Mask) -> Floats:
        logits = np.where(masks, self.logits(observations), -np.inf)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances: Floats = weights / weights.sum(axis=1, keepdims=True)
        return chances

    def probabilities(self, observations: Observations, masks: Mask) -> Floats:
        """As it plays."""
        chances = self.policy(observations, masks)
        return np.eye(masks.shape[1])[chances.argmax(axis=1)] if self.deterministic else chances

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys = keys
        self._draws = np.zeros(len(keys), np.int64)

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        if not where.any():
            return
        logits = self.logits(observations[where])
        if self.deterministic:
            actions[where] = np.where(masks[where], logits, -np.inf).argmax(axis=1)
            return
        actions[where] = sample(logits, masks[where], (scramble(self._keys[where], self._draws[where]) >> 11) / 2**52)
        self._draws[where] += 1


def sample(logits: Floats, masks: Mask, shares: Floats) -> Actions:
    """From each row's softmax over its legal actions, at a uniform share."""
    logits = np.where(masks, logits, -np.inf)
    cumulative = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
    actions: Actions = (cumulative > shares[:, None] * cumulative[:, -1:]).argmax(axis=1)
    return actions
