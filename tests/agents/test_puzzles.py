import copy
import json
import lzma
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from helpers import ROOT, SMALL, episode, same
from puzzle_bots import RULES, Rule
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import Agent, draw_puzzle, evaluate, make_text, review, solve
from questgym.train import load_run, train
from questgym.train.suite.tasks import SUITE

PUZZLES, DUEL = "questgym/DarkestCombatPuzzles-v0", "questgym/DarkestCombatDuel-v0"
with lzma.open(ROOT / "envs/darkest_combat/scenarios/puzzles.jsonl.xz") as file:
    FROZEN = list(map(json.loads, file))


class OneSkill(Agent):
    def __init__(self, slot):
        self.slot = slot

    def act(self, obs, mask):
        return np.full(len(obs), 4 * self.slot)


def frozen(split):
    return [each for each in FROZEN if split in each["splits"]]


def levels_of(split):
    return gym.make(PUZZLES, split=split).unwrapped.levels


@pytest.mark.parametrize(("seed", "monsters"), [(7, 1), (2**70, 1), (5_000_003, 2)])
def test_a_puzzle_is_open_short_and_worth_solving(seed, monsters):
    puzzle = draw_puzzle(seed, monsters)
    solution = solve(DUEL, scenario=puzzle)
    played = evaluate(solution.agent, DUEL, 2000, scenario=puzzle)
    assert (len(puzzle.heroes), len(puzzle.monsters)) == (1, monsters)
    assert (played.win_rate_ci[1] > 0.3, played.win_rate_ci[0] < 0.85, played.mean_length < 15.5) == (True,) * 3
    assert solution.value - solution.value_of("random") >= 0.3
    for slot in range(4):
        assert solution.value - solution.value_of(OneSkill(slot)) >= 0.1


@pytest.mark.parametrize(("split", "monsters"), [("train", 1), ("test", 1), ("test_pairs", 2)])
def test_a_seed_gives_the_puzzle_and_the_optimum_that_were_frozen(split, monsters):
    for place in (0, -1)[: 3 - monsters]:
        row, level = frozen(split)[place], levels_of(split)[place]
        assert draw_puzzle(row["seed"], monsters) == level
        assert solve(DUEL, scenario=level).value == pytest.approx(row["optimum"], abs=1e-8)


@pytest.mark.parametrize("given", [(-1,), (0.5,), ("7",), (None,), (0, 0), (0, 3)])
def test_a_bad_seed_or_number_of_monsters_is_refused(given):
    with pytest.raises(QuestGymError, match=r"seed|monsters"):
        draw_puzzle(*given)


def figures_of(row):
    """Without the classes' names, which decide nothing."""
    classes = row["scenario"]["classes"]
    line = [*row["scenario"]["heroes"], *row["scenario"]["monsters"]]
    return json.dumps([classes[key] | {"name": ""} for key in line])


def test_the_splits_have_their_sizes_and_share_no_puzzle():
    sizes = {"train": 2048, "tuning": 1848, "validation": 200, "test": 200, "test_pairs": 50, "all": 2248}
    assert {split: len(frozen(split)) for split in sizes} == sizes
    assert frozen("tuning") + frozen("validation") == frozen("train")
    assert len(set(map(figures_of, FROZEN))) == len(FROZEN)


def test_what_is_not_observed_does_not_vary():
    monsters = (row["scenario"]["classes"][key] for row in FROZEN for key in row["scenario"]["monsters"])
    assert len({json.dumps(each["skills"]) for each in monsters}) == 1


def numbers_in(table, path=()):
    for key, value in table.items() if isinstance(table, dict) else enumerate(table):
        if isinstance(value, dict | list) and not str(key).endswith("ranks"):
            yield from numbers_in(value, (*path, key))
        elif type(value) in (int, float) and key != "slot":
            yield table, key, (*path, key)


@pytest.mark.parametrize("place", [0, 1, 2, -1])
def test_every_other_figure_shows_in_the_first_observation_and_in_the_instructions(place):
    def sight():
        return gym.make(DUEL, scenario=table).reset(seed=0)[0].tobytes(), make_text(DUEL, scenario=table).instructions

    table = copy.deepcopy(FROZEN[place]["scenario"])
    before = sight()
    for holder, key, path in numbers_in(table["classes"]):
        if "claw" not in path:
            holder[key] += 1
            assert [ours != theirs for ours, theirs in zip(sight(), before, strict=True)] == [True, True], path
            holder[key] -= 1


def test_by_default_nothing_plays_a_test_level():
    assert gym.make(PUZZLES).unwrapped.levels == levels_of("train")
    assert gym.make(DUEL, scenario=" Puzzles").unwrapped.levels == levels_of("train")


