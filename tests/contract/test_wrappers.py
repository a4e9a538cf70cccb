"""Other libraries' wrappers and converters work on each form."""

import warnings

import numpy as np
import pettingzoo
import pytest
from pettingzoo.utils import aec_to_parallel

from helpers import every_aec_id, every_parallel_id, legal_actions, same
from questgym import QuestGymError

with warnings.catch_warnings(action="ignore"):
    import supersuit
    from torchrl.envs import PettingZooWrapper


def parallel_episode(env, steps=20):
    rng, results = np.random.default_rng(0), [env.reset(seed=0)]
    while env.agents and len(results) <= steps:
        infos = results[-1][-1]
        results.append(env.step({agent: legal_actions(infos[agent]["action_mask"], rng) for agent in env.agents}))
    return results


@every_parallel_id
def test_a_simultaneous_games_turns_convert_to_its_parallel_form(env_id):
    converted, native = aec_to_parallel(pettingzoo.make("aec", env_id)), pettingzoo.make("parallel", env_id)
    for ours, theirs in zip(parallel_episode(native, 10**4), parallel_episode(converted, 10**4), strict=True):
        assert same(list(map(dict, ours)), list(map(dict, theirs)))


@every_parallel_id
def test_supersuit_skips_stacks_and_normalizes_a_parallel_game(env_id):
    skipping = supersuit.frame_skip_v0(pettingzoo.make("parallel", env_id), (2, 4))
    assert same(parallel_episode(skipping), parallel_episode(skipping))
    env = pettingzoo.make("parallel", env_id, mask_in="info")
    stacked = supersuit.frame_stack_v1(supersuit.normalize_obs_v0(env), 3)
    assert parallel_episode(stacked)[-1][0][env.possible_agents[0]].shape == (3 * len(env.unwrapped.feature_names),)


@every_aec_id
def test_supersuit_stacks_and_normalizes_a_game_of_turns(env_id):
    env = supersuit.frame_stack_v1(supersuit.normalize_obs_v0(pettingzoo.make("aec", env_id, mask_in="info")), 2)
    env.reset(seed=0)
    for _ in range(5):
        seen, *_, info = env.last()
        assert seen.shape == (2 * len(env.unwrapped.feature_names),)
        env.step(info["action_mask"].argmax())


def check_torchrl(api, env_id, mask_in):
    env = PettingZooWrapper(pettingzoo.make(api, env_id, mask_in=mask_in, strict=True), use_mask=True, seed=0)
    assert len(env.rollout(4)) == 4  # Strict, so its random actions heeded the mask.


@every_aec_id
@pytest.mark.parametrize("mask_in", ["observation", "info"])
@pytest.mark.filterwarnings("ignore")
def test_torchrl_plays_a_game_of_turns(env_id, mask_in):
    check_torchrl("aec", env_id, mask_in)


@every_parallel_id
@pytest.mark.parametrize("mask_in", ["observation", "info"])
@pytest.mark.filterwarnings("ignore")
def test_torchrl_plays_a_parallel_game(env_id, mask_in):
    check_torchrl("parallel", env_id, mask_in)


def test_the_mask_goes_nowhere_else():
    with pytest.raises(QuestGymError, match="mask_in"):
        pettingzoo.make("aec", "questgym/DarkestCombat-v0", mask_in="neither")
