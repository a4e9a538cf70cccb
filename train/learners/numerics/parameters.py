"""A network's learned tensors in one flat array."""

import numpy as np

from ....agents.network import FloatArray
from ..design import ActorCritic


class Parameters:
    """A copy of a model, in which each tensor that is learned is a view of `flat`."""

    def __init__(self, model: ActorCritic) -> None:
        learned: dict[str, FloatArray] = {}
        model.map(learned.setdefault, lambda name, tensor: tensor)
        self.flat: FloatArray = np.concatenate([tensor.ravel() for tensor in learned.values()], dtype=np.float32)
        parts = iter(np.split(self.flat, np.cumsum([tensor.size for tensor in learned.values()])))
        self.model = model.map(lambda name, each: next(parts).reshape(each.shape), lambda name, each: each.copy())
        self.matrices = {
            name: each for name, each in self.model.tensors.items() if name in learned and _is_matrix(name, each)
        }


def _is_matrix(name: str, tensor: FloatArray) -> bool:
    return tensor.ndim == 2 and not name.endswith("bias")
