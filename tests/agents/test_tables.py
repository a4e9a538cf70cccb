"""A policy array or a Q-table over `make_tabular`'s states is an agent; and a bot that calls ours is marked."""

import json
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from questgym import QuestGymError
from questgym.agents import evaluate, review, solve
from questgym.envs import make_tabular

DUEL, SETS = "questgym/DarkestCombatDuel-v0", ["--set", "classes.crusader.hp=9", "--set", "classes.bone_soldier.hp=12"]
SHORT = {"extends": "duel", "classes": {"crusader": {"hp": 9}, "bone_soldier": {"hp": 12}}}


@pytest.fixture(scope="module")
def table():
    return make_tabular(DUEL, scenario=SHORT).unwrapped


def value_on(table, policy):
    rows = [(state, *each) for state, action in enumerate(policy) for each in table.P[state][action]]
    states, odds, targets, rewards, ends = map(np.array, zip(*rows, strict=True))
    values = np.zeros(len(policy))
    for _ in range(100):
        values = np.bincount(states, odds * (rewards + values[targets] * ~ends))
    return table.initial_state_distrib @ values


def some_q(table):
    """Its illegal actions look the best of all."""
    legal = np.array([table.action_mask(state) for state in range(table.observation_space.n)])
    return np.random.default_rng(0).random(legal.shape) + 1 - legal, legal


def test_its_grade_is_its_value_on_the_table_first_decisions_included(table):
    q, legal = some_q(table)
    policy, solution = (q * legal).argmax(axis=1), solve(DUEL, scenario=SHORT)
    value = value_on(table, policy.tolist())
    assert [solution.value_of(q), solution.value_of(policy)] == pytest.approx([value] * 2, abs=1e-6)
    result = evaluate(q, DUEL, 4000, scenario=SHORT)
    assert (result.mean_return, result.illegal_actions) == (pytest.approx(value, abs=0.05), 0)
    assert review(policy, DUEL, scenario=SHORT, exact=True).decisions


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda q: q[1:], "has the shape .* needs an action for each of its"),
        (lambda q: q * np.nan, "a value that is NaN"),
        (lambda q: q[:, 0], "an action that is not one of 0 to 20"),
        (lambda q: q.astype(str), "must hold real numbers"),
    ],
)
def test_a_table_that_does_not_fit_is_one_line(table, change, message):
    with pytest.raises(QuestGymError, match=message):
        evaluate(change(some_q(table)[0]), DUEL, 1, scenario=SHORT)


def test_a_folder_of_entries_grades_tables_and_marks_bots_that_call_ours(table, command):
    Path("entries/bea").mkdir(parents=True)
    np.save("entries/ann.npy", some_q(table)[0]), np.save("entries/bea/policy.npy", np.zeros(len(table.P), int))
    np.save("entries/pickled.npy", np.array([{}]))
    wrapper = "from questgym.agents import *\nours = {}\ndef act(obs, mask):\n    return ours.act(obs, mask)\n"
    Path("entries/cy.py").write_text(wrapper.format(f"load_agent('pretrained', {DUEL!r})"))
    Path("entries/di.py").write_text(wrapper.format(f"solve({DUEL!r}, scenario={SHORT}).agent"))
    Path("entries/ed.py").write_text("def act(obs, mask):\n    return 0\n")
    marks = {"cy": "calls a shipped network", "di": "calls the solver"}
    for name, *options in ["solve"], ["tournament", "--episodes", 4]:
        status, out, _ = command(name, DUEL, "entries", *SETS, *options, "--json", "a.json")
        results = {each["agent"]: each for each in json.loads(Path("a.json").read_text())["results"]}
        assert (status, {name: each["note"] for name, each in results.items() if each["note"]}) == (0, marks)
        assert results["bea"]["mean_return"] == results["ed"]["mean_return"]
        assert "not an array of numbers" in results["pickled"]["out"]
        assert re.search(r"cy .*calls a shipped network", out)
    assert command("watch", DUEL, "entries/ann.npy", *SETS, "--text")[0] == 0


def test_quantities_are_in_the_games_units_in_both_forms(table):
    env = gym.make(DUEL, scenario=SHORT).unwrapped
    obs, state = env.reset(seed=0)[0], table.state_of(env.get_state())
    assert env.quantities(obs)["enemy_1_hp"] == table.quantities(state)["enemy_1_hp"] == 12
    assert env.features(obs)["enemy_1_hp"] == env.features(table.observation(state))["enemy_1_hp"] < 1
    with pytest.raises(QuestGymError, match="call quantities"):
        table.features(state)
