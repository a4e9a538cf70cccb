"""Every registered game works in other processes, and importing costs little."""

import multiprocessing

import gymnasium as gym
import numpy as np
import pytest

from helpers import every_game, run_python, same

# Python 3.12 warns of any fork from a process with threads, which is just what is tested here.
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")


@every_game
@pytest.mark.parametrize(
    "start", [each for each in ("fork", "spawn") if each in multiprocessing.get_all_start_methods()]
)
def test_workers_give_the_same_games_and_masks_after_threads_have_run(env_id, start):
    native = gym.make_vec(env_id, 2, threads=2)
    expected = native.reset(seed=[1, 2]), native.step([0, 0])
    workers = gym.make_vec(env_id, 2, "async", {"context": start})
    try:
        assert same((workers.reset(seed=[1, 2]), workers.step([0, 0])), expected)
        assert same(np.stack(workers.call("action_masks")), native.action_masks())
    finally:
        workers.close()
        native.close()


@every_game
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_threaded_batch_goes_on_in_a_forked_child(env_id):
    envs = gym.make_vec(env_id, 8, threads=2)
    envs.reset(seed=0)
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(envs.step([0] * 8)), daemon=True)
    child.start()
    assert ours.poll(60)
    assert same(ours.recv(), envs.step([0] * 8))
    child.join()
    envs.close()


def test_importing_loads_no_heavy_library_and_stepping_loads_no_torch_or_pygame():
    run_python("""
import sys, gymnasium, questgym, questgym.scripts.main
assert not {"numba", "torch", "pygame", "matplotlib"} & set(sys.modules)
from questgym.agents import evaluate
from questgym.envs.core.registry import REGISTRY
for env_id in REGISTRY:
    gymnasium.make(env_id, render_mode="ansi").reset()
    evaluate("random", env_id, 2)
assert not {"torch", "pygame", "matplotlib"} & set(sys.modules)
""")
