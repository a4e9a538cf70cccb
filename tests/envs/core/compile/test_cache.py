"""A bad compile cache costs time and nothing else. These run a one-line kernel, so that each compile is short."""

import os
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from helpers import ROOT, python_environment, run_python
from questgym.envs.core.compile import cache

KERNEL = """
import sys
from questgym.envs.core.compile.cache import compile_kernel
from questgym.envs.kit import rule
from figures import BONUS

@rule
def add(x):
    return x + BONUS

def kernel(x):
    return add(x)

compiled = compile_kernel(kernel, [0], "a test")
print(compiled(1), "compiled" if "numba.np.linalg" in sys.modules else "cached")  # Only the compiler imports that.
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "figures.py").write_text("BONUS = 1")

    def start(folder=tmp_path / "cache"):
        done = run_python("import kernel", tmp_path, QUESTGYM_CACHE_DIR=folder, PYTHONDONTWRITEBYTECODE=1)
        assert done.stderr == ""
        return done.stdout.strip()

    return start


def test_the_second_start_is_cached_and_an_edit_to_another_file_is_noticed(start, tmp_path):
    assert [start(), start()] == ["2 compiled", "2 cached"]
    (tmp_path / "figures.py").write_text("BONUS = 5")
    assert start() == "6 compiled"


def test_each_kind_of_processor_has_a_cache_of_its_own(start, tmp_path, monkeypatch):
    start()
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert (start(), len({path.parent for path in (tmp_path / "cache").rglob("*.nbi")})) == ("2 compiled", 2)


def test_a_closure_is_cached_whatever_its_pickle_and_wherever_it_is_installed(start, tmp_path):
    """A pickle differs with which of its strings are shared, and that with whether a module came from bytecode."""
    closure = """
def make():
    @rule
    def inner(x):
        return add(x)
    inner.__doc__ = __import__("os").urandom(8).hex()
    return lambda x: inner(x)

compiled = compile_kernel(make(),"""
    (tmp_path / "kernel.py").write_text(KERNEL.replace("compiled = compile_kernel(kernel,", closure))
    assert [start(), start()] == ["2 compiled", "2 cached"]
    (tmp_path / "kernel").mkdir()
    (tmp_path / "kernel.py").rename(tmp_path / "kernel" / "__init__.py")
    assert start() == "2 cached"


def test_the_clock_for_budgets_stands_still_while_a_kernel_compiles(tmp_path, monkeypatch):
    ticks = iter([10, 14, 20])  # The compile takes from 10 to 14.
    monkeypatch.setenv("QUESTGYM_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "time", SimpleNamespace(perf_counter=lambda: next(ticks), time=time.time))
    monkeypatch.setattr(cache, "_compiling_seconds", 0)
    assert cache.lazy_kernel("a test")(lambda x: x + 1)(1) == 2
    assert cache.clock() == 16


def test_a_game_plays_by_an_edited_rule_in_another_folder(tmp_path):
    pig = (
        (ROOT / "examples" / "pig.py")
        .read_text()
        .replace("ROLL, BANK =", "from lib.helper import head_start\nROLL, BANK =")
    )
    (tmp_path / "pig.py").write_text(pig.replace("state.turns_left = tables.turns", "state.turns_left = head_start()"))
    (tmp_path / "lib").mkdir()
    code = "import gymnasium, pig; print(5 * gymnasium.make('Pig-v0').reset()[0][2])"
    for turns in (5, 10):
        helper = f"from questgym.envs.kit import rule\n@rule\ndef head_start(): return {turns}"
        (tmp_path / "lib" / "helper.py").write_text(helper)
        assert float(run_python(code, tmp_path, QUESTGYM_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1).stdout) == turns


def test_without_numbas_private_names_a_kernel_still_compiles_and_is_cached(start, tmp_path):
    code = """
import sys, numba
real = __builtins__.__import__
def without(name, globals=None, *more, **named):
    if name.startswith("numba.core") and (globals or {}).get("__name__", "").startswith("questgym"):
        raise ImportError(name)
    return real(name, globals, *more, **named)
__builtins__.__import__ = without
import kernel
from questgym.envs.core.compile import decorators, internals
assert "_nrt" not in decorators.RULE_OPTIONS and not internals.link_runtime()
print(kernel.compiled(1), len(kernel.compiled.stats.cache_hits))
"""
    runs = [run_python(code, tmp_path, QUESTGYM_CACHE_DIR=tmp_path / "cache").stdout.split()[-2:] for _ in range(2)]
    assert runs == [["2", "0"], ["2", "1"]]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cut_off_cache_is_rebuilt(start, tmp_path, pattern):
    start()
    [path] = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert [start(), start()] == ["2 compiled", "2 cached"]


def test_damaged_machine_code_is_never_run(start, tmp_path):
    start()
    [path] = (tmp_path / "cache").rglob("*.nbc")
    data = bytearray(path.read_bytes())
    code = data.index(b"\x7fELF") + 64 if sys.platform == "linux" else len(data) // 2
    data[code : code + 512] = bytes(512)
    path.write_bytes(data)
    assert [start(), start()] == ["2 compiled", "2 cached"]


def test_with_no_writable_folder_nothing_is_cached_anywhere(start, tmp_path):
    assert start(folder=tmp_path / "figures.py" / "under-a-file") == "2 compiled"
    assert not list(tmp_path.rglob("*.nb?"))


def test_two_processes_may_compile_at_once(start, tmp_path):
    variables = python_environment(QUESTGYM_CACHE_DIR=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1)
    arguments = [sys.executable, "-c", "import kernel"]
    racers = [subprocess.Popen(arguments, env=variables, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    assert [racer.communicate()[0].split()[0] for racer in racers] == [b"2", b"2"]
    assert start() == "2 cached"


def test_only_caches_long_unused_are_removed(start, tmp_path):
    old, recent, foreign = (tmp_path / "cache" / "compiled" / name for name in ("a" * 24, "b" * 24, "notes"))
    for folder in (old, recent, foreign):
        folder.mkdir(parents=True)
    for folder in (old, foreign):
        os.utime(folder, (0, 0))
    start()
    assert [folder.exists() for folder in (old, recent, foreign)] == [False, True, True]


def test_the_games_own_kernels_load_from_the_cache_side_by_side():
    code = """
import standoff
from questgym.envs.core.batch.kernels import step_kernel, policy_kernel
from questgym.envs.core.registry import REGISTRY
kernels = [make(each.game) for each in REGISTRY.values() for make in (step_kernel, policy_kernel)]
print(not any((kernel if hasattr(kernel, 'stats') else kernel.__wrapped__).stats.cache_misses for kernel in kernels))
"""
    run_python(code)
    assert run_python(code).stdout.strip() == "True"
