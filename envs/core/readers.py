"""A read-only copy of a record, whose fields are Python's own numbers. Narration reads it far faster than NumPy's."""

import struct
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


class _Reader:
    def __init__(self, data: memoryview, start: int = 0) -> None:
        self._data, self._start = data, start


class _Field:
    """Read when it is first asked for, and then kept as a plain attribute."""

    def __init__(self, name: str, dtype: np.dtype[Any], offset: int) -> None:
        self._name, self._offset, self._read = name, offset, _read_as(dtype)

    def __get__(self, record: _Reader, owner: type) -> Any:
        value = record.__dict__[self._name] = self._read(record._data, record._start + self._offset)
        return value


@cache
def _read_as(dtype: Any) -> Callable[[memoryview, int], Any]:
    if dtype.names:
        return type("Reader", (_Reader,), {name: _Field(name, *dtype.fields[name]) for name in dtype.names})
    if dtype.base.names:
        item, offsets = _read_as(dtype.base), range(0, dtype.itemsize, dtype.base.itemsize)
        return lambda data, start: [item(data, start + offset) for offset in offsets]
    size, code = dtype.itemsize, dtype.base.char
    if dtype.shape:
        return lambda data, start: data[start : start + size].cast(code)
    unpack = struct.Struct(code).unpack_from
    return lambda data, start: unpack(data, start)[0]


def reader_of(dtype: np.dtype[Any]) -> Callable[[Any], Any]:
    """From one record of that type."""
    read = _read_as(dtype)
    return lambda record: read(memoryview(np.void.tobytes(record)), 0)
