"""Compiled code has no bounds checks, so these turn them on, and also run uncompiled, where an overflow is an error."""

from helpers import every_game, run_python

CHECKED = {"NUMBA_BOUNDSCHECK": 1, "NUMBA_OPT": 0}  # Unoptimised, it compiles sooner.
PROPERTY = """
import faulthandler, random
from hypothesis import given, settings, strategies as st
import any_scenario, standoff

faulthandler.dump_traceback_later(600, exit=True)  # A hang fails the test.

@settings(max_examples={examples}, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32))
def any_scenario_plays(seed):
    any_scenario.play_scenario({env_id!r}, random.Random(seed), {games}, {steps})

any_scenario_plays()
"""


@every_game
def test_no_scenario_action_or_accepted_state_leaves_an_array_or_the_space(env_id):
    damaged = f"print(any_scenario.play_damaged_states({env_id!r}, random.Random(0), 400))"
    done = run_python(PROPERTY.format(env_id=env_id, examples=30, games=4, steps=120) + damaged, **CHECKED)
    assert 0 < int(done.stdout) < 400


@every_game
def test_no_scenario_overflows(env_id):
    code = PROPERTY.format(env_id=env_id, examples=8, games=1, steps=9)
    assert run_python(code, NUMBA_DISABLE_JIT=1).stderr == ""


def test_bounds_checking_does_notice_a_rule_that_leaves_an_array():
    code = """
import pytest, helpers
batch = helpers.open_batch("escape", 1)
batch.begin([0])
batch.states["position"] = 64
with pytest.raises(IndexError):
    batch.play(batch.commands(1))
"""
    run_python(code, **CHECKED)
