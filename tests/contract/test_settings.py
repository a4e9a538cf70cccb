"""What is accepted takes effect, what cannot is refused or warned of, and each count has its limit."""

import json
import sys
import threading
from functools import partial

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gymnasium.envs.registration import EnvSpec

from helpers import (
    CHAMPION,
    CLASSIC,
    episode,
    every_game,
    every_id,
    every_two_player_id,
    run_python,
    same,
)
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import evaluate, load_agent
from questgym.envs.core.registry import REGISTRY
from questgym.train import make_sb3_env


def steps_of(env, count=30):
    env.seed(0)
    env.reset()
    return [env.step(env.action_masks().argmax(axis=1)) for _ in range(count)]


@every_id
@pytest.mark.parametrize(("name", "value"), [("shaping", 10.0), ("max_episode_steps", 7), ("opponent", "random")])
def test_set_attr_does_what_the_keyword_does(env_id, name, value):
    env = make_sb3_env(env_id, 3, shaping_discount=0.9)
    if name == "opponent" and len(REGISTRY[env_id].game.seats) == 1:
        with pytest.raises(QuestGymError, match="played alone"):
            env.set_attr(name, value)
        return
    env.set_attr(name, value)
    assert env.get_attr(name) == [value] * 3
    assert same(steps_of(env), steps_of(make_sb3_env(env_id, 3, shaping_discount=0.9, **{name: value})))


def test_settings_take_effect_in_mid_episode():
    env, unchanged = make_sb3_env(CHAMPION, 4), make_sb3_env(CHAMPION, 4)
    assert same(steps_of(env, 3), steps_of(unchanged, 3))
    env.set_attr("shaping_discount", 0.9)
    env.set_attr("shaping", 10.0)
    first, second = (each.step(each.action_masks().argmax(axis=1)) for each in (env, unchanged))
    assert (same(first[0], second[0]), same(first[1], second[1])) == (True, False)
    env.set_attr("max_episode_steps", 2)
    assert env.step(env.action_masks().argmax(axis=1))[2].all()
    env.set_attr("strict", True)
    with pytest.raises(QuestGymError, match="in game 0"):
        env.step(env.action_masks().argmin(axis=1))


def test_a_new_scenario_truncates_every_game_and_goes_on_in_it():
    env = make_sb3_env(CLASSIC, 4)
    steps_of(env, 2)
    env.set_attr("scenario", "champion")
    observations, _, done, infos = env.step(env.action_masks().argmax(axis=1))
    assert done.all()
    assert all(info["TimeLimit.truncated"] and "terminal_observation" in info for info in infos)
    assert (
        env.features(observations)["enemy_1_max_hp"][0] == env.features(gym.make(CHAMPION).reset()[0])["enemy_1_max_hp"]
    )
    assert same(steps_of(env), steps_of(make_sb3_env(CHAMPION, 4)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("hp", 10), "attribute 'hp'"),
        (("shaping", 1.0, [0]), "no indices"),
        (("shaping", -1), "shaping must be"),
        (("shaping", 1), "needs shaping_discount"),
        (("scenario", "nowhere"), "nowhere"),
        (("opponent", "nobody"), "nobody"),
    ],
)
def test_what_cannot_take_effect_is_refused_and_changes_nothing(arguments, cause):
    env = make_sb3_env(CLASSIC, 2)
    with pytest.raises(QuestGymError, match=cause):
        env.set_attr(*arguments)
    assert same(steps_of(env), steps_of(make_sb3_env(CLASSIC, 2)))


@every_two_player_id
def test_any_agents_name_is_an_opponent(env_id):
    name = "pretrained" if env_id.startswith("questgym/") else "planner:4"
    named, loaded = gym.make(env_id, opponent=name), gym.make(env_id, opponent=load_agent(name, env_id))
    assert same(episode(named, 1, 30), episode(loaded, 1, 30))
    assert gym.make_vec(env_id, 2, opponent=name).reset(seed=0)[0].shape[0] == 2


