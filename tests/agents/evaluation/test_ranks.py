"""The sentence that results lead with, and agents from elsewhere as the runs of one algorithm."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import CHAMPION, TESTS
from questgym import QuestGymError
from questgym.agents import compare, evaluate

DUEL, WEIGHTS = "questgym/DarkestCombatDuel-v0", TESTS / "samples" / "run-3-memory" / "best.safetensors"


def test_a_comparison_leads_with_the_best_and_its_lead_and_ranks_its_rows():
    table = compare(["random", "pretrained", "scripted"], CHAMPION)
    lead = table.results["pretrained"].mean_return - table.results["scripted"].mean_return
    first, *lines = str(table).splitlines()
    assert first.startswith(f"pretrained is best: its mean return is {lead:.3f} +/- ")
    assert first.endswith("above that of scripted, and the episodes tell them apart.")
    assert [line.split()[:2] for line in lines[5:8]] == [["1", "pretrained"], ["2", "scripted"], ["3", "random"]]
    assert list(table.results) == ["random", "pretrained", "scripted"]
    assert "(~)" not in str(table)


def test_a_lead_within_noise_is_not_called_one():
    text = str(compare(["scripted", "pretrained"], DUEL, 10))
    assert "the episodes cannot tell it from the runner-up" in text.splitlines()[0]
    assert ("2 (~)" in text, "(~) Within noise." in text) == (True, True)


def test_with_two_scenarios_the_answer_is_the_greatest_change(command):
    Path("weak.toml").write_text('extends = "duel"\nclasses.crusader.hp = 5')
    out = command("evaluate", DUEL, "scripted", "--scenario", "duel", "--scenario", "weak.toml")[1]
    assert out.startswith("The greatest change from duel is on weak.toml: -")


def test_a_list_of_agents_is_the_runs_of_one_algorithm():
    agents = ["random", "scripted", "pretrained", lambda obs, mask: mask.argmax(), "random"]
    alone, whole = sorted(evaluate(each, DUEL, 50).mean_return for each in agents), evaluate(agents, DUEL, 50)
    assert whole.iqm_return == pytest.approx(sum(alone[1:-1]) / 3)
    assert [run.agent for run in whole.runs] == ["random", "scripted", "pretrained", "<lambda>", "random #5"]
    table = compare({"mine": agents, "optimal": "optimal"}, DUEL, 50)
    assert table.results["mine"].iqm_return_ci == whole.iqm_return_ci
    lead = table.results["optimal"].mean_return - whole.iqm_return
    assert f"its mean return is {lead:.3f} +/-" in str(table)
    with pytest.raises(QuestGymError, match="one or more"):
        evaluate([], DUEL)


def test_so_is_a_folder_of_them_without_their_helpers(command):
    Path("mine").mkdir()
    for name in ("seed-10.safetensors", "seed-2.safetensors", "_old.safetensors", "nets.py", "notes.txt"):
        shutil.copy(WEIGHTS, Path("mine", name))
    assert command("evaluate", CHAMPION, "mine", "--episodes", 3, "--json", "a.json", "--report", "a.html")[0] == 0
    [result] = json.loads(Path("a.json").read_text())["results"]
    assert [run["agent"] for run in result["runs"]] == ["seed-2.safetensors", "seed-10.safetensors"]
