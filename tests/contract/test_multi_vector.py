"""`make_multi_vec` is the PettingZoo form, step for step."""

import copy
import pickle

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.wrappers.vector import NumpyToTorch

from helpers import every_aec_id, legal_actions, same
from questgym import QuestGymError
from questgym.envs import make_multi_vec

ARENA, COMBAT = "questgym/CrashLoyal-v1", "questgym/DarkestCombat-v0"


def seen_by_all(env, key):
    return np.array([env.observe(agent)[key] for agent in env.possible_agents])


def by_seat(env, values):
    return [values[agent] for agent in env.possible_agents]


@every_aec_id
@pytest.mark.parametrize("options", [{}, {"shaping": 2, "shaping_discount": 0.9, "max_episode_steps": 23}])
def test_it_equals_pettingzoo_step_for_step_over_several_episodes(env_id, options):
    envs, twins = make_multi_vec(env_id, 3, **options), [pettingzoo.make("aec", env_id, **options) for _ in range(3)]
    rng, (obs, info), episodes = np.random.default_rng(0), envs.reset(seed=[4, 5, 6]), 0
    for seed, twin in enumerate(twins, 4):
        twin.reset(seed=seed)
    while episodes < 4:
        actions = legal_actions(info["action_mask"], rng)
        actions = np.where(rng.random(actions.shape) < 0.05, rng.integers(len(envs.action_names)), actions)
        for i, twin in enumerate(twins):
            assert np.array_equal(obs[i], seen_by_all(twin, "observation"))
            assert np.array_equal(info["action_mask"][i], seen_by_all(twin, "action_mask"))
        to_move, (obs, rewards, terminated, truncated, info) = info["to_move"], envs.step(actions)
        for i, twin in enumerate(twins):
            earned = np.zeros(2)
            for seat in np.flatnonzero(to_move[i]):
                assert twin.agent_selection == envs.possible_agents[seat]
                twin.step(actions[i, seat])
                earned += by_seat(twin, twin.rewards)
            assert rewards[i] == pytest.approx(earned, abs=1e-9)
            assert terminated[i].tolist() == by_seat(twin, twin.terminations)
            assert truncated[i].tolist() == by_seat(twin, twin.truncations)
            for key in ("is_success", "illegal_action"):
                assert info[key][i].tolist() == [each[key] for each in by_seat(twin, twin.infos)]
            ended = terminated[i, 0] or truncated[i, 0]
            assert ended == ("final_obs" in info and info["_final_obs"][i])
            if ended:
                assert np.array_equal(info["final_obs"][i], seen_by_all(twin, "observation"))
                assert np.array_equal(info["final_info"]["action_mask"][i], seen_by_all(twin, "action_mask"))
                for key in twin.infos[twin.possible_agents[0]].keys() - {"action_mask"}:
                    assert info["final_info"][key][i].tolist() == [each[key] for each in by_seat(twin, twin.infos)]
                twin.reset()
                episodes += 1


def go_on(envs, info, steps=80):
    rng, told = np.random.default_rng(0), []
    for _ in range(steps):
        told.append(envs.step(legal_actions(info["action_mask"], rng)))
        info = told[-1][-1]
    return told


def test_threads_copies_and_a_second_reset_change_nothing_and_every_array_is_fresh():
    envs, threaded = (make_multi_vec("DarkestCombatDuel-v0", 9, threads=count) for count in (1, 2))
    first = (obs, info) = envs.reset(seed=1)
    assert obs in envs.observation_space
    assert envs.action_space.shape == info["to_move"].shape == (9, 2)
    assert info["to_move"].sum(axis=1).tolist() == [1] * 9
    copies = [copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))]
    assert same(first, threaded.reset(seed=1))
    told = go_on(envs, info)
    assert any("final_obs" in step[-1] for step in told)
    assert all(same(told, go_on(each, info)) for each in (threaded, *copies))
    assert same(first, envs.reset(seed=1))
    threaded.close()


@every_aec_id
def test_a_reset_mask_resets_those_games_alone(env_id):
    envs, untouched, fresh = (make_multi_vec(env_id, 3) for _ in range(3))
    info, where = envs.reset(seed=0)[1], np.array([False, True, False])
    untouched.reset(seed=0)
    before = go_on(envs, info, 5)[-1]
    go_on(untouched, info, 5)
    (obs, info), (new_obs, new_info) = (
        envs.reset(seed=[7] * 3, options={"reset_mask": where}),
        fresh.reset(seed=[7] * 3),
    )
    assert np.array_equal(obs, np.where(where[:, None, None], new_obs, before[0]))
    for key in ("action_mask", "to_move"):
        assert np.array_equal(info[key][where], new_info[key][where])
        assert np.array_equal(info[key][~where], before[-1][key][~where])
    for ours, theirs in zip(go_on(envs, info, 9), go_on(untouched, before[-1], 9), strict=True):
        assert same([part[~where] for part in ours[:4]], [part[~where] for part in theirs[:4]])


def test_gymnasium_converts_it_to_torch_also_as_games_end():
    envs = NumpyToTorch(make_multi_vec(COMBAT, 3, max_episode_steps=2))
    info = envs.reset(seed=0)[1]
    while "final_obs" not in info:
        info = envs.step(info["action_mask"].argmax(dim=2))[-1]
    assert info["final_obs"].abs().sum(dim=(1, 2)).bool().tolist() == info["_final_obs"].tolist()
    assert (info["final_info"]["rounds"][info["_final_info"]] > 0).all()


def test_only_the_seats_to_move_can_be_illegal():
    envs = make_multi_vec(COMBAT, 2, strict=True)
    info = envs.reset(seed=0)[1]
    legal, illegal = info["action_mask"].argmax(axis=2), info["action_mask"].argmin(axis=2)
    with pytest.raises(QuestGymError, match=r"is masked for \w+ in game 0, and strict=True"):
        envs.step(illegal)
    assert not envs.step(np.where(info["to_move"], legal, illegal))[4]["illegal_action"].any()


def test_mistakes_are_named():
    with pytest.raises(QuestGymError, match="is played alone, so use gym"):
        make_multi_vec("questgym/DungeonEscape-v0")
    with pytest.raises(QuestGymError, match="you play every seat"):
        make_multi_vec(ARENA, opponent="random")
    envs = make_multi_vec(ARENA, 3)
    with pytest.raises(QuestGymError, match="you play every seat"):
        envs.opponent = "random"
    with pytest.raises(ResetNeeded):
        envs.step(np.zeros((3, 2), int))
    envs.reset()
    with pytest.raises(QuestGymError, match=r"each of 3 games and 2 seats, not the shape \(3,\)"):
        envs.step(np.zeros(3, int))
    with pytest.raises(QuestGymError, match="from 0 to 90, not -3"):
        envs.step(np.full((3, 2), -3))
