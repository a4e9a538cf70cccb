"""Fresh arrays on used memory. The system clears each new page, which can add half to the time of a large step."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORTHWHILE_BYTES = 1_000_000
_SPARES = 3


class BufferPool:
    """Memory is used again only once the array that was handed out, and every view of it, is gone."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._worthwhile = shape[0] * shape[1] * np.float32().itemsize >= _WORTHWHILE_BYTES
        self._lent: list[tuple[NDArray[np.float32], weakref.ref[Any]]] = []

    def array(self) -> NDArray[np.float32]:
        if not self._worthwhile:
            return np.empty(self._shape, np.float32)
        free = next((i for i, (_, user) in enumerate(self._lent) if user() is None), None)
        memory = np.empty(self._shape, np.float32) if free is None else self._lent.pop(free)[0]
        # A view refers to the first array up its chain whose own base is no array, and that is this one.
        flat = np.frombuffer(memory.data, np.float32)
        self._lent = [*self._lent[1 - _SPARES :], (memory, weakref.ref(flat))]
        return flat.reshape(self._shape)
