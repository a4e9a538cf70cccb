"""What numba has no good words for. Each is a plain function, and beside it the LLVM that stands in when compiled."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, overload, type_callable
from numpy.typing import NDArray

from .decorators import RULE_OPTIONS

R = TypeVar("R")
_BIT, _BYTE, _INT, _WORD = map(ir.IntType, (1, 8, 32, 64))
_CACHE_LINE = 64
_LANES = 16
_COUNTING = threading.Lock()


def copy_record(target: R, source: R) -> None:
    """Use this in rules in place of `=`, for which numba moves a record byte by byte, slow to compile and to run."""
    np.asarray(target)[...] = source


def copy_part(target: R, earlier: R, part: Any) -> None:
    """`copy_record` from `part`. If that is only a field of such a record, the other fields come from `earlier`."""
    whole, fields = np.asarray(target), np.asarray(target).dtype
    if fields != part.dtype:
        whole[...] = earlier
        whole = whole[next(name for name in fields.names or () if fields[name] == part.dtype)]
    whole[...] = part


def copy_rows(target: NDArray[Any], source: NDArray[Any], low: int, high: int) -> None:
    """Between contiguous arrays of one shape and type."""
    target[low:high] = source[low:high]


def prefetch(record: object, length: int) -> None:
    """A hint that the first `length` bytes of a record, a constant number, will soon be used."""


def spread_bits(flags: NDArray[np.int8], count: int, bits: int) -> None:
    """Set the first `count` flags, a constant number, to as many bits, lowest first."""
    flags[:count] = bits >> np.arange(count) & 1


def gather_bits(flags: NDArray[np.int8], count: int) -> int:
    """The first `count` flags, a constant number, as bits."""
    return sum(1 << place for place in range(count) if flags[place])


def fetch_and_add(counters: NDArray[np.int64], place: int, amount: int) -> int:
    """Add to a counter that threads share, and return what it held."""
    with _COUNTING:
        counters[place] += amount
        return int(counters[place] - amount)


def rarely(condition: bool) -> bool:
    """The condition, with a hint that the code for when it holds can be kept out of the way."""
    return condition


def require(condition: bool, message: str) -> None:
    """Raises `ValueError` unless the condition holds. A kernel that is not checked leaves this out."""
    if not condition:
        raise ValueError(message)


def scratch(dtype: np.dtype[Any]) -> Any:
    """A record to work in until the calling rule returns. Compiled, it is on the stack, and holds anything at all."""
    return np.zeros(1, dtype)[0]


@type_callable(scratch)
def _type_scratch(context: Any) -> Any:
    return lambda dtype: dtype.dtype


@lower_builtin(scratch, types.DType)  # Not a stand-in, whose own stack would be gone as it returned.
def _lower_scratch(context: Any, builder: Any, call: Any, values: Any) -> Any:
    with builder.goto_entry_block():
        record = builder.alloca(context.get_data_type(call.return_type))
    record.align = _CACHE_LINE
    return record


def alignment_of(dtype: np.dtype[Any]) -> int:
    """That of a record's widest number."""
    return max(alignment_of(dtype.base[name]) for name in dtype.base.names) if dtype.base.names else dtype.base.itemsize


def _address(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(builder.bitcast(pointer, _BYTE.as_pointer()), [offset])


def _copy(builder: Any, pointers: Sequence[Any], start: Any, length: Any, alignment: int = 1) -> None:
    """From the second pointer to the first."""
    arguments = [*(_address(builder, pointer, start) for pointer in pointers), length]
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [each.type for each in arguments])
    call = builder.call(memcpy, [*arguments, _BIT(0)], arg_attrs={0: (), 1: ()})
    for attributes in call.arg_attributes.values():
        attributes.align = alignment


@intrinsic
def _copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        _copy(builder, values, _WORD(0), _WORD(target.size), alignment_of(target.dtype))

    return (types.none(target, source), generate) if isinstance(target, types.Record) and target == source else None


@intrinsic
def _copy_part(typing: Any, target: Any, earlier: Any, part: Any) -> Any:
    offsets = [0] if target == part else [field.offset for field in target.fields.values() if field.type == part]

    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        if target != part:
            _copy(builder, values[:2], _WORD(0), _WORD(target.size))
        _copy(builder, [_address(builder, values[0], _WORD(offsets[0])), values[2]], _WORD(0), _WORD(part.size))

    return (types.none(target, earlier, part), generate) if offsets else None


