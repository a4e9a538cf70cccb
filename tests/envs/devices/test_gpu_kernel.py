"""A kernel is built without a GPU, and runs on one only if it plays as the processor does."""

import math
import shutil
import subprocess

import gymnasium as gym
import numpy as np
import pytest

import stand_in_driver
from helpers import DEADLY, run_python
from questgym import QuestGymError, QuestGymWarning
from questgym.envs.core.compile import ptx
from questgym.envs.core.compile.decorators import inlined_rule
from questgym.envs.core.registry import REGISTRY
from questgym.envs.devices import gpu_kernel
from questgym.envs.devices.step import Arguments
from questgym.train import benchmark

STANDOFF = "tests/Standoff-v0"


@pytest.fixture
def card(monkeypatch, tmp_path):
    """One that no kernel has met."""
    stand_in = stand_in_driver.install(monkeypatch)
    stand_in.name = str(tmp_path).encode() + str(np.random.default_rng().integers(2**62)).encode()
    return stand_in


def launches_to_make(card):
    gpu_kernel.KERNELS.clear()
    before = len(card.launches)
    gym.make_vec(STANDOFF, 2, device="cpu")
    return len(card.launches) - before


def test_a_kernel_is_tried_once_on_each_kind_of_card(card):
    assert (launches_to_make(card) > gpu_kernel.TRIAL_STEPS, launches_to_make(card)) == (True, 0)
    card.name += b" Ti"
    assert launches_to_make(card) > gpu_kernel.TRIAL_STEPS
    assert (card.memory, card.contexts) == ({}, 0)


@pytest.mark.parametrize("name", ["slots", "observations", "rewards", "flags", "masks"])
def test_one_bit_that_differs_is_refused_every_time(card, monkeypatch, name):
    launch, arrays = card.cuLaunchKernel, [name for name in Arguments._fields if name not in ("order", "watched")]

    def flip_a_bit(*arguments):
        launch(*arguments)
        list(card.memory.values())[arrays.index(name)][-1] ^= len(card.launches) >= 20

    monkeypatch.setattr(card, "cuLaunchKernel", flip_a_bit)
    for _ in range(2):
        with pytest.raises(QuestGymError, match=f"will not run on this .*: its {name} are not the processor's"):
            launches_to_make(card)
    assert (card.memory, card.contexts) == ({}, 0)


def test_a_step_is_launched_on_torchs_stream(card):
    envs = gym.make_vec(STANDOFF, 2, device="cpu")
    card.launches.clear()
    envs.reset(seed=0), envs.step([0, 0])
    assert card.launches == [stand_in_driver.STREAM] * 2


@pytest.mark.parametrize(
    ("status", "message"), [(2, "too little free memory"), (222, r"in cuModuleLoadData: .*\(222\)")]
)
def test_the_drivers_errors_are_one_line(card, monkeypatch, status, message):
    monkeypatch.setattr(card, "cuModuleLoadData", lambda *arguments: status)
    with pytest.raises(QuestGymError, match=message):
        launches_to_make(card)


def test_the_benchmark_allows_no_steps_that_it_cannot_count(card):
    def learn(envs, steps, seed):
        gym.make_vec(envs.spec, 2, device="cpu").reset(seed=0)

    with pytest.warns(QuestGymWarning, match="where their steps are counted"):
        benchmark(learn, tasks="small", steps=100, seeds=1, progress=False)


@pytest.mark.skipif(not shutil.which("ptxas"), reason="it comes with NVIDIA's toolkit")
@pytest.mark.parametrize("env_id", [DEADLY, STANDOFF])
def test_the_ptx_assembles(env_id, tmp_path):
    game = REGISTRY[env_id].game
    ir = stand_in_driver.cached_ir(gpu_kernel.thread_rule(game, 1), Arguments.example(game), env_id, game.checked)[0]
    (tmp_path / "a.ptx").write_text(ptx.assembly(ir))
    done = subprocess.run(["ptxas", "-arch=sm_80", "a.ptx"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@inlined_rule
def takes_a_logarithm(block, thread, given):
    given[0][0] = math.log(given[0][1]) + math.sqrt(thread)


@inlined_rule
def raises(block, thread, given):
    if thread == given[1]:
        raise ValueError


def test_a_function_that_a_gpu_lacks_is_one_line():
    with pytest.raises(QuestGymError, match=r"these rules call log\S*, which only the processor has"):
        ptx.optimised(takes_a_logarithm, (np.zeros(2),))


@pytest.mark.parametrize(("thread", "fault"), [(1, 1), (2, 0)])
def test_a_rule_that_raises_leaves_a_mark(thread, fault):
    faults = np.zeros(2, np.int64)
    stand_in_driver.Function(ptx.optimised(raises, (faults, 0))).launch(1, 2, [faults.ctypes.data, thread])
    assert faults.tolist() == [fault, 0]


def test_the_base_install_needs_neither_torch_nor_jax_and_says_which_extra_does():
    code = f"""
import sys, gymnasium, pytest, questgym
sys.modules.update(torch=None, jax=None)
gymnasium.make_vec({DEADLY!r}, 2).reset()
pytest.raises(questgym.QuestGymError, gymnasium.make_vec, {DEADLY!r}, 2, device="cuda").match("needs the train extra")
pytest.raises(questgym.QuestGymError, questgym.envs.make_jax, {DEADLY!r}).match("needs the jax extra")"""
    run_python(code)
