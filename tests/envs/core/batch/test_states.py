"""A state says which scenario it is of, and an agent's copy whose it is."""

import copy
import gc
import pickle

import gymnasium as gym
import numpy as np
import pytest

from helpers import CHAMPION, CLASSIC, every_two_player_id
from questgym.agents import Agent, evaluate, load_agent
from questgym.envs.core.batch.dtypes import slot_dtype
from questgym.envs.core.batch.states import origin_of
from questgym.envs.core.levels import known_scenario
from questgym.envs.core.registry import find


@pytest.mark.parametrize(
    "take",
    [
        lambda x: x,
        lambda x: x[[0, 0]],
        lambda x: x[0],
        lambda x: x[0].copy(),
        copy.deepcopy,
        lambda x: np.frombuffer(x.tobytes(), slot_dtype(find(CHAMPION).game)),
        lambda x: pickle.loads(pickle.dumps(x[0])),
    ],
    ids=["whole", "rows", "a row", "a copy", "a deep copy", "bare bytes", "a pickle"],
)
def test_it_keeps_its_scenario(take):
    envs = gym.make_vec(CHAMPION, 2)
    envs.reset(seed=0)
    state = take(envs.get_state())
    first = np.atleast_1d(state)[0]
    assert (known_scenario(first["scenario"]), *origin_of(envs.task.game, first)) == (envs.scenario, None, "random")
    envs.set_state(state)


def test_the_planner_needs_no_open_game_to_learn_the_scenario():
    env = gym.make(CHAMPION, scenario={"extends": "champion", "max_rounds": 77})
    (observation, info), state = env.reset(seed=0), env.unwrapped.get_state()
    del env
    gc.collect()
    assert info["action_mask"][load_agent("planner:8", CLASSIC).act(observation, info["action_mask"], state)]


@every_two_player_id
def test_each_agent_is_told_its_seat(env_id):
    class Noting(Agent):
        needs_state = True

        def __init__(self):
            self.seats = set()

        def act(self, obs, mask, state=None):
            self.seats.add(origin_of(find(env_id).game, state[0]).seat)
            return np.argmax(mask, axis=-1)

    first, second = Noting(), Noting()
    evaluate(first, env_id, 2, opponent=second, max_episode_steps=10)
    assert (first.seats, second.seats) == ({0}, {1})
