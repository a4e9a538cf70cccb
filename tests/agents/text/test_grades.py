"""Each move's regret, and the datasets of them."""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from questgym import QuestGymError
from questgym.agents import TextAgent, evaluate, load_agent, make_text, read_move, solve, text_dataset, text_reward

DUEL, SMALL = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
PUZZLES = "questgym/DarkestCombatPuzzles-v0"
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


def test_a_model_is_graded_by_its_regrets_far_more_tightly_than_by_its_returns():
    stuns, solution = TextAgent(lambda chats: ["2"] * len(chats)), solve(DUEL)
    exact, result = solution.value_of(lambda obs, mask: 4), evaluate(stuns, DUEL, 200)
    (low, high), grade = result.mean_regret_ci, solution.grade(stuns)
    assert low < solution.value - exact < high < low + np.ptp(result.mean_return_ci) / 3
    assert grade.interval == pytest.approx((solution.value - high, solution.value - low))
    assert ("regret" in repr(result), evaluate("scripted", DUEL, 2).is_graded) == (True, False)


def test_an_episodes_regret_is_that_of_the_text_environment_on_each_level():
    agent = TextAgent(lambda chats: ["?" if "miss" in chat[1]["content"] else "1" for chat in chats], retries=0)
    result, env = evaluate(agent, PUZZLES, 5, split="test"), make_text(PUZZLES, split="test", graded=True, retries=0)
    for seed, regret in zip(result.seeds.tolist(), result.regrets, strict=True):
        (turn, info), total = env.reset(seed=seed), 0
        while info["moves"]:
            turn, *_, info = env.step("?" if "miss" in turn else "1")
            total += info["regret"]
        assert regret == pytest.approx(total)


def rows_of(files):
    return {split: list(map(json.loads, Path(path).read_text().splitlines())) for split, path in files.items()}


def test_an_unreadable_reply_earns_less_than_any_move(tmp_path):
    rows = rows_of(text_dataset(SMALL, tmp_path, episodes=5))["train"]
    columns = {key: [row[key] for row in rows] for key in rows[0]}
    unread, first, second = (np.array(text_reward([each] * len(rows), **columns)) for each in ("?", "1", "2"))
    assert any(row["wasted"] > min(row["values"]) for row in rows)
    assert (unread < np.minimum(first, second)).all()
    chats = [[{"role": "assistant", "content": each}] for each in ("Smite", "2", "?", None)]
    assert text_reward(chats, [["Smite", "Stun"]] * 4, [[0.5, 0.25]] * 4) == pytest.approx([0, -0.25, -0.35, -0.35])
    for completions in (["1", "2"], [[]]):
        with pytest.raises(QuestGymError):
            text_reward(completions, [["Smite"]], [[0.5]])
    with pytest.raises(QuestGymError, match="True or False"):
        make_text("DarkestCombatPuzzles-v0", fresh=2027)


def test_a_frozen_puzzle_keeps_to_its_own_split_however_it_is_given(tmp_path):
    train, test = (gym.make(PUZZLES, split=split).unwrapped.levels for split in ("train", "test"))
    made = rows_of(text_dataset(PUZZLES, tmp_path / "id", episodes=16, agents=["random"]))
    assert max(row["level"] for row in made["train"]) < len(train) <= min(row["level"] for row in made["test"])
    made = rows_of(text_dataset(DUEL, tmp_path / "list", episodes=6, agents=["random"], levels=[test[0], train[0]]))
    assert [{row["level"] for row in made[split]} for split in ("test", "train")] == [{0}, {1}]
    assert rows_of(text_dataset(DUEL, tmp_path / "one", episodes=2, scenario=test[1]))["train"] == []


def test_each_fresh_episode_has_its_own_puzzle_which_follows_from_its_seed(tmp_path):
    env = make_text(PUZZLES, fresh=True, graded=True)
    met = [(env.reset(seed=seed)[0], env.instructions, env.step("1")[4]["regret"]) for seed in (1, None, 1)]
    assert met[0] == met[2]
    assert met[0][1] != met[1][1]
    made = rows_of(text_dataset(PUZZLES, tmp_path, episodes=3, fresh=True))
    instructions = [{row["prompt"][0]["content"] for row in rows} for rows in made.values()]
    assert (sum(map(len, instructions)), set.intersection(*instructions)) == (3, set())
    for keywords in ({"env_id": DUEL}, {"env_id": PUZZLES, "split": "test"}):
        with pytest.raises(QuestGymError, match="fresh draws puzzles"):
            make_text(**keywords, fresh=True)
