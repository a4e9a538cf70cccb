"""A network's learned tensors in one flat array, and the optimiser that moves it."""

import math

import numpy as np

from ....agents.network import FloatArray
from ..design import ActorCritic
from . import kernels


class Parameters:
    """A copy of a model, in which each tensor that is learned is a view of `flat`."""

    def __init__(self, model: ActorCritic) -> None:
        learned: dict[str, FloatArray] = {}
        model.map(learned.setdefault, lambda name, tensor: tensor)
        self.flat: FloatArray = np.concatenate([tensor.ravel() for tensor in learned.values()], dtype=np.float32)
        parts = iter(np.split(self.flat, np.cumsum([tensor.size for tensor in learned.values()])))
        self.model = model.map(lambda name, each: next(parts).reshape(each.shape), lambda name, each: each.copy())


class Adam:
    def __init__(self, weights: FloatArray, betas: tuple[float, float] = (0.9, 0.999), epsilon: float = 1e-5) -> None:
        self._weights, self._betas, self._epsilon = weights, betas, epsilon
        self.state = {name: np.zeros_like(weights) for name in ("means", "squares")}
        self.state["powers"] = np.ones(2, np.float32)  # Each beta to the number of steps.

    def step(self, gradient: FloatArray, rate: float, max_norm: float = math.inf) -> None:
        means, squares, powers = (self.state[name] for name in ("means", "squares", "powers"))
        powers *= self._betas
        first, second = 1 - float(powers[0]), math.sqrt(1 - float(powers[1]))
        scale = min(max_norm / (math.sqrt(gradient @ gradient) + 1e-6), 1.0)
        kernels.adam(
            self._weights, gradient, means, squares, scale, self._betas, rate * second / first, self._epsilon * second
        )
