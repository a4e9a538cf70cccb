"""What numba has no good words for. Each is a plain function, and beside it the LLVM that stands in when compiled."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")
_CACHE_LINE = 64
_LANES = 16
_COUNTING = threading.Lock()


def copy_record(target: R, source: R) -> None:
    """Use this in rules in place of `=`, for which numba moves a record byte by byte, slow to compile and to run."""
    np.asarray(target)[...] = source


def copy_rows(target: NDArray[Any], source: NDArray[Any], low: int, high: int) -> None:
    """Between contiguous tables of one shape and type."""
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


def _stands_in_for(function: Callable[..., Any], result: Any, *arguments: Any) -> Callable[[F], F]:
    def register(generate: F) -> F:
        def type_call(self: Any, given: Any, keywords: Any) -> Any:
            fits = len(given) == len(arguments) and all(map(isinstance, given, arguments)) and not keywords
            return signature(result, *given) if fits else None

        template = type(function.__name__, (AbstractTemplate,), {"generic": type_call, "prefer_literal": True})
        infer_global(function)(template)
        lower_builtin(function, *arguments)(generate)
        return generate

    return register


@_stands_in_for(copy_record, types.none, types.Record, types.Record)
def _copy_record(context: Any, builder: Any, call: Any, values: Any) -> Any:
    if call.args[0] != call.args[1]:
        raise TypeError("copy_record takes two records of one type")
    cgutils.raw_memcpy(builder, *values, context.get_constant(types.intp, call.args[0].size), 1)
    return context.get_dummy_value()


@_stands_in_for(copy_rows, types.none, types.Array, types.Array, types.Integer, types.Integer)
def _copy_rows(context: Any, builder: Any, call: Any, values: Any) -> Any:
    tables = [context.make_array(call.args[i])(context, builder, values[i]) for i in (0, 1)]
    low, high = (context.cast(builder, values[i], call.args[i], types.intp) for i in (2, 3))
    row = builder.mul(builder.extract_value(tables[0].shape, 1), tables[0].itemsize)
    ends = (cgutils.pointer_add(builder, table.data, builder.mul(low, row)) for table in tables)
    cgutils.raw_memcpy(builder, *ends, builder.mul(builder.sub(high, low), row), 1)
    return context.get_dummy_value()


@_stands_in_for(prefetch, types.none, types.Record, types.IntegerLiteral)
def _prefetch(context: Any, builder: Any, call: Any, values: Any) -> Any:
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], shape)
    length = call.args[1].literal_value
    for offset in (*range(0, length, _CACHE_LINE), length - 1):  # A record that starts mid-line may reach one more.
        address = cgutils.pointer_add(builder, values[0], offset, cgutils.voidptr_t)
        builder.call(hint, [address, *map(cgutils.int32_t, (1, 3, 1))])  # To write, in every cache, as data.
    return context.get_dummy_value()


def _stretches(context: Any, builder: Any, call: Any, values: Any) -> Iterator[tuple[Any, int, Any]]:
    """The flags as short vectors: each one's first place, its length and its address."""
    flags, count = call.args[0], call.args[1].literal_value
    if (flags.dtype, flags.layout) != (types.int8, "C"):
        raise TypeError("flags are a contiguous array of int8")
    data = context.make_array(flags)(context, builder, values[0]).data
    for first in range(0, count, _LANES):
        lanes = min(_LANES, count - first)
        address = builder.gep(data, [cgutils.int32_t(first)])
        yield cgutils.intp_t(first), lanes, builder.bitcast(address, ir.VectorType(cgutils.int8_t, lanes).as_pointer())


@_stands_in_for(spread_bits, types.none, types.Array, types.IntegerLiteral, types.Integer)
def _spread_bits(context: Any, builder: Any, call: Any, values: Any) -> Any:
    bits = context.cast(builder, values[2], call.args[2], types.int64)
    for first, lanes, address in _stretches(context, builder, call, values):
        part = builder.trunc(builder.lshr(bits, first), ir.IntType(lanes))
        flags = builder.bitcast(part, ir.VectorType(cgutils.bool_t, lanes))
        builder.store(builder.zext(flags, ir.VectorType(cgutils.int8_t, lanes)), address, align=1)
    return context.get_dummy_value()


@_stands_in_for(gather_bits, types.int64, types.Array, types.IntegerLiteral)
def _gather_bits(context: Any, builder: Any, call: Any, values: Any) -> Any:
    bits = cgutils.intp_t(0)
    for first, lanes, address in _stretches(context, builder, call, values):
        flags = builder.load(address, align=1)
        part = builder.bitcast(builder.icmp_unsigned("!=", flags, flags.type(None)), ir.IntType(lanes))
        bits = builder.or_(bits, builder.shl(builder.zext(part, cgutils.intp_t), first))
    return bits


@_stands_in_for(fetch_and_add, types.int64, types.Array, types.Integer, types.Integer)
def _fetch_and_add(context: Any, builder: Any, call: Any, values: Any) -> Any:
    place, amount = (context.cast(builder, values[i], call.args[i], types.int64) for i in (1, 2))
    data = context.make_array(call.args[0])(context, builder, values[0]).data
    return builder.atomic_rmw("add", builder.gep(data, [place]), amount, "acq_rel")
