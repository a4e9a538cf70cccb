"""What every registered id promises in its PettingZoo forms."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test, render_test, seed_test

from extremes import NO_CHANCE
from helpers import every_aec_id, every_parallel_id, legal_actions, same
from questgym import QuestGymError
from questgym.envs.core.registry import REGISTRY


def finish(env, seed=0, turns=2**62):
    """Random legal play; gives what each agent was told on each of its turns."""
    rng, told = np.random.default_rng(seed), []
    for agent in env.agent_iter(turns):
        seen, _, terminated, truncated, _ = last = env.last()
        told.append((agent, *last))
        env.step(None if terminated or truncated else legal_actions(seen["action_mask"], rng))
    return told


@every_aec_id
def test_pettingzoo_checkers_pass(env_id):
    api_test(pettingzoo.make("aec", env_id), num_cycles=500)
    seed_test(lambda: pettingzoo.make("aec", env_id))
    render_test(lambda render_mode: pettingzoo.make("aec", env_id, render_mode=render_mode))


@every_aec_id
def test_a_seed_gives_one_game_and_no_seed_the_next(env_id):
    env, games = pettingzoo.make("aec", env_id), []
    for seed in (1, None, 1, None):
        env.reset(seed=seed)
        games.append(finish(env))
    assert same(games[:2], games[2:])
    assert same(games[0], games[1]) == (REGISTRY[env_id].game.name in NO_CHANCE)


@every_aec_id
def test_each_seat_gets_its_own_reward_whoever_moves_last(env_id):
    env, winners = pettingzoo.make("aec", env_id), set()
    for seed in range(8):
        env.reset(seed=seed)
        told = finish(env, seed)
        returns = {agent: sum(turn[2] for turn in told if turn[0] == agent) for agent in env.possible_agents}
        assert sum(returns.values()) == pytest.approx(0)
        assert {turn[0] for turn in told[-2:]} == set(env.possible_agents)
        for agent, _, reward, _, _, info in told[-2:]:
            assert info["is_success"] == (reward > 0.5)
            winners |= {agent} if info["is_success"] else set()
    assert winners


@every_aec_id
def test_the_first_seat_meets_the_same_game_as_in_gymnasium(env_id):
    class Last:
        def act(self, obs, mask):
            return np.flatnonzero(mask)[-1]

    single, env, rng = gym.make(env_id, opponent=Last()), pettingzoo.make("aec", env_id), np.random.default_rng(0)
    expected = (*single.reset(seed=3), None)
    env.reset(seed=3)
    ours = theirs = 0
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        first = agent == env.possible_agents[0]
        if first:
            assert same(seen["observation"], expected[0])
            ours += reward
        if terminated or truncated:
            env.step(None)
        elif first:
            env.step(action := legal_actions(seen["action_mask"], rng))
            expected = single.step(action)
            theirs += expected[1]
        else:
            env.step(Last().act(seen, seen["action_mask"]))
    assert ours == pytest.approx(theirs)


@every_aec_id
def test_copies_and_states_go_on_as_the_original(env_id):
    env, other = pettingzoo.make("aec", env_id), pettingzoo.make("aec", env_id)
    env.reset(seed=0)
    finish(env, turns=5)
    twins, state = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))], env.get_state()
    expected = finish(env)
    assert all(same(finish(twin), expected) for twin in twins)
    other.set_state(state)
    found = finish(other)  # As after a reset, nothing is owed for what went before.
    assert same(([told[:2] for told in found], found[-2:]), ([told[:2] for told in expected], expected[-2:]))


@every_aec_id
def test_stepping_out_of_an_episode_or_the_space_is_a_clear_error(env_id):
    env = pettingzoo.make("aec", env_id)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    with pytest.raises(QuestGymError):
        env.step(-1)
    finish(env)
    with pytest.raises(ResetNeeded):
        env.step(0)


@every_aec_id
def test_max_cycles_truncates_both_seats(env_id):
    env = pettingzoo.make("aec", env_id, max_cycles=3)
    env.reset(seed=0)
    assert [turn[3:5] for turn in finish(env)[-2:]] == [(False, True)] * 2


@every_parallel_id
def test_the_parallel_checker_passes(env_id):
    parallel_api_test(pettingzoo.make("parallel", env_id), num_cycles=500)


@every_parallel_id
def test_parallel_and_aec_are_one_game_in_which_neither_seat_sees_the_others_action(env_id):
    parallel, aec = pettingzoo.make("parallel", env_id), pettingzoo.make("aec", env_id)
    rng = np.random.default_rng(0)
    seen, _ = parallel.reset(seed=1)
    aec.reset(seed=1)
    while parallel.agents:
        actions = {agent: legal_actions(seen[agent]["action_mask"], rng) for agent in parallel.agents}
        for agent, action in actions.items():
            assert aec.agent_selection == agent
            assert same(aec.observe(agent), seen[agent])
            aec.step(action)
        seen, *outcome = parallel.step(actions)
        assert same(outcome, [aec.rewards, aec.terminations, aec.truncations, aec.infos])


@every_aec_id
def test_shaping_with_a_learners_discount_leaves_each_seats_discounted_return_alone(env_id):
    def discounted(seed, **shaping):
        env = pettingzoo.make("aec", env_id, **shaping)
        env.reset(seed=seed)
        told = finish(env, seed)
        # What an agent is told before its first move follows from no action of its own, so it is not discounted.
        rewards = [[turn[2] for turn in told if turn[0] == agent] for agent in env.possible_agents]
        return [sum(0.9 ** max(i - 1, 0) * reward for i, reward in enumerate(own)) for own in rewards], rewards

    for seed in range(3):
        plain, shaped = discounted(seed), discounted(seed, shaping=2, shaping_discount=0.9)
        assert (shaped[0] == pytest.approx(plain[0], abs=1e-4), shaped[1] == plain[1]) == (True, False)
