"""The table against the solver, and against the game's own environment."""

from collections import Counter
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings

from questgym import QuestGymError
from questgym.agents import solve
from questgym.envs import make_tabular
from small_scenarios import DUEL, SHORT_DUEL, SHORT_RIDE, SMALL_RIDE, small_scenarios

DRAWS = 600


@cache
def short(env_id):
    return make_tabular(env_id, scenario=SHORT_DUEL if env_id == DUEL else SHORT_RIDE, render_mode="ansi")


def best_values(table):
    shape = table.observation_space.n, table.action_space.n
    rows = [(s * shape[1] + a, *each) for s in table.P for a, row in table.P[s].items() for each in row]
    pairs, odds, targets, rewards, ends = map(np.array, zip(*rows, strict=True))
    assert np.bincount(pairs, odds, np.prod(shape)) == pytest.approx(1, abs=1e-12)
    values, before = np.zeros(shape[0]), np.inf
    while np.abs(values - before).max() > 1e-11:
        worth = np.bincount(pairs, odds * (rewards + values[targets] * ~ends))
        values, before = worth.reshape(shape).max(axis=1), values
    return values


def is_drawn_from(counts, row):
    odds = Counter()
    for chance, target, reward, ends in row:
        odds[target, round(reward, 6), ends] += chance
    spread = {key: 5 * (DRAWS * chance) ** 0.5 + 3 for key, chance in odds.items()}
    return counts.keys() <= odds.keys() and all(abs(counts[key] - DRAWS * odds[key]) < spread[key] for key in odds)


@settings(max_examples=10)
@given(small_scenarios)
def test_rows_sum_to_one_and_value_iteration_finds_the_solvers_value(case):
    limit = "max_rounds" if "max_rounds" in case[1] else "max_steps"
    env_id, scenario = case[0], case[1] | {limit: 1000}  # A table has no clock.
    table = make_tabular(env_id, scenario=scenario).unwrapped
    assert table.initial_state_distrib.sum() == pytest.approx(1)
    value = table.initial_state_distrib @ best_values(table)
    assert value == pytest.approx(solve(env_id, scenario=scenario).value, abs=1e-7)


@settings(max_examples=6)
@given(small_scenarios)
def test_rows_are_what_the_game_itself_does_for_legal_and_illegal_actions(case):
    env_id, scenario = case[0], {key: value for key, value in case[1].items() if not key.startswith("max_")}
    table, rng = make_tabular(env_id, scenario=scenario).unwrapped, np.random.default_rng(0)
    envs = gym.make_vec(env_id, DRAWS, scenario=scenario, autoreset_mode="Disabled")
    envs.reset(seed=0)
    going = ~envs.step(envs.action_masks().argmax(axis=1))[2]  # Past the first decision, which pays for more.
    for step, game in enumerate(envs.get_state()[going][:3]):
        state = table.state_of(game)
        action = int(rng.choice(np.flatnonzero(table.action_mask(state) == (step < 2))))
        envs.set_state(np.repeat(np.atleast_1d(game), DRAWS), seed=step)
        _, rewards, ends, *_ = envs.step(np.full(DRAWS, action))
        targets = [None if over else table.state_of(game) for game, over in zip(envs.get_state(), ends, strict=True)]
        counts = Counter(zip(targets, rewards.astype(float).round(6).tolist(), ends.tolist(), strict=True))
        assert is_drawn_from(
            counts, [(odds, None if over else to, reward, over) for odds, to, reward, over in table.P[state][action]]
        )


@pytest.mark.parametrize("env_id", [DUEL, SMALL_RIDE])
def test_it_passes_gymnasiums_check_and_steps_by_its_own_rows(env_id):
    table = short(env_id).unwrapped
    check_env(table)
    first = int(table.initial_state_distrib.argmax())
    action, counts = int(table.action_mask(first).argmax()), Counter()
    for _ in range(DRAWS):
        assert table.reset(options={"state": first})[0] == first
        target, reward, ends, *_ = table.step(action)
        counts[target, round(reward, 6), ends] += 1
    assert is_drawn_from(counts, table.P[first][action])


def test_a_state_is_told_in_words_and_by_its_quantities():
    table = short(DUEL).unwrapped
    first = int(table.initial_state_distrib.argmax())
    assert "Crusader" in table.describe(first)
    assert table.describe(first).endswith("This is the first decision.")
    assert table.quantities(first)["enemy_1_hp"] == 9
    assert table.describe(table.observation_space.n - 1).startswith("The game is over")


def test_an_agent_that_never_finishes_is_cut_off_at_the_scenarios_limit():
    env = make_tabular(SMALL_RIDE, scenario=SHORT_RIDE | {"max_steps": 3})
    env.reset(seed=0)
    assert [env.step(11)[1:4] for _ in range(3)] == [(-0.02, False, False)] * 2 + [(-0.02, False, True)]


@pytest.mark.parametrize("state", [-1, 10**9, 0.5, "0", None])
def test_a_state_that_there_is_not_is_refused(state):
    with pytest.raises(QuestGymError, match="a state"):
        short(DUEL).reset(options={"state": state})
