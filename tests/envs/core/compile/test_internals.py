"""Rules are linked into kernels in our own way. Whatever numba lets a function do must survive that."""

import numba
import numpy as np
import pytest
from numba import literal_unroll

from helpers import run_python
from questgym.envs.core.compile.cache import compile_kernel
from questgym.envs.core.compile.decorators import RULE_OPTIONS, UNCOMPILED, inlined_rule, large_rule, rule

pytestmark = pytest.mark.skipif(UNCOMPILED, reason="nothing is linked")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("QUESTGYM_CACHE_DIR", str(tmp_path))


@rule
def double(x):
    return 2 * x


@inlined_rule
def mix(x, y):
    return (x * 6364136223846793005 + y) ^ (x >> 7) ^ x // 3 ^ x % 11


@inlined_rule
def mix_more(x, y):
    return mix(mix(mix(mix(x, y), y), y), y)


@rule
def mix_long(x, y):
    """Too long for LLVM to inline of its own accord."""
    return mix_more(mix_more(mix_more(mix_more(x, y), y), y), y)


@large_rule
def stir(x, y):
    return mix_more(mix_more(mix_more(mix_more(y, x), x), x), x)


def test_this_numba_still_has_what_the_quick_compile_needs():
    assert "pipeline_class" in RULE_OPTIONS


def test_all_below_an_inlined_rule_is_inlined_down_to_a_large_rule():
    @inlined_rule
    def both(x):
        return mix_long(mix_long(x, x), x) + stir(stir(x, x), x)

    [code] = compile_kernel(lambda x: both(x), [0], "a test").inspect_llvm().values()
    defined = [line for line in code.splitlines() if line.startswith("define")]
    assert [sum(name in line for line in defined) for name in ("4both", "8mix_long", "4stir")] == [0, 0, 1]


def test_one_kernel_never_calls_the_copy_of_a_rule_that_was_fitted_to_another():
    @rule
    def twice(x):
        return stir(stir(x, x), x)

    first = compile_kernel(lambda x: twice(x), [0], "a test")
    second = compile_kernel(lambda x: stir(stir(x, x), x), [0], "a test")
    assert first(5) == second(5)


def test_rules_and_jitted_functions_may_call_each_other():
    @numba.njit
    def triple(x):
        return x + double(x)

    @rule
    def quintuple(x):
        return double(x) + triple(x)

    assert compile_kernel(lambda x: quintuple(x) + double(x), [0], "a test")(1) == 7
    assert numba.njit(lambda x: np.arange(quintuple(x)).sum())(1) == 10


def test_a_rule_may_print_and_raise(capsys):
    @rule
    def complain(x):
        print("got", double(x))
        if x < 0:
            raise ValueError("below zero")

    @rule
    def outer(x):
        complain(x)

    with pytest.raises(ValueError, match="below zero"):
        compile_kernel(lambda x: outer(x), [0], "a test")(-2)
    assert capsys.readouterr().out == "got -4\n"


def test_a_rule_may_yield_and_hold_a_closure():
    @rule
    def evens(count):
        for i in range(count):
            yield double(i)

    @rule
    def total(count):
        def square(x):
            return x * x

        result = 0
        for even in evens(count):
            result += square(even)
        return result

    assert compile_kernel(lambda x: total(x), [0], "a test")(3) == 20


def test_a_rule_may_look_up_fields_by_name():
    names = "hp", "stress"

    @rule
    def field(unit, name):
        return unit[name]

    @rule
    def unrolled(unit):
        total = 0
        for name in literal_unroll(names):
            total += unit[name]
        return total

    @rule
    def total(unit):
        return unit["hp"] + unit[names[1]] + field(unit, "hp") + unrolled(unit)

    units = np.array([(1, 10)], [(name, np.int64) for name in names])
    assert compile_kernel(lambda units: total(units[0]), [units], "a test")(units) == 23


@pytest.mark.parametrize("setting", ["NUMBA_DEBUGINFO", "NUMBA_BOUNDSCHECK"])
def test_numbas_aids_to_debugging_work(tmp_path, setting):
    (tmp_path / "kernel.py").write_text("""
import numpy as np
from questgym.envs.core.compile.cache import compile_kernel
from questgym.envs.core.compile.decorators import inlined_rule
@inlined_rule
def third(row):
    return row[2]
def kernel(row):
    return third(row)
print(compile_kernel(kernel, [np.arange(3)], "a test")(np.arange(3)))
""")
    assert run_python("import kernel", tmp_path, **{setting: 1}).stdout == "2\n"
