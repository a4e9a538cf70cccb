"""Each move's regret, and the datasets of them."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from questgym import QuestGymError
from questgym.agents import load_agent, make_text, read_move, solve, text_dataset

DUEL, SMALL = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
TIGHT = {"scenario": {"extends": "duel", "max_rounds": 4}}


@pytest.mark.parametrize(("env_id", "keywords"), [(DUEL, {}), (SMALL, {}), (DUEL, TIGHT)])
def test_the_regrets_mean_sum_is_the_optimum_less_the_mean_return(env_id, keywords):
    env, rng, episodes = make_text(env_id, graded=True, retries=0, **keywords), np.random.default_rng(0), []
    for seed in range(500):
        info, steps = env.reset(seed=seed)[1], []
        while info["moves"]:
            _, reward, _, _, info = env.step("?" if rng.random() < 0.1 else rng.choice(info["moves"]))
            steps.append((reward, info["regret"]))
        episodes.append(np.sum(steps, axis=0))
    (_, regrets), totals = np.transpose(episodes), np.sum(episodes, axis=1)
    error = totals.std() / len(totals) ** 0.5
    assert (regrets.min() >= 0, regrets.mean() > 8 * error) == (True, True)
    assert totals.mean() == pytest.approx(solve(env_id, **keywords).value, abs=4 * error)


@pytest.mark.parametrize(("env_id", "keywords"), [(SMALL, {}), (DUEL, TIGHT)])
def test_optimal_takes_a_best_action_and_what_is_hidden_changes_no_value(env_id, keywords):
    solution, env = solve(env_id, **keywords), gym.make(env_id, **keywords).unwrapped
    other = gym.make(env_id, **keywords).unwrapped
    for seed in range(10):
        (obs, info), ends = env.reset(seed=seed), [False]
        while not any(ends):
            values = solution.action_values(state := env.get_state())
            assert sorted(values) == np.flatnonzero(info["action_mask"]).tolist()
            other.set_state(state, seed=seed + 99)
            assert solution.action_values(other.get_state()) == values
            action = solution.agent.act(obs, info["action_mask"], state)
            assert values[action] == pytest.approx(max(values.values()))
            obs, _, *ends, info = env.step(action)


def test_a_state_that_has_no_values_is_refused():
    solution, env = solve(DUEL), gym.make("questgym/DarkestCombat-v0").unwrapped
    env.reset(seed=0)
    for state, cause in ((env.get_state(), "another scenario"), ("state", "get_state")):
        with pytest.raises(QuestGymError, match=cause):
            solution.action_values(state)


@pytest.mark.parametrize("env_id", [DUEL, SMALL])
def test_a_datasets_rows_are_the_environments_turns_and_no_test_position_is_in_training(env_id, tmp_path):
    rows = {"train": [], "test": []}
    for seed in (0, 1):
        for split, path in text_dataset(env_id, tmp_path / str(seed), episodes=30, seed=seed).items():
            rows[split] += map(json.loads, Path(path).read_text().splitlines())
    for key in (lambda row: row["position"], lambda row: row["prompt"][1]["content"].split("\n\n", 1)[1]):
        assert not set(map(key, rows["train"])) & set(map(key, rows["test"]))
    assert 0.05 < len(rows["test"]) / len(rows["train"]) < 0.6
    assert {row["player"] for row in rows["train"]} == {"random", "scripted", "optimal"}
    by_turn = {row["prompt"][1]["content"]: row for row in rows["train"] + rows["test"]}
    env, met = make_text(env_id, graded=True, retries=0), 0
    numeric, scripted = gym.make(env_id), load_agent("scripted", env_id)
    for seed in range(20):
        if row := by_turn.get(env.reset(seed=seed)[0]):
            met += 1
            assert row["prompt"][0] == {"role": "system", "content": env.instructions}
            assert env.step(row["moves"][1])[4]["regret"] == pytest.approx(
                max(row["values"]) - row["values"][1], abs=1e-8
            )
            env.reset(seed=seed)
            assert env.step("?")[4]["regret"] == pytest.approx(max(row["values"]) - row["wasted"], abs=1e-8)
            obs, info = numeric.reset(seed=seed)
            if len(legal := np.flatnonzero(info["action_mask"])) > 1:
                assert legal[row["baseline"]] == scripted.act(obs, info["action_mask"])
            assert [read_move(each, row["moves"]) for each in ("**2**", row["moves"][0], "?")] == [1, 0, None]
    assert met
    with pytest.raises(QuestGymError, match="never overwritten"):
        text_dataset(env_id, tmp_path / "0")
