import re

import gymnasium as gym
import numpy as np
import pytest

from helpers import CHAMPION, CLASSIC, every_game, every_id, every_two_player_id
from playthrough import playthrough
from questgym import QuestGymError
from questgym.agents import Agent, evaluate, load_agent
from questgym.envs.core.registry import find


def episodes_of(result):
    return list(zip(result.seeds, result.returns, result.lengths, result.outcomes, strict=True))


@every_id
def test_the_figures_do_not_depend_on_batch_size_threads_or_shaping(env_id):
    expected = episodes_of(evaluate("random", env_id, 23, seed=4))
    for options in ({"batch_size": 1}, {"batch_size": 5}, {"threads": 2}, {"shaping": 3}):
        assert episodes_of(evaluate("random", env_id, 23, seed=4, **options)) == expected
    assert episodes_of(evaluate("random", env_id, 7, seed=4)) == expected[:7]


@every_two_player_id
def test_nor_do_they_against_an_agent_with_dice_of_its_own(env_id):
    results = [evaluate("random", env_id, 12, opponent=load_agent("random", env_id), batch_size=n) for n in (1, 5, 12)]
    assert episodes_of(results[0]) == episodes_of(results[1]) == episodes_of(results[2])


@every_id
def test_each_episode_is_the_one_that_the_single_environment_plays_from_its_seed(env_id):
    env, agent = gym.make(env_id), load_agent("random", env_id)
    for seed, expected_return, length, outcome in episodes_of(evaluate("random", env_id, 5)):
        agent.reset([seed])
        observation, info = env.reset(seed=int(seed))
        rewards, over = [], False
        while not over:
            observation, reward, *ending, info = env.step(agent.act(observation, info["action_mask"]))
            rewards.append(reward)
            over = any(ending)
        assert (sum(rewards), len(rewards)) == (pytest.approx(expected_return), length)
        assert info["is_success"] == (outcome == "win")


def test_illegal_actions_are_counted_and_a_step_limit_is_no_win_or_loss():
    result = evaluate(lambda obs, mask: 20, CLASSIC, 10, max_episode_steps=3)
    assert (result.illegal_actions, result.draw_rate, result.win_rate, result.mean_length) == (30, 1, 0, 3)
    assert set(result.outcomes) == {"truncated"}


def test_only_an_agent_that_needs_the_state_gets_it_and_it_can_search_from_it():
    env = gym.make(CHAMPION).unwrapped

    class Searcher(Agent):
        calls = 0

        def act(self, obs, mask, state=None):
            assert (state is not None) == self.needs_state
            if self.needs_state:
                assert np.array_equal(env.set_state(state[0])[0], obs[0])
                self.calls += 1
            return mask.argmax(axis=-1)

    blind, searcher = Searcher(), Searcher()
    searcher.needs_state = True
    assert episodes_of(evaluate(blind, CHAMPION, 3)) == episodes_of(evaluate(searcher, CHAMPION, 3))
    assert searcher.calls > 10


@pytest.mark.parametrize("options", [{"episodes": 0}, {"episodes": 1.5}, {"seed": -1}, {"batch_size": 0}])
def test_bad_arguments_are_named(options):
    with pytest.raises(QuestGymError, match=next(iter(options))):
        evaluate("random", CLASSIC, **options)


def test_a_strict_evaluation_names_the_masked_action():
    with pytest.raises(QuestGymError, match=r"action 20 \(pass\) is masked"):
        evaluate(lambda obs, mask: 20, CLASSIC, 2, strict=True)


@every_game
def test_habits_count_every_action_and_defeats_every_episode_that_was_not_won(env_id):
    scenario = {"combat": "champion", "escape": "deadly"}.get(find(env_id).game.name)
    result = evaluate("random", env_id, 40, batch_size=16, scenario=scenario)
    assert sum(result.habits.values()) == sum(result.action_counts.values())
    assert sum(result.defeats.values()) == (result.outcomes != "win").sum() > 0


def test_combats_habits_are_the_skills_that_the_narration_tells_of():
    env_id = "questgym/DarkestCombatGauntlet-v0"
    habits, told = evaluate("random", env_id, seeds=[5]).habits, playthrough(env_id, "random", 5)
    skills = {habit: count for habit, count in habits.items() if ": " in habit}
    assert sum(map(bool, skills.values())) > 4
    for habit, count in skills.items():
        assert len(re.findall("^{}( #.)? uses {}".format(*habit.split(": ")), told, re.MULTILINE)) == count
