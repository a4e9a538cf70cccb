import json
import pickle
import random
import shlex
from dataclasses import replace

import pytest

from any_scenario import any_scenario
from helpers import CHAMPION, CLASSIC, every_game
from questgym import QuestGymError
from questgym.agents import compare, evaluate, load_agent
from questgym.envs.core.registry import find
from questgym.envs.core.task import Task
from questgym.scripts.main import _parser
from questgym.scripts.options import command_line, flags_of, task_from


def test_a_task_is_the_same_however_it_was_named():
    ways = [
        Task.of(CHAMPION),
        Task.of("combat", scenario=" Champion", opponent="RANDOM", max_episode_steps=-1),
        Task.of(CLASSIC, scenario={"extends": "champion"}, shaping=0),
        pickle.loads(pickle.dumps(Task.of(CHAMPION))),
    ]
    assert [each.differences(ways[0]) for each in ways] == [[]] * 4
    assert {(each.title, *flags_of(each)) for each in ways} == {
        ("Darkest Combat v0 (champion) against random", "DarkestCombatChampion-v0")
    }


def test_each_part_can_differ():
    task = Task.of("arena")
    assert task.differences(Task.of("CrashLoyal-v0", opponent="veteran")) == ["game"]
    assert task.differences(Task.of("arena", ["seconds=9"])) == ["scenario"]
    assert task.differences(replace(task, opponent="rush", strict=True)) == ["opponent", "strict"]


def test_a_games_name_is_its_latest_version():
    assert [find(name).version for name in ("arena", "Arena-V1", "arena-v0", "CrashLoyal-v0")] == [
        "v1",
        "v1",
        "v0",
        "v0",
    ]


@every_game
def test_its_keywords_its_record_and_its_flags_each_name_it_again(env_id):
    for seed in range(8):
        task = Task.of(env_id, scenario=any_scenario(find(env_id), random.Random(seed)))
        task = replace(task, opponent="random") if task.opponent else task
        assert Task.of(task.env_id, **task.keywords) == task
        assert Task.from_record(json.loads(json.dumps(task.record))) == task
        assert task_from(_parser().parse_args(shlex.split(command_line("watch", task))[1:])) == task


def test_results_and_weights_record_it_and_every_title_names_the_version(tmp_path):
    from questgym.train import load_run, train

    keywords = {"scenario": {"extends": "duel", "max_rounds": 9}, "opponent": "scripted", "max_episode_steps": 7}
    task, run = Task.of(CLASSIC, **keywords), train(CLASSIC, steps=1, settings={"games": 4}, out=tmp_path, **keywords)
    result, table = evaluate("random", CLASSIC, 2, **keywords), compare(["random"], CLASSIC, 2, **keywords)
    weights = load_agent(tmp_path / "last.safetensors", CLASSIC).actor.network
    assert result.task == run.task == load_run(tmp_path).task == Task.from_record(weights.task) == task
    assert all("Darkest Combat v0 (duel, max_rounds=9) against scripted" in repr(each) for each in (result, table, run))


def test_a_record_cannot_name_a_file_or_a_module():
    for record in ({"env": "os:Game-v0", "scenario": {}}, {"env": CLASSIC, "scenario": {"extends": "a.toml"}}):
        with pytest.raises(QuestGymError, match=r"unknown id|given whole"):
            Task.from_record(record)
