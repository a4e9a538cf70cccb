"""What every registered id promises as a Gymnasium environment."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from extremes import ENDLESS, EXTREMES
from helpers import IDS, episode, every_game, every_id, every_two_player_id, legal_actions, play, same
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.envs.core.registry import REGISTRY


def find_masked_action(env):
    """Play until some action is illegal, and give it."""
    env.reset(seed=0)
    while env.unwrapped.action_masks().all():
        env.step(env.action_space.n - 1)
    return int(env.unwrapped.action_masks().argmin())


@every_id
def test_gymnasium_checker_passes(env_id):
    check_env(gym.make(env_id).unwrapped)


@every_id
def test_results_are_fresh_objects(env_id):
    env, rng = gym.make(env_id), np.random.default_rng(0)
    kept = [env.reset(seed=0)]
    copies = [copy.deepcopy(kept[0])]
    for _ in range(5):
        kept.append(env.step(legal_actions(kept[-1][-1]["action_mask"], rng)))
        copies.append(copy.deepcopy(kept[-1]))
    env.reset()
    assert same(kept, copies)


@every_id
def test_scribbling_on_results_does_not_reach_the_game(env_id):
    env = gym.make(env_id)
    expected = episode(env, 3)[1:]
    observation, info = env.reset(seed=3)
    observation[:] = info["action_mask"][:] = env.unwrapped.action_masks()[:] = 0
    assert same(play(env), expected)


@every_id
def test_any_seed_works_and_gives_its_own_game(env_id):
    env = gym.make(env_id)
    seeds = [0, 1, 2**31, 2**32, 2**32 + 1, 2**63 - 1, 2**63, 2**64, 2**64 + 1, 10**40]
    games = [episode(env, seed, steps=200) for seed in seeds]
    assert len({pickle.dumps([step[0] for step in game]) for game in games}) == len(seeds)
    assert all(same(episode(env, seed, steps=200), game) for seed, game in zip(seeds, games, strict=True))
    assert same(episode(env, np.int64(1), steps=200), games[1])


@every_id
def test_reset_without_a_seed_goes_on_to_a_new_episode_that_the_first_seed_fixes(env_id):
    env = gym.make(env_id)
    first, second, third = episode(env, 5), episode(env, None), episode(env, None)
    assert not same(first, second)
    assert not same(second, third)
    env.reset(seed=5)
    assert same(episode(env, None), second)
    assert not same(episode(gym.make(env_id), None), episode(gym.make(env_id), None))


@every_id
def test_reset_in_mid_episode_leaves_nothing_behind(env_id):
    used, new = gym.make(env_id).unwrapped, gym.make(env_id).unwrapped
    used.step(find_masked_action(used))
    play(used, steps=3)
    assert same(used.reset(seed=9), new.reset(seed=9))
    assert used.get_state() == new.get_state()


@every_id
def test_step_before_reset_or_after_the_end_is_a_clear_error(env_id):
    env = gym.make(env_id).unwrapped
    with pytest.raises(ResetNeeded, match="before step"):
        env.step(0)
    episode(env, 0)
    with pytest.raises(ResetNeeded, match="episode is over"):
        env.step(0)


@every_game
@pytest.mark.parametrize("render_mode", [None, "ansi", "rgb_array"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_in_mid_episode_goes_on_as_the_original(env_id, clone, render_mode):
    env = gym.make(env_id, render_mode=render_mode)
    episode(env, 4, steps=3)
    env.render()
    twin = clone(env)
    assert same([*play(twin), twin.render(), *episode(twin, None)], [*play(env), env.render(), *episode(env, None)])


@every_id
def test_set_state_goes_on_as_the_original_also_in_another_environment(env_id):
    env, other = gym.make(env_id).unwrapped, gym.make(env_id).unwrapped
    observation, *_, info = episode(env, 4, steps=3)[-1]
    state = env.get_state()
    expected = play(env)
    for target, saved in ((env, state), (other, pickle.loads(pickle.dumps(state)))):
        assert same(target.set_state(saved), (observation, info))
        assert same(play(target), expected)


@every_id
def test_a_seed_in_set_state_changes_the_future_and_nothing_that_is_seen(env_id):
    env = gym.make(env_id).unwrapped
    for steps in (0, 1, min(9, len(episode(env, 2)) // 3)):
        observation, *_, info = episode(env, 2, steps=steps)[-1]
        state, futures = env.get_state(), set()
        for seed in range(8):
            assert same(env.set_state(state, seed=seed), (observation, info))
            futures.add(pickle.dumps([step[0] for step in play(env, steps=200)]))
        assert len(futures) > 4


@every_id
def test_set_state_refuses_what_is_not_this_scenarios_state(env_id):
    def played(each):  # The arena's versions share their states.
        return REGISTRY[each].game.name, REGISTRY[each].scenario

    env = gym.make(env_id).unwrapped
    others = [gym.make(other).unwrapped for other in IDS if played(other) != played(env_id)]
    for other in others:
        other.reset(seed=0)
    for state in [None, "text", np.zeros(4), *(other.get_state() for other in others)]:
        with pytest.raises(QuestGymError, match="set_state"):
            env.set_state(state)


@every_id
def test_a_step_limit_truncates(env_id):
    steps = episode(gym.make(env_id, max_episode_steps=2), 0)[1:]
    assert [step[2:4] for step in steps] == [(False, False), (False, True)]


@pytest.mark.parametrize("env_id", [each for each in IDS if REGISTRY[each].game.name in ENDLESS])
@pytest.mark.parametrize("shaping", [0, 5])
def test_stalling_is_truncated_and_earns_less_than_any_win(env_id, shaping):
    steps = episode(
        gym.make(env_id, scenario=ENDLESS[REGISTRY[env_id].game.name], shaping=shaping, shaping_discount=1), 0
    )[1:]
    assert steps[-1][2:4] == (False, True)
    assert not steps[-1][-1]["is_success"]
    wins = evaluate("scripted", env_id, 200)
    assert sum(step[1] for step in steps) < wins.returns[wins.outcomes == "win"].min()


@every_id
def test_shaping_moves_reward_about_and_leaves_the_return_alone(env_id):
    moved = False
    for seed in range(5):
        plain, shaped = (
            [step[1] for step in episode(gym.make(env_id, shaping=w, shaping_discount=1), seed)[1:]] for w in (0, 2)
        )
        assert sum(shaped) == pytest.approx(sum(plain))
        moved |= plain != shaped
    assert moved


@every_id
def test_shaping_with_a_learners_discount_leaves_its_discounted_return_alone(env_id):
    for seed in range(3):
        envs = gym.make(env_id), gym.make(env_id, shaping=2, shaping_discount=0.9)
        plain, shaped = (sum(0.9**i * step[1] for i, step in enumerate(episode(env, seed)[1:])) for env in envs)
        assert shaped == pytest.approx(plain, abs=1e-4)


@every_id
def test_observations_stay_in_finite_bounds_in_extreme_scenarios(env_id):
    for scenario in [REGISTRY[env_id].scenario, *EXTREMES[REGISTRY[env_id].game.name]]:
        env = gym.make(env_id, scenario=scenario)
        assert env.observation_space == gym.make(env_id).observation_space
        assert env.observation_space.is_bounded()
        for seed in range(4):
            for observation, *_, info in episode(env, seed):
                assert observation.dtype == np.float32
                assert observation in env.observation_space
                assert info["action_mask"].dtype == np.int8
                assert info["action_mask"].any()


@every_id
@pytest.mark.parametrize("form", [int, np.int8, np.uint8, np.int32, np.uint64, np.array])
def test_an_action_may_be_any_kind_of_integer(env_id, form):
    env = gym.make(env_id)
    action = int(env.reset(seed=0)[1]["action_mask"].argmax())
    expected = env.step(action)
    env.reset(seed=0)
    assert same(env.step(form(action)), expected)


@every_id
def test_an_action_outside_the_space_raises_and_changes_nothing(env_id):
    env = gym.make(env_id).unwrapped
    env.reset(seed=0)
    before = env.get_state()
    for action in (-1, -3, env.action_space.n, 10**30, 1.0, "1", None, True, [0], [[0], 0], np.array([0, 1])):
        with pytest.raises(QuestGymError, match="an action is a whole number"):
            env.step(action)
    assert env.get_state() == before


@every_id
def test_exactly_the_masked_actions_are_flagged(env_id):
    env = gym.make(env_id).unwrapped
    for steps in range(0, 12, 3):
        *_, info = (played := episode(env, steps, steps=steps))[-1]
        if any(played[-1][2:4]):  # A puzzle may be over by then.
            continue
        state = env.get_state()
        assert same(env.action_masks(), info["action_mask"].astype(bool))
        for action, legal in enumerate(info["action_mask"]):
            env.set_state(state)
            assert env.step(action)[-1]["illegal_action"] is (not legal)


@every_id
def test_strict_refuses_a_masked_action_and_keeps_the_game(env_id):
    env = gym.make(env_id, strict=True).unwrapped
    action = find_masked_action(env)
    before = env.get_state()
    with pytest.raises(QuestGymError, match=env.action_names[action]):
        env.step(action)
    assert env.get_state() == before


@every_id
def test_an_episode_ends_whichever_single_action_is_repeated(env_id):
    actions = gym.make(env_id).action_space.n
    envs, ended = gym.make_vec(env_id, actions), np.zeros(actions, bool)
    envs.reset(seed=0)
    for _ in range(1001):
        _, _, terminated, truncated, _ = envs.step(np.arange(actions))
        ended |= terminated | truncated
    assert ended.all()


@every_id
def test_masks_survive_wrappers(env_id):
    env = gym.make(env_id, max_episode_steps=50)
    env = gym.wrappers.RecordEpisodeStatistics(gym.wrappers.FrameStackObservation(env, 2))
    for advance in (lambda: env.reset(seed=0), lambda: env.step(0)):
        info = advance()[-1]
        assert same(env.get_wrapper_attr("action_masks")(), info["action_mask"].astype(bool))
        assert info["action_mask"][env.action_space.sample(info["action_mask"])]


@every_id
def test_names_cover_the_spaces(env_id):
    env = gym.make(env_id).unwrapped
    observation, _ = env.reset(seed=0)
    assert len(set(env.action_names)) == env.action_space.n
    assert env.features(observation) == dict(zip(env.feature_names, observation, strict=True))
    assert env.features(np.stack([observation] * 3))[env.feature_names[-1]].tolist() == [observation[-1]] * 3


@every_two_player_id
def test_an_agent_as_opponent_is_asked_for_single_actions_and_is_seeded_with_the_episode(env_id):
    env = gym.make(env_id, opponent=load_agent("random", env_id))
    assert same(episode(env, 1), episode(env, 1))
    shapes = set()

    class First:
        def act(self, obs, mask):
            shapes.add((obs.shape, mask.shape))
            return mask.argmax()

    episode(gym.make(env_id, opponent=First()), 1)
    assert shapes == {(env.observation_space.shape, (env.action_space.n,))}


@every_id
@pytest.mark.parametrize(
    "options", [{"opponent": "nobody"}, {"opponent": 3}, {"shaping": -1}, {"shaping": "a"}, {"scenario": "nope"}]
)
def test_a_wrong_keyword_is_refused_when_the_environment_is_made(env_id, options):
    with pytest.raises(QuestGymError, match=next(iter(options))):
        gym.make(env_id, **options)
