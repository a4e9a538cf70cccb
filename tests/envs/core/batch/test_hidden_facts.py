"""The core keeps a game's secrets, shown on the test game that has one and is simultaneous."""

import gymnasium as gym
import numpy as np
import pytest

import questgym
from helpers import CLASSIC, episode
from questgym.envs.core.batch.dtypes import UNDECIDED

STANDOFF = "tests/Standoff-v0"


def test_set_state_redraws_a_hidden_fact_only_when_given_a_seed():
    env = gym.make(STANDOFF).unwrapped
    env.reset(seed=0)
    state = env.get_state()

    def treasure(seed):
        env.set_state(state, seed)
        return env.get_state().state.treasure

    assert {treasure(seed) for seed in range(20)} == {1, 2, 3}
    assert treasure(None) == state.state.treasure


def test_an_opponent_that_needs_the_state_learns_no_secret_no_dice_and_no_waiting_action():
    handed = []

    class Spy:
        needs_state = True

        def act(self, obs, mask, state=None):
            handed.append(state)
            return np.zeros(len(obs), int)

    envs = gym.make_vec(STANDOFF, 300, opponent=Spy())
    envs.reset(seed=0)
    real = envs.get_state()
    envs.step([1] * 300)
    [copies] = handed
    assert 0.25 < np.mean(copies["state"]["treasure"] == real["state"]["treasure"]) < 0.42
    assert not np.any(copies["state"]["dice"] == real["state"]["dice"])
    assert not np.any(copies["seed"] == real["seed"])
    assert np.all(copies["actions"] == UNDECIDED)


def test_an_opponent_that_does_not_ask_for_the_state_is_not_handed_it():
    extras = []

    class Honest:
        def act(self, obs, mask, *extra):
            extras.extend(extra)
            return 0

    assert len(episode(gym.make(STANDOFF, opponent=Honest()), 0)) == 13
    assert extras == []


def test_a_taken_name_or_id_cannot_be_registered():
    for name, env_id in (("combat", "tests/Other-v0"), ("other", CLASSIC)):
        with pytest.raises(questgym.QuestGymError, match="taken"):
            questgym.register_game(name, "standoff.game:GAME", ids={env_id: "classic"})
