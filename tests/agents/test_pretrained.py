import shlex
from pathlib import Path

import gymnasium as gym
import pytest

from helpers import CHAMPION, CLASSIC, IDS, ROOT, run_python
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent, runs
from questgym.agents.pretrained import pretrained_run
from questgym.scripts.main import _parser
from questgym.scripts.setting import Setting
from questgym.scripts.train import new_job
from questgym.train.run_folder import read_job

SHIPPED = ROOT / "agents" / "pretrained"
every_shipped_id = pytest.mark.parametrize("name", [each.partition("/")[2] for each in IDS if "questgym/" in each])


@every_shipped_id
def test_each_beats_scripted(name):
    options = {"scenario": {"extends": "gauntlet", "split": "test"}} if "Gauntlet" in name else {}
    episodes = 60 if "Crash" in name else 1500
    learned, scripted = (evaluate(agent, name, episodes, **options) for agent in ("pretrained", "scripted"))
    assert learned.mean_return > scripted.mean_return


@pytest.mark.parametrize("name", sorted(str(path.parent.relative_to(SHIPPED)) for path in SHIPPED.rglob(runs.SETTINGS)))
def test_its_recorded_command_still_means_its_recorded_settings(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    job = read_job(SHIPPED / name)
    options, *resumed = (_parser().parse_args(shlex.split(line)[1:]) for line in job.command.split(" && "))
    options.steps = [options, *resumed][-1].steps
    again = new_job(Setting.of(options), options)
    fields = ("env_id", "scenario", "settings", "opponent", "seed", "steps", "start")
    assert [getattr(again, field) for field in fields] == [getattr(job, field) for field in fields]
    assert job.env_id == f"questgym/{Path(name).parts[0]}"
    assert runs.read_curve(SHIPPED / name)[-1].steps >= job.steps


def test_the_gauntlets_never_saw_the_test_split():
    assert read_job(SHIPPED / "DarkestCombatGauntlet-v0").scenario.split == "train"


def test_they_are_small_and_play_without_torch():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*-v0/**/*.*")) < 10_000_000
    run_python("""
import sys
sys.modules["torch"] = None
from questgym.agents import evaluate
assert all(evaluate("pretrained", game, 5).win_rate > 0.5 for game in ("combat", "escape", "arena"))
""")


@pytest.mark.parametrize("parent", ["classic", "champion", "gauntlet"])
def test_a_changed_scenario_gets_the_network_of_the_one_that_it_is_nearest_to(parent):
    env = gym.make(CHAMPION, scenario={"extends": parent, "classes": {"crusader": {"hp": 40}}}).unwrapped
    folder = pretrained_run(env._batch.game, env.scenario)
    assert gym.spec(f"questgym/{folder.name}").kwargs["scenario"] == parent


def test_it_follows_the_scenario_and_not_the_id():
    assert evaluate("pretrained", CLASSIC, 20, scenario="champion").action_counts == (
        evaluate("pretrained", CHAMPION, 20).action_counts
    )


def test_a_game_that_has_none_says_so():
    with pytest.raises(QuestGymError, match="no pretrained agent"):
        load_agent("pretrained", "tests/Standoff-v0")
