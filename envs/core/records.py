"""Fixed-size NumPy records, declared as annotated classes.

A `Record` subclass is never instantiated. Its annotations give mypy the fields' types and `dtype_of` their layout; the
objects that rules handle are NumPy records of that dtype, whose fields read alike compiled and uncompiled.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from .compile.decorators import UNCOMPILED
from .compile.intrinsics import alignment_of

Records = NDArray[Any]


class Record:
    """Fields are `int`, `bool`, `float` (observations only), a `Record`, or `Annotated[list[...], Length(n)]`.

    A long array may hold a narrow NumPy integer, which rules must widen with `int()` as they read it.
    """


class NarrowRecord(Record):
    """Keeps its own integers in 32 bits, since a large batch is bound by memory. Compiled sums still have 64.

    Uncompiled ones would not, so with the compiler off it is as wide as any other record.
    """


Short = Annotated[int, np.int16]
"""In a `NarrowRecord`, an integer that 16 bits hold."""


@dataclass(frozen=True)
class Length:
    """The size of an array field. In an observation, its items' features are named `{label}_1`, `{label}_2`, ..."""

    count: int
    label: str = ""


@dataclass(frozen=True)
class Field:
    name: str
    type: Any
    length: Length | None
    notes: tuple[object, ...]


def fields_of(record: type) -> Iterator[Field]:
    for name, hint in get_type_hints(record, include_extras=True).items():
        kind, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        length = next((note for note in notes if isinstance(note, Length)), None)
        yield Field(name, get_args(kind)[0] if length else kind, length, tuple(notes))


@cache
def dtype_of(kind: type) -> np.dtype[Any]:
    # Flags are as wide as other integers: a narrow field overflows uncompiled where compiled code would widen it.
    if issubclass(kind, int):
        return np.dtype(np.int64)
    if issubclass(kind, np.integer):
        return np.dtype(kind)
    if kind is float:
        return np.dtype(np.float32)
    narrow, formats = issubclass(kind, NarrowRecord) and not UNCOMPILED, {}
    for field in fields_of(kind):
        width = np.int16 if np.int16 in field.notes else np.int32
        item = dtype_of(width if narrow and issubclass(field.type, int) else field.type)
        formats[field.name] = np.dtype((item, field.length.count)) if field.length else item
    return record_dtype(**formats)


def record_dtype(**fields: Any) -> np.dtype[Any]:
    """Fields are aligned here, since NumPy forgets the alignment of a nested dtype that is marked as a record."""
    formats, offsets, end = [np.dtype(each) for each in fields.values()], [], 0
    for name, dtype in zip(fields, formats, strict=True):
        if hasattr(np.record, name):
            raise TypeError(f"a record's field cannot be named {name!r}: NumPy's own attribute would hide it")
        offsets.append(end + -end % alignment_of(dtype))
        end = offsets[-1] + dtype.itemsize
    size = end + -end % max(map(alignment_of, formats))
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype((np.record, np.dtype(layout, align=True)))


@cache
def reader_of(dtype: np.dtype[Any]) -> Callable[[Any], Any]:
    """From one such record to a copy whose fields are Python's own numbers. Narration reads that far faster."""
    return np.ctypeslib.as_ctypes_type(dtype).from_buffer_copy  # type: ignore[no-any-return]


def blank(kind: type) -> Any:
    """One record of zeros."""
    return np.zeros(1, dtype_of(kind))[0]


def as_bytes(records: Records) -> Records:
    """Which NumPy copies many times faster than it does nested records."""
    return records.view(f"V{records.itemsize}")
