import pytest

from helpers import CHAMPION, CLASSIC, GAUNTLET, IDS, ROOT, run_python
from questgym import QuestGymError
from questgym.agents import compare, evaluate, load_agent
from questgym.agents.loading import runs
from questgym.train.storage.folder import read_spec

SHIPPED = ROOT / "agents" / "pretrained"
NAMES = [each.partition("/")[2] for each in IDS if "questgym/" in each and each != "questgym/CrashLoyal-v0"]


@pytest.mark.parametrize("name", NAMES)
def test_each_beats_scripted(name):
    options = {"split": "test"} if "Gauntlet" in name or "Puzzles" in name else {}
    episodes = 60 if "Crash" in name else 1500
    learned, scripted = (evaluate(agent, name, episodes, **options) for agent in ("pretrained", "scripted"))
    assert learned.mean_return > scripted.mean_return


def test_champions_wins_over_92_in_100():
    assert evaluate("pretrained", CHAMPION, 20_000, seed=1).win_rate_ci[0] > 0.92


@pytest.mark.parametrize("name", NAMES)
def test_each_is_a_finished_run_of_its_own_id(name):
    spec = read_spec(SHIPPED / name)
    assert (spec.task.env_id, spec.spent(*runs.read_curve(SHIPPED / name)[-1][:2])) == (f"questgym/{name}", 1)


def test_the_arenas_plays_both_versions():
    assert evaluate("pretrained", "CrashLoyal-v0", 40).win_rate > 0.8


@pytest.mark.parametrize(
    "name", [name for name in NAMES if name.endswith(("Gauntlet-v0", "Puzzles-v0", "Expedition-v0", "Forgetful-v0"))]
)
def test_those_with_a_test_split_never_saw_it(name):
    assert read_spec(SHIPPED / name).task.split == "train"


def test_they_are_small_and_play_without_torch():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*-v[01]/*")) < 10_000_000
    run_python("""
import sys
sys.modules["torch"] = None
from questgym.agents import evaluate
assert all(evaluate("pretrained", game, 5).win_rate > 0.5 for game in ("combat", "escape", "arena"))
""")


@pytest.mark.parametrize(
    "changes",
    [
        {"classes": {"bone_defender": {"damage": [16, 32]}, "bone_soldier": {"damage": [3, 8]}}},
        {"heroes": ["crusader", "highwayman", "plague_doctor", "vestal"]},
        {"heroes": ["crusader", "crusader", "highwayman", "vestal"]},
        {"extends": "classic", "classes": {"crusader": {"hp": 5}}},
    ],
)
def test_on_an_edited_scenario_it_plays_as_well_as_the_best_shipped_network_and_says_which(changes):
    scenario = {"extends": "champion"} | changes
    chosen = evaluate("pretrained", CHAMPION, scenario=scenario)
    each = [evaluate(folder, CHAMPION, scenario=scenario) for folder in SHIPPED.glob("DarkestCombat*")]
    assert chosen.mean_return_ci[1] > max(result.mean_return for result in each)
    [played] = (result for result in each if result.action_counts == chosen.action_counts)
    assert chosen.notes == (played.notes[0].replace(played.agent, "pretrained"),)


def test_a_result_says_when_a_network_plays_another_task_than_it_trained_on():
    network = SHIPPED / "DarkestCombatChampion-v0"
    assert evaluate(network, CHAMPION, 2).notes == evaluate("pretrained", GAUNTLET, 2, split="test").notes == ()
    for env_id, options in ((GAUNTLET, {}), (CHAMPION, {"opponent": "scripted"})):
        said = "was trained on Darkest Combat v0 (champion) against random"
        assert said in repr(evaluate(network, env_id, 2, **options))
        assert said in str(compare([network], env_id, 2, **options))


def test_it_follows_the_scenario_and_not_the_id():
    assert evaluate("pretrained", CLASSIC, 20, scenario="champion").action_counts == (
        evaluate("pretrained", CHAMPION, 20).action_counts
    )


def test_a_game_that_has_none_says_so():
    with pytest.raises(QuestGymError, match="no pretrained agent"):
        load_agent("pretrained", "tests/Standoff-v0")
