"""A bad compile cache costs time and nothing else. These run a one-line kernel, so that each compile is short."""

import os
import subprocess
import sys

import pytest

from helpers import python_environment, run_python
from questgym.envs.core.records import Record, dtype_of

KERNEL = """
import sys
from questgym.envs.core.jit import compile_kernel, rule
from figures import BONUS

@rule
def add(x):
    return x + BONUS

def kernel(x):
    return add(x)

compiled = compile_kernel(kernel, [0], [add], "a test")
print(compiled(1), "compiled" if "numba.np.linalg" in sys.modules else "cached")  # Only the compiler imports that.
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "figures.py").write_text("BONUS = 1")

    def start(cache=tmp_path / "cache"):
        done = run_python("import kernel", tmp_path, QUESTGYM_CACHE_DIR=cache, PYTHONDONTWRITEBYTECODE=1)
        assert done.stderr == ""
        return done.stdout.strip()

    return start


def test_the_second_start_is_cached_and_an_edit_to_another_file_is_noticed(start, tmp_path):
    assert [start(), start()] == ["2 compiled", "2 cached"]
    (tmp_path / "figures.py").write_text("BONUS = 5")
    assert start() == "6 compiled"


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cut_off_cache_is_rebuilt(start, tmp_path, pattern):
    start()
    [path] = (tmp_path / "cache").rglob(pattern)
    path.write_bytes(path.read_bytes()[:40])
    assert [start(), start()] == ["2 compiled", "2 cached"]


def test_with_no_writable_folder_nothing_is_cached_anywhere(start, tmp_path):
    assert start(cache=tmp_path / "figures.py" / "under-a-file") == "2 compiled"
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
from questgym.envs.core.loops import game_loop, policy_loop
from questgym.envs.registry import REGISTRY
print(not any([loop(each.game).stats.cache_misses for each in REGISTRY.values() for loop in (game_loop, policy_loop)]))
"""
    run_python(code)
    assert run_python(code).stdout.strip() == "True"


def test_a_field_that_numpy_would_hide_is_refused():
    class Clock(Record):
        round: int

    with pytest.raises(TypeError, match="round"):
        dtype_of(Clock)
