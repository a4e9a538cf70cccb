import gymnasium as gym
import pytest

from helpers import CHAMPION, CLASSIC, IDS, ROOT, run_python
from questgym import QuestGymError
from questgym.agents import evaluate, load_agent
from questgym.agents.loading import runs
from questgym.agents.pretrained import pretrained_run
from questgym.train.storage.folder import read_spec

SHIPPED = ROOT / "agents" / "pretrained"
NAMES = [each.partition("/")[2] for each in IDS if "questgym/" in each and each != "questgym/CrashLoyal-v0"]


@pytest.mark.parametrize("name", NAMES)
def test_each_beats_scripted(name):
    options = {"scenario": {"extends": "gauntlet", "split": "test"}} if "Gauntlet" in name else {}
    episodes = 60 if "Crash" in name else 1500
    learned, scripted = (evaluate(agent, name, episodes, **options) for agent in ("pretrained", "scripted"))
    assert learned.mean_return > scripted.mean_return


def test_champions_wins_over_92_in_100():
    assert evaluate("pretrained", CHAMPION, 4000, seed=1).win_rate_ci[0] > 0.92


@pytest.mark.parametrize("name", NAMES)
def test_each_is_a_finished_run_of_its_own_id(name):
    spec = read_spec(SHIPPED / name)
    assert (spec.task.env_id, spec.spent(*runs.read_curve(SHIPPED / name)[-1][:2])) == (f"questgym/{name}", 1)


def test_the_arenas_plays_both_versions():
    assert evaluate("pretrained", "CrashLoyal-v0", 40).win_rate > 0.8


@pytest.mark.parametrize("name", [name for name in NAMES if "Gauntlet" in name or "Expedition" in name])
def test_those_with_a_test_split_never_saw_it(name):
    assert read_spec(SHIPPED / name).task.scenario.split == "train"


def test_they_are_small_and_play_without_torch():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*-v[01]/*")) < 10_000_000
    run_python("""
import sys
sys.modules["torch"] = None
from questgym.agents import evaluate
assert all(evaluate("pretrained", game, 5).win_rate > 0.5 for game in ("combat", "escape", "arena"))
""")


@pytest.mark.parametrize("parent", ["classic", "champion", "gauntlet"])
def test_a_changed_scenario_gets_the_network_of_the_one_that_it_is_nearest_to(parent):
    env = gym.make(CHAMPION, scenario={"extends": parent, "classes": {"crusader": {"hp": 40}}}).unwrapped
    folder = pretrained_run(env.task)
    assert gym.spec(f"questgym/{folder.name}").kwargs["scenario"] == parent


def test_it_follows_the_scenario_and_not_the_id():
    assert evaluate("pretrained", CLASSIC, 20, scenario="champion").action_counts == (
        evaluate("pretrained", CHAMPION, 20).action_counts
    )


def test_a_game_that_has_none_says_so():
    with pytest.raises(QuestGymError, match="no pretrained agent"):
        load_agent("pretrained", "tests/Standoff-v0")