def test_an_episode_is_that_of_its_level_alone():
    played = episode(env := gym.make(PUZZLES, split="test"), 5)
    [level] = {step[-1].pop("level") for step in played}
    assert same(played, episode(gym.make(DUEL, scenario=env.unwrapped.levels[level]), 5))


def test_the_solution_is_the_mean_over_the_levels_and_optimal_reaches_it():
    assert solve(PUZZLES, split="test").value == pytest.approx(np.mean([row["optimum"] for row in frozen("test")]))
    few = solve(PUZZLES, levels=levels_of("test")[:3])
    expected = np.mean([row["optimum"] for row in frozen("test")[:3]])
    assert (few.value, few.value_of("optimal")) == pytest.approx((expected, expected), abs=1e-7)
    alone = [solve(DUEL, scenario=level).value_of("scripted") for level in levels_of("test")[:3]]
    assert few.value_of("scripted") == pytest.approx(np.mean(alone))


def test_a_review_and_a_replays_review_are_exact(command):
    story = review("random", PUZZLES, 3, split="test")
    level = evaluate("random", PUZZLES, seeds=[3], split="test").levels[0]
    assert (story.exact, story.expected) == (True, pytest.approx(frozen("test")[level]["optimum"], abs=1e-7))
    assert (
        command("watch", PUZZLES, "random", "--split", "test", "--seed", 3, "--text", "--save-replay", "a.json")[0] == 0
    )
    assert review("a.json").decisions[0].values == story.decisions[0].values


def test_a_run_and_a_pickle_only_name_the_levels(tmp_path):
    train(PUZZLES, steps=256, settings=SMALL, out=tmp_path, split="tuning", progress=False)
    assert (tmp_path / "settings.json").stat().st_size < 20_000
    assert load_run(tmp_path).task.label == "puzzles, split=tuning"
    assert train(PUZZLES, steps=512, out=tmp_path, resume=True, progress=False).task.split == "tuning"
    assert evaluate(tmp_path, PUZZLES, 2, split="test").warnings == ()
    assert len(pickle.dumps(gym.make(PUZZLES))) < 20_000


@pytest.mark.parametrize("is_copied", [False, True])
def test_a_network_that_has_seen_a_test_level_is_marked(is_copied):
    seen = {"levels": [levels_of("train")[0], levels_of("test")[9]]} if is_copied else {"split": "test"}
    run = train(PUZZLES, steps=256, settings=SMALL, progress=False, **seen)
    with pytest.warns(QuestGymWarning, match="no held-out score"):
        evaluate(run.agent, PUZZLES, 2, split="test")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"split": "tests"}, "did you mean 'test'"),
        ({"scenario": {"extends": "puzzles"}}, "a set of levels"),
        ({"levels": ["puzzles"]}, "a set of levels"),
        ({"scenario": "puzles"}, "did you mean 'puzzles'"),
    ],
)
def test_a_set_is_no_one_scenario(keywords, message):
    with pytest.raises(QuestGymError, match=message):
        gym.make(PUZZLES, **keywords)


@pytest.mark.parametrize(
    "words",
    [
        ["evaluate", "random", "pretrained", "--episodes", 4, "--report", "a.html", "--json", "a.json"],
        ["tournament", "random", "scripted", "--episodes", 4],
        ["watch", "optimal", "--text"],
        ["review", "planner:10"],
        ["train", "--steps", 9, "--ppo", "games=4", "--ppo", "validation_episodes=2"],
    ],
    ids=lambda words: words[0],
)
def test_the_commands_take_it(command, words):
    status, out, _ = command(words[0], PUZZLES, *words[1:], "--split", "validation")
    assert (status, "puzzles, split=validation" in out) == (0, True)


def test_a_person_plays_and_prints_the_puzzle_of_a_seed(command):
    level = levels_of("test")[evaluate("random", PUZZLES, seeds=[4], split="test").levels[0]]
    status, out, _ = command("play", PUZZLES, "--split", "test", "--seed", 4, "--text", typed="1\n" * 200)
    assert (status, level.classes[level.heroes[0]].slots[0].name in out) == (0, True)
    Path("one.toml").write_text(command("scenario", PUZZLES, "--split", "test", "--seed", 4)[1])
    assert gym.make(DUEL, scenario="one.toml").unwrapped.scenario == level
    assert "a set of levels" in command("watch", PUZZLES, "--set", "max_rounds=9")[2]


def test_no_trivial_bot_gets_over_60_in_100_of_the_way_to_the_optimum():
    random, _, optimum = SUITE["puzzles"].anchors
    for agent in ["scripted", *map(Rule, RULES.values())]:
        assert evaluate(agent, PUZZLES, 1000, split="test").mean_return < random + 0.6 * (optimum - random)
