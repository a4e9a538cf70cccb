"""What every registered id promises to Stable-Baselines3."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from helpers import every_game, every_id, legal_actions, same
from questgym.envs.core.task import Task
from questgym.train import make_sb3_env


@every_id
def test_sb3_checker_passes(env_id):
    check_env(gym.make(env_id))


@every_id
@pytest.mark.parametrize("options", [{}, {"max_episode_steps": 7, "shaping": 1, "shaping_discount": 0.9}])
def test_it_equals_dummy_vec_env_step_for_step(env_id, options):
    options = options | ({"split": "all"} if Task.of(env_id).has_splits else {})
    reference = DummyVecEnv([lambda: gym.make(env_id, **options)] * 4)
    native = make_sb3_env(env_id, 4, seed=reference.seed(20), threads=2, **options)
    assert same(native.reset(), reference.reset())
    rng, endings = np.random.default_rng(0), 0
    for _ in range(400):
        masks = get_action_masks(native)
        assert same(masks, get_action_masks(reference))
        actions = legal_actions(masks, rng)
        actions[0] = rng.integers(native.action_space.n)
        ours = native.step(actions)
        assert same(ours, reference.step(actions))
        assert same(native.reset_infos, reference.reset_infos)
        if (endings := endings + ours[2].sum()) > 16:
            break
    assert endings >= 4
    assert same(native.reset(), reference.reset())
    native.close()


@every_game
def test_neighbouring_seeds_share_no_game(env_id):
    env = make_sb3_env(env_id, 16)
    assert len({*env.seed(0), *env.seed(1)}) == 32


@every_game
def test_maskable_ppo_takes_only_legal_actions_through_wrappers(env_id):
    env = VecNormalize(VecMonitor(make_sb3_env(env_id, 4, strict=True, max_episode_steps=20)))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=64, n_epochs=1, seed=0, device="cpu").learn(256)
    assert len(model.ep_info_buffer) >= 12


@every_game
def test_unmasked_learners_run(env_id):
    env = make_sb3_env(env_id, 4)
    assert PPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0, device="cpu").learn(256).num_timesteps == 256
    assert DQN("MlpPolicy", env, buffer_size=500, seed=0, device="cpu").learn(256).num_timesteps == 256


@every_game
def test_it_renders_a_tile_for_each_game(env_id):
    env = make_sb3_env(env_id, 4, seed=0, render_mode="rgb_array")
    env.reset()
    height, width, _ = env.get_images()[0].shape
    assert env.render().shape == (2 * height, 2 * width, 3)
