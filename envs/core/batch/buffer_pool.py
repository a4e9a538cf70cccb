"""Fresh arrays on used memory. The system clears each new page, which can add half to the time of a large step."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WORTHWHILE_BYTES = 1_000_000
_SPARES = 3


class BufferPool:
    """Memory is used again only once the array that was handed out, and every view of it, is gone."""

    def __init__(self, dtype: np.dtype[Any], *row_shape: int) -> None:
        self._dtype, self._row_shape, self._row_bytes = dtype, row_shape, int(np.prod(row_shape)) * dtype.itemsize
        self._lent: list[tuple[NDArray[np.uint8], weakref.ref[Any]]] = []

    def array(self, rows: int) -> NDArray[Any]:
        if (size := rows * self._row_bytes) < _WORTHWHILE_BYTES:
            return np.empty((rows, *self._row_shape), self._dtype)
        free = next((i for i, (memory, user) in enumerate(self._lent) if user() is None and len(memory) == size), None)
        memory = np.empty(size, np.uint8) if free is None else self._lent.pop(free)[0]
        # A view refers to the first array up its chain whose own base is no array, and that is this one.
        flat = np.frombuffer(memory.data, self._dtype)
        self._lent = [*self._lent[1 - _SPARES :], (memory, weakref.ref(flat))]
        return flat.reshape(rows, *self._row_shape)
