"""By default, nothing trains on what it is tested on."""

from pathlib import Path

import gymnasium as gym
import pytest

from helpers import CHAMPION, GAUNTLET, SMALL
from questgym import QuestGymError, QuestGymWarning
from questgym.agents import evaluate, solve
from questgym.train import load_run, make_sb3_env, train

EXPEDITION, FORGETFUL = "questgym/DarkestExpedition-v0", "questgym/DarkestExpeditionForgetful-v0"
BRIEFLY = {"steps": 1, "settings": SMALL | {"validations": 1}}
FLAGS = ("--steps", 1, "--ppo", "games=4", "--ppo", "validation_episodes=2")


@pytest.mark.parametrize(
    ("env_id", "keywords", "split"),
    [
        (GAUNTLET, {}, "train"),
        (EXPEDITION, {}, "train"),
        (FORGETFUL, {}, "train"),
        (CHAMPION, {"scenario": {"extends": "gauntlet", "max_rounds": 9}}, "train"),
        (GAUNTLET, {"split": "All"}, "all"),
        (GAUNTLET, {"scenario": {"extends": "gauntlet", "split": "all"}}, "all"),
        (GAUNTLET, {"scenario": {"extends": "gauntlet", "split": "test"}}, "test"),
        (CHAMPION, {}, "all"),
    ],
)
def test_training_takes_the_train_split_unless_one_is_chosen(env_id, keywords, split):
    assert train(env_id, **BRIEFLY, **keywords).task.split == split
    assert make_sb3_env(env_id, **keywords).scenario.split == split


@pytest.mark.parametrize(("keywords", "split"), [({}, "train"), ({"split": "all"}, "all"), ({"split": "test"}, "test")])
def test_so_does_each_stage_of_a_curriculum(keywords, split):
    env = make_sb3_env(GAUNTLET, **keywords)
    for scenario, expected in (("champion", "all"), ("gauntlet", split)):
        env.set_attr("scenario", scenario)
        env.reset()
        assert env.task.split == expected


@pytest.mark.parametrize(
    ("flags", "split"),
    [
        ((), "train"),
        (("--set", "max_rounds=9"), "train"),
        (("--scenario", "mine.toml"), "train"),
        (("--split", "all"), "all"),
        (("--set", "split=all"), "all"),
    ],
)
def test_so_does_the_command(command, flags, split):
    Path("mine.toml").write_text(command("scenario", GAUNTLET)[1])
    out = command("train", GAUNTLET, *FLAGS, *flags, "--out", "run")[1]
    assert (load_run("run").task.split, "--split test" in out) == (split, split == "train")


@pytest.mark.parametrize("env_id", [GAUNTLET, EXPEDITION])
def test_all_else_keeps_every_line_up_and_takes_the_keyword(env_id):
    for make in (gym.make, gym.make_vec):
        splits = [make(env_id, **keywords).unwrapped.scenario.split for keywords in ({}, {"split": "test"})]
        assert splits == ["all", "test"]
    assert [evaluate("random", env_id, 1, **more).task.split for more in ({}, {"split": "test"})] == ["all", "test"]


@pytest.mark.parametrize("call", [gym.make, train, solve, lambda *given, **more: evaluate("random", *given, **more)])
def test_a_task_with_no_splits_refuses_one(call):
    for env_id in (CHAMPION, "questgym/DungeonEscape-v0"):
        with pytest.raises(QuestGymError, match="takes no split"):
            call(env_id, split="train")


def test_the_forgetful_id_stays_forgetful_unless_it_is_told_otherwise():
    scenarios = {"extends": "classic", "split": "train"}, {"extends": "classic", "forgetful": False}
    for make in (gym.make, gym.make_vec, make_sb3_env):
        assert [make(FORGETFUL, scenario=each).unwrapped.scenario.forgetful for each in scenarios] == [True, False]


def test_a_run_that_has_seen_the_test_split_gets_no_held_out_score(tmp_path):
    seen, fair = train(GAUNTLET, split="all", out=tmp_path, **BRIEFLY), train(GAUNTLET, **BRIEFLY)
    assert evaluate(fair.agent, GAUNTLET, 2, split="test").warnings == ()
    for agent in (seen.agent, tmp_path, train(GAUNTLET, start=seen.agent, **BRIEFLY).agent):
        with pytest.warns(QuestGymWarning, match="no held-out score"):
            assert "no held-out score" in repr(evaluate(agent, GAUNTLET, 2, split="test"))
