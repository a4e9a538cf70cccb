"""Each has a plain form and a compiled one, which must agree."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from questgym.envs.core.compile.intrinsics import copy_rows, fetch_and_add, gather_bits, spread_bits
from questgym.envs.core.features import ratio

COUNT = 21  # One whole vector, and part of another.


@numba.njit
def use_each(bits, flags, others, target, source, low, high, counters):
    spread_bits(flags, COUNT, bits)
    copy_rows(target, source, low, high)
    return gather_bits(others, COUNT), fetch_and_add(counters, 1, high)


@pytest.mark.parametrize("function", [use_each, getattr(use_each, "py_func", use_each)], ids=["compiled", "plain"])
@given(st.integers(0, 2**24 - 1), st.lists(st.integers(0, 5), min_size=2, max_size=2).map(sorted))
def test_each_touches_just_what_it_says(function, bits, rows):
    digits = [bits >> place & 1 for place in range(24)]
    flags, others = np.full(24, 7, np.int8), np.array(digits, np.int8) * 2
    target, source, counters = np.zeros((5, 3), np.int8), np.arange(1, 16, dtype=np.int8).reshape(5, 3), np.arange(3)
    assert function(bits, flags, others, target, source, *rows, counters) == (bits % 2**COUNT, 1)
    assert flags.tolist() == [*digits[:COUNT], 7, 7, 7]
    assert target.tolist() == [row if i in range(*rows) else [0, 0, 0] for i, row in enumerate(source.tolist())]
    assert counters.tolist() == [0, 1 + rows[1], 2]


@given(st.integers(0, 2**24), st.integers(1, 2**24))
def test_a_ratio_is_the_double_rounded(amount, scale):
    assert ratio(amount, scale) == np.float32(amount / scale)
