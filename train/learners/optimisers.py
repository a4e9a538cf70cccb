"""Adam, and SOAP (arXiv 2409.11321), which is Adam in a basis where each matrix's gradients are uncorrelated."""

import math

import numpy as np

from ...agents.network import FloatArray
from ..network.actor_critic import ActorCritic
from ..network.kernels import kernel

WIDEST = 512
"""A longer side of a matrix keeps its own basis, since finding another would cost more than it gains."""
BETAS, FORGETTING, _REFRESH = (0.85, 0.99), 0.01, 40
_NEGLIGIBLE = np.float32(1e-15)  # Some processors are very slow on numbers near 1e-38, which squares would soon reach.


class Parameters:
    """A copy of a model, in which each tensor that is learned is a view of `flat`."""

    def __init__(self, model: ActorCritic) -> None:
        learned: dict[str, FloatArray] = {}
        model.map(learned.setdefault, lambda name, tensor: tensor)
        self.flat: FloatArray = np.concatenate([tensor.ravel() for tensor in learned.values()], dtype=np.float32)
        parts = iter(np.split(self.flat, np.cumsum([tensor.size for tensor in learned.values()])))
        self.model = model.map(lambda name, each: next(parts).reshape(each.shape), lambda name, each: each.copy())
        self.learned = set(learned)
        self.matrices = {
            name: each for name, each in self.model.tensors.items() if name in learned and _is_matrix(name, each)
        }


def _is_matrix(name: str, tensor: FloatArray) -> bool:
    return tensor.ndim == 2 and not name.endswith("bias")


class Adam:
    def __init__(self, weights: FloatArray, betas: tuple[float, float] = (0.9, 0.999), epsilon: float = 1e-8) -> None:
        self._weights, self._betas, self._epsilon = weights, betas, epsilon
        self.state = {name: np.zeros_like(weights) for name in ("means", "squares")}
        self.state["powers"] = np.ones(2, np.float32)  # Each beta to the number of steps.

    def step(self, gradient: FloatArray, rate: float) -> None:
        means, squares, powers = (self.state[name] for name in ("means", "squares", "powers"))
        powers *= self._betas
        first, second = 1 - float(powers[0]), math.sqrt(1 - float(powers[1]))
        _adam(self._weights, gradient, means, squares, self._betas, rate * second / first, self._epsilon * second)


class Soap(Adam):
    """Until it has seen a gradient, every basis is the identity. So it can go on from a state of Adam's."""

    def __init__(self, parameters: Parameters, weight_decay: float, max_norm: float) -> None:
        self._parameters, self._decay, self._max_norm = parameters, weight_decay, max_norm
        self._gradient, self._move, *self._moments = (Parameters(parameters.model) for _ in range(4))
        super().__init__(self._move.flat, BETAS)
        for name, moment in zip(("means", "squares"), self._moments, strict=True):
            moment.flat[:], self.state[name] = 0, moment.flat
        self._sides = [
            (name, axis, np.zeros((size, size), np.float32), np.eye(size, dtype=np.float32))
            for name, matrix in parameters.matrices.items()
            for axis, size in enumerate(matrix.shape)
            if 1 < size <= WIDEST
        ]
        self.bases: dict[str, FloatArray] = {"steps": np.zeros(1, np.float32)}
        for name, axis, covariance, basis in self._sides:
            self.bases |= {f"{name}.{axis}.covariance": covariance, f"{name}.{axis}.basis": basis}

    def step(self, gradient: FloatArray, rate: float) -> None:
        norm, steps = math.sqrt(gradient @ gradient), int(self.bases["steps"][0])
        np.multiply(gradient, min(self._max_norm / (norm + 1e-6), 1.0), self._gradient.flat)
        is_due = (steps % _REFRESH == 0 or steps in (1, 2, 4, 8)) and math.isfinite(norm)
        for name, axis, covariance, basis in self._sides:
            side = self._gradient.matrices[name].swapaxes(0, axis)
            covariance += FORGETTING * (side @ side.T - covariance)
            if is_due:
                turn = (eigenvectors := np.linalg.eigh(covariance)[1]).T @ basis
                basis[:] = eigenvectors
                for moment, mix in zip(self._moments, (turn, turn**2), strict=True):
                    _mix(moment.matrices[name], axis, mix)
        for name, axis, _, basis in self._sides:
            _mix(self._gradient.matrices[name], axis, basis.T)
        self._move.flat[:] = 0
        super().step(self._gradient.flat, rate)
        for name, axis, _, basis in self._sides:
            _mix(self._move.matrices[name], axis, basis)
        self._parameters.flat += self._move.flat - np.float32(rate * self._decay) * self._parameters.flat
        self.bases["steps"] += 1


def _mix(matrix: FloatArray, axis: int, weights: FloatArray) -> None:
    """Replace its rows, or its columns, with those weighted sums of them."""
    matrix[:] = matrix @ weights.T if axis else weights @ matrix


@kernel
def _adam(
    weights: FloatArray,
    gradient: FloatArray,
    means: FloatArray,
    squares: FloatArray,
    betas: tuple[float, float],
    rate: float,
    epsilon: float,
) -> None:
    """`rate` and `epsilon` have the correction for bias in them."""
    step, floor = np.float32(rate), np.float32(epsilon)
    first, second = np.float32(1 - betas[0]), np.float32(1 - betas[1])
    for i in range(len(weights)):
        each = gradient[i] + _NEGLIGIBLE
        means[i] += first * (each - means[i])
        squares[i] += second * (each * each - squares[i])
        weights[i] -= step * means[i] / (np.sqrt(squares[i]) + floor)
