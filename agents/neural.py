"""A trained policy network, run by NumPy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.game import Game, Mask
from ..envs.core.loops import Observations
from ..envs.core.seeds import scramble
from .agent import Actions, Flags, RowAgent

Floats = NDArray[np.floating]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"relu": lambda x: np.maximum(x, 0), "tanh": np.tanh}


@dataclass(frozen=True)
class Network:
    """Dense layers as (weight, bias), each weight shaped (outputs, inputs). The last gives a logit for each action."""

    layers: list[tuple[Floats, Floats]]
    activation: str

    @classmethod
    def from_sb3(cls, policy: Any) -> "Network":
        """A copy of the acting half of a Stable-Baselines3 policy, from its features extractor on."""
        dense = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
        copies = [[part.detach().cpu().numpy().copy() for part in (layer.weight, layer.bias)] for layer in dense]
        return cls([(weight, bias) for weight, bias in copies], policy.activation_fn.__name__.lower())


class NeuralAgent(RowAgent):
    def __init__(self, game: Game, network: Network, seed: int | None = None, deterministic: bool = True) -> None:
        super().__init__(game, seed)
        # In double precision, the order in which BLAS sums a batch is too slight to change an action.
        self._layers = [(weight.T.astype(np.float64), bias.astype(np.float64)) for weight, bias in network.layers]
        self._activation = network.activation
        self._deterministic = deterministic

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys = keys
        self._draws = np.zeros(len(keys), np.int64)

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        values: Floats = observations[where]
        for weight, bias in self._layers[:-1]:
            values = ACTIVATIONS[self._activation](values @ weight + bias)
        weight, bias = self._layers[-1]
        logits = np.where(masks[where], values @ weight + bias, -np.inf)
        if self._deterministic:
            actions[where] = logits.argmax(axis=1)
            return
        cumulative = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
        shares = (scramble(self._keys[where], self._draws[where]) >> 11) / 2**52
        self._draws[where] += 1
        actions[where] = (cumulative > shares[:, None] * cumulative[:, -1:]).argmax(axis=1)