def test_a_named_opponent_needs_no_import_but_the_packages():
    run_python(f"import gymnasium, questgym; gymnasium.make({CLASSIC!r}, opponent='pretrained').reset()")


@every_id
def test_options_that_mean_nothing_are_warned_of(env_id):
    envs = [gym.make(env_id), gym.make_vec(env_id, 2)]
    for env in envs + [pettingzoo.make(api, env_id) for api in REGISTRY[env_id].pettingzoo_apis]:
        env.reset(options={})
        with pytest.warns(QuestGymWarning, match="hp"):
            env.reset(options={"hp": 10})
    (env := make_sb3_env(env_id)).set_options({"hp": 10})
    with pytest.warns(QuestGymWarning, match="hp"):
        env.reset()


@every_game
@pytest.mark.parametrize("size", [(84, 84), (300, 480)])
def test_frames_come_in_the_size_asked_for(env_id, size):
    options = {"render_mode": "rgb_array", "frame_size": size}
    envs = [gym.make(env_id, **options), gym.make_vec(env_id, 1, **options), make_sb3_env(env_id, **options)]
    for env in envs + [pettingzoo.make(api, env_id, **options) for api in REGISTRY[env_id].pettingzoo_apis]:
        env.reset()
        frame = np.squeeze(env.render())
        assert (frame.shape, frame.dtype, frame.std() > 5) == ((*size, 3), np.uint8, True)


def test_a_spec_with_a_path_goes_through_json_and_outlives_the_file(tmp_path):
    (path := tmp_path / "mine.toml").write_text("extends = 'classic'\n[classes.crusader]\nhp = 40")
    env = gym.make(CLASSIC, scenario=path)
    text = env.spec.to_json()
    path.unlink()
    assert json.loads(text)["kwargs"]["scenario"]["classes"]["crusader"]["hp"] == 40
    assert same(episode(gym.make(EnvSpec.from_json(text)), 0), episode(env, 0))


@every_game
@pytest.mark.parametrize("make", [gym.make_vec, make_sb3_env])
def test_threads_that_share_a_batch_take_turns(env_id, make):
    shared, alone = make(env_id, 256), make(env_id, 256)

    def run(env, steps):
        return [env.step(np.zeros(256, int)) for _ in range(steps)][-1][0]

    for env in (shared, alone):
        env.reset(seed=0) if make is gym.make_vec else (env.seed(0), env.reset())
    threads = [threading.Thread(target=run, args=(shared, 40)) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert same(run(shared, 1), run(alone, 121))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: gym.make_vec(CLASSIC, 10**12),
        lambda: gym.make_vec(CLASSIC, 2, max_episode_steps=2**70),
        lambda: gym.make_vec(CLASSIC, 2, threads=10**6),
        lambda: gym.make(CLASSIC, render_mode="rgb_array", frame_size=(10**6, 1)),
        lambda: pettingzoo.make("aec", CLASSIC, max_cycles=2**70),
        lambda: make_sb3_env(CLASSIC, 10**5000),
        lambda: evaluate("random", CLASSIC, 10**19),
        lambda: evaluate("random", CLASSIC, seeds=range(10**19)),
        lambda: evaluate("random", CLASSIC, batch_size=10**19),
    ],
)
def test_a_count_past_its_limit_is_refused_with_that_limit(attempt):
    with pytest.raises(QuestGymError, match=r"to [\d,]+"):
        attempt()


def test_the_largest_integer_still_means_no_limit():
    assert same(*(evaluate("random", CLASSIC, 3, max_episode_steps=each).returns for each in (sys.maxsize, None)))


@pytest.mark.parametrize("make", [gym.make, gym.make_vec, make_sb3_env, partial(pettingzoo.make, "aec")])
def test_shaping_needs_the_learners_discount(make):
    with pytest.raises(QuestGymError, match="needs shaping_discount"):
        make(CLASSIC, shaping=10)
