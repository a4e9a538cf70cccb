"""A network's learned tensors in one flat array, and the optimiser that moves it."""

import math
from itertools import accumulate

import numpy as np

from ....agents.network import Tensors
from ..design import Arrays, is_learned
from . import kernels
from .kernels import Floats


class Weights:
    """A copy of some tensors, in which each learned one is a view of `flat`."""

    def __init__(self, tensors: Tensors) -> None:
        learned = {name: tensor for name, tensor in tensors.items() if is_learned(name)}
        self.flat: Floats = np.concatenate([tensor.ravel() for tensor in learned.values()], dtype=np.float32)
        parts = np.split(self.flat, list(accumulate(tensor.size for tensor in learned.values()))[:-1])
        views = {name: part.reshape(tensor.shape) for (name, tensor), part in zip(learned.items(), parts, strict=True)}
        self.tensors: Arrays = {name: views[name] if name in views else each.copy() for name, each in tensors.items()}


class Adam:
    def __init__(self, weights: Weights, betas: tuple[float, float] = (0.9, 0.999), epsilon: float = 1e-5) -> None:
        self._weights, self._betas, self._epsilon = weights.flat, betas, epsilon
        self.state: Arrays = {name: np.zeros_like(weights.flat) for name in ("means", "squares")}
        self.state["powers"] = np.ones(2, np.float32)  # Each beta to the number of steps.

    def step(self, gradient: Floats, rate: float, max_norm: float = math.inf) -> None:
        means, squares, powers = (self.state[name] for name in ("means", "squares", "powers"))
        powers *= self._betas
        first, second = 1 - float(powers[0]), math.sqrt(1 - float(powers[1]))
        scale = min(max_norm / (math.sqrt(gradient @ gradient) + 1e-6), 1.0)
        kernels.adam(
            self._weights, gradient, means, squares, scale, self._betas, rate * second / first, self._epsilon * second
        )
