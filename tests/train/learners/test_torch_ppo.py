"""The torch learner is the native one's algorithm. `make gpu` runs this on a real card."""

import os

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from helpers import CHAMPION, CLASSIC, DEADLY, GAUNTLET, ROOT, SMALL, make_learner, run_python
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.train import train
from questgym.train.learners import ppo, torch_ppo
from questgym.train.learners.table import default_learner

DEVICE = "cuda" if os.environ.get("QUESTGYM_GPU") else "cpu"
DUEL, ARENA = "questgym/DungeonEscapeSmall-v0", "questgym/CrashLoyal-v1"


def trained(env_id, steps=512, settings=SMALL, **keywords):
    return train(env_id, learner="torch", device=DEVICE, steps=steps, settings=settings, progress=False, **keywords)


def weights_of(run):
    return np.concatenate([each.ravel() for each in load_file(run.folder / "last.safetensors").values()])


def test_it_learns_and_its_weights_play_without_torch(tmp_path):
    trained(DUEL, 60_000, {"games": 512, "steps_per_update": 2, "batch_size": 512}, out=tmp_path / "run")
    code = f"""
import sys; sys.modules["torch"] = None
from questgym.agents import evaluate
print(evaluate({str(tmp_path / "run")!r}, {DUEL!r}, 2000).mean_return)"""
    assert float(run_python(code).stdout) > evaluate("scripted", DUEL, 2000).mean_return + 0.1


def test_its_advantages_and_losses_are_the_native_learners():
    rng, shape = np.random.default_rng(0), (6, 40)
    masks = np.eye(5, dtype=bool)[rng.integers(5, size=shape)]
    masks[..., :2] |= masks[..., :2].any(-1, keepdims=True)
    masks[..., 2:4] |= masks[..., 2:4].any(-1, keepdims=True)  # Two kinds of choice, and a forced move.
    native, has_choice = ppo.Rollout(*shape, 1, 5, 0), masks.sum(-1) > 1
    native.places[:] = np.where(has_choice, np.arange(240).reshape(shape), ppo.SKIPPED)
    native.values[:], native.rewards[:], native.last_values[:] = *rng.normal(size=(2, *shape)), rng.normal(size=40)
    native.not_done[:] = rng.random(shape) < 0.8
    ppo.estimate_advantages(native, 0.9, 0.7)
    parts = masks, None, None, native.values, native.rewards, native.not_done == 0, None
    rollout = torch_ppo.Rollout(None, *(None if each is None else torch.tensor(each) for each in parts))
    advantages = torch_ppo.estimate_advantages(rollout, torch.tensor(native.last_values), 0.9, 0.7)
    np.testing.assert_allclose(advantages[has_choice], native.advantages[native.rows], atol=1e-5)
    ours = torch_ppo.normalised(advantages.flatten(), rollout.masks.flatten(0, 1)).view(shape)
    theirs = ppo.normalised(native.advantages[native.rows], masks[has_choice].astype(np.int8))
    np.testing.assert_allclose(ours[has_choice], theirs, atol=1e-4)
    assert not ours[~has_choice].any()


def test_an_episode_that_max_episode_steps_cuts_short_is_bootstrapped():
    for limit, is_bootstrapped in (1, True), (None, False):
        with (
            make_learner("torch", DEADLY, {"max_episode_steps": limit}, steps_per_update=1) as learner,
            torch.no_grad(),
        ):
            rewards = learner.collect()[0].rewards[0]
            assert torch.allclose(rewards, learner.games.outputs.columns.rewards.float()) != is_bootstrapped


@pytest.mark.parametrize(("env_id", "opponent"), [(GAUNTLET, None), (ARENA, "self"), (CLASSIC, "self")])
def test_a_seed_gives_the_same_weights_and_a_run_goes_on(env_id, opponent, tmp_path):
    first, again = (trained(env_id, opponent=opponent, out=tmp_path / name) for name in "ab")
    assert np.array_equal(weights_of(first), weights_of(again))
    assert not np.array_equal(
        weights_of(first), weights_of(trained(env_id, opponent=opponent, seed=1, out=tmp_path / "c"))
    )
    longer = train(env_id, out=tmp_path / "a", resume=True, steps=1024, device=DEVICE, progress=False)
    assert ([point.steps for point in longer.curve], longer.learner) == ([256, 512, 768, 1024], "torch")


def test_all_that_it_has_learned_is_restored():
    with make_learner("torch", CHAMPION) as first, make_learner("torch", CHAMPION) as second:
        first.iterate(0.01, False)
        second.restore(first.state())
        for each in first, second:
            each.begin(1), each.iterate(0.01, False)
        assert torch.equal(first.weights, second.weights)


def test_at_first_only_the_critic_of_a_start_learns():
    with make_learner("torch", CHAMPION) as learner:
        for critic_only in True, False:
            before, _, after = learner.state()["policy"], learner.iterate(0.01, critic_only), learner.state()["policy"]
            changed = {name.partition(".")[0] for name in before if not np.array_equal(before[name], after[name])}
            assert changed == ({"critic"} if critic_only else {"critic", "layers"})


def test_what_it_cannot_do_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(QuestGymError, match="cannot play league there; use --learner sb3"):
        trained(ARENA, opponent="league", out=tmp_path / "run")
    with pytest.raises(QuestGymError, match="there is no cuda:9 here"):
        train(DEADLY, learner="torch", device="cuda:9", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    assert [default_learner(each) for each in ("auto", "cuda", "cuda:1", "mps")] == ["native", "sb3", "sb3", "sb3"]


def test_it_is_one_short_file():
    assert len((ROOT / "train/learners/torch_ppo.py").read_text().splitlines()) <= 300