@intrinsic
def _copy_rows(typing: Any, target: Any, source: Any, low: Any, high: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        tables = [context.make_array(call.args[i])(context, builder, values[i]) for i in (0, 1)]
        row = builder.extract_value(tables[0].strides, 0)
        start, end = (builder.mul(value, row) for value in values[2:])
        _copy(builder, [table.data for table in tables], start, builder.sub(end, start))

    return types.none(target, source, types.int64, types.int64), generate


@intrinsic(prefer_literal=True)
def _prefetch(typing: Any, record: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        shape = ir.FunctionType(ir.VoidType(), [_BYTE.as_pointer(), *[_INT] * 3])
        hint, count = builder.module.declare_intrinsic("llvm.prefetch", shape.args[:1], shape), length.literal_value
        for offset in (*range(0, count, _CACHE_LINE), count - 1):  # A record that starts mid-line may reach one more.
            # To write, in every cache, as data.
            builder.call(hint, [_address(builder, values[0], _WORD(offset)), *map(_INT, (1, 3, 1))])

    return (types.none(record, length), generate) if isinstance(length, types.IntegerLiteral) else None


def _are_flags(flags: Any, count: Any) -> bool:
    return (flags.dtype, flags.layout) == (types.int8, "C") and isinstance(count, types.IntegerLiteral)


def _stretches(context: Any, builder: Any, call: Any, values: Any) -> Iterator[tuple[Any, int, Any]]:
    """The flags as short vectors: each one's first place, its length and its address."""
    data, count = context.make_array(call.args[0])(context, builder, values[0]).data, call.args[1].literal_value
    for first in range(0, count, _LANES):
        lanes, address = min(_LANES, count - first), _address(builder, data, _WORD(first))
        yield _WORD(first), lanes, builder.bitcast(address, ir.VectorType(_BYTE, lanes).as_pointer())


@intrinsic(prefer_literal=True)
def _spread_bits(typing: Any, flags: Any, count: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        for first, lanes, address in _stretches(context, builder, call, values):
            part = builder.trunc(builder.lshr(values[2], first), ir.IntType(lanes))
            vector = builder.bitcast(part, ir.VectorType(_BIT, lanes))
            builder.store(builder.zext(vector, ir.VectorType(_BYTE, lanes)), address, align=1)

    return (types.none(flags, count, types.int64), generate) if _are_flags(flags, count) else None


@intrinsic(prefer_literal=True)
def _gather_bits(typing: Any, flags: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
        bits = _WORD(0)
        for first, lanes, address in _stretches(context, builder, call, values):
            vector = builder.load(address, align=1)
            part = builder.bitcast(builder.icmp_unsigned("!=", vector, vector.type(None)), ir.IntType(lanes))
            bits = builder.or_(bits, builder.shl(builder.zext(part, _WORD), first))
        return bits

    return (types.int64(flags, count), generate) if _are_flags(flags, count) else None


@intrinsic
def _fetch_and_add(typing: Any, counters: Any, place: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
        data = context.make_array(counters)(context, builder, values[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "acq_rel")

    return types.int64(counters, types.int64, types.int64), generate


@intrinsic
def _rarely(typing: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> Any:
        expect = builder.module.declare_intrinsic("llvm.expect", [_BIT], ir.FunctionType(_BIT, [_BIT, _BIT]))
        return builder.call(expect, [values[0], _BIT(0)])

    return types.boolean(types.boolean), generate


@intrinsic(prefer_literal=True)
def _require(typing: Any, condition: Any, message: Any) -> Any:
    def generate(context: Any, builder: Any, call: Any, values: Any) -> None:
        if context.enable_boundscheck:
            with builder.if_then(builder.not_(values[0]), likely=False):
                context.call_conv.return_user_exc(builder, ValueError, (message.literal_value,))

    return types.none(types.boolean, message), generate


def _stand_in(function: Callable[..., Any], compiled: Callable[..., Any]) -> None:
    overload(function, RULE_OPTIONS, strict=False, prefer_literal=True)(lambda *arguments: compiled)


_stand_in(copy_record, lambda target, source: _copy_record(target, source))
_stand_in(copy_part, lambda target, earlier, part: _copy_part(target, earlier, part))
_stand_in(copy_rows, lambda target, source, low, high: _copy_rows(target, source, low, high))
_stand_in(prefetch, lambda record, length: _prefetch(record, length))
_stand_in(spread_bits, lambda flags, count, bits: _spread_bits(flags, count, bits))
_stand_in(gather_bits, lambda flags, count: _gather_bits(flags, count))
_stand_in(fetch_and_add, lambda counters, place, amount: _fetch_and_add(counters, place, amount))
_stand_in(require, lambda condition, message: _require(condition, message))
_stand_in(rarely, lambda condition: _rarely(condition))
