"""The commands, on a scenario that can be solved."""

import json
from pathlib import Path

import pytest

from helpers import Page
from small_scenarios import DUEL


def test_a_folder_of_bots_is_graded_by_regret_and_a_broken_one_is_last(command):
    Path("bots").mkdir()
    Path("bots/ada.py").write_text("def act(obs, mask):\n    print('thinking')\n    return mask.argmax()")
    Path("bots/broken.py").write_text("def act(obs, mask):\n    return 1 // 0")
    status, out, _ = command("solve", DUEL, "bots", "random", "optimal", "--json", "a.json", "--csv", "a.csv")
    written = json.loads(Path("a.json").read_text())
    regrets = {each["agent"]: each["regret"] for each in written["results"]}
    assert (status, written["states"], round(written["value"], 6)) == (0, 5240, 0.379127)
    assert list(regrets) == ["optimal", "ada", "random", "broken"]
    assert (regrets["optimal"], regrets["random"]) == pytest.approx((0, 0.779), abs=1e-6)
    assert "broken has no score: " in out
    assert "thinking" not in out
    assert len(Path("a.csv").read_text(encoding="utf-8-sig").splitlines()) == 5


def test_optimal_is_watched_ranked_and_drawn_as_a_line(command):
    assert "win" in command("watch", DUEL, "optimal", "--text", "--seed", 1)[1].lower()
    assert command("tournament", DUEL, "random", "optimal", "--episodes", 100, "--json", "a.json")[0] == 0
    assert json.loads(Path("a.json").read_text())["results"][0]["agent"] == "optimal"
    assert command("evaluate", DUEL, "pretrained", "--episodes", 20, "--report", "a.html")[0] == 0
    assert sum(b"the optimum" in plot for plot in Page("a.html").embedded("image/svg")) == 2


def test_a_bot_that_hangs_holds_up_no_other_and_a_sampled_grade_is_marked(command):
    Path("hangs.py").write_text("def act(obs, mask):\n    while True: pass")
    Path("dice.py").write_text("import random\ndef act(obs, mask):\n    return random.choice(mask.nonzero()[0])")
    out = command("solve", DUEL, "hangs.py", "dice.py", "random", "--time-limit", 0.5, "--json", "a.json")[1]
    results = {each["agent"]: each for each in json.loads(Path("a.json").read_text())["results"]}
    assert ("hangs has no score" in out, "dice (sampled)" in out) == (True, True)
    assert (results["random"]["exact"], results["dice"]["exact"]) == (True, False)
    assert (
        results["dice"]["mean_return_ci"][0] < results["random"]["mean_return"] < results["dice"]["mean_return_ci"][1]
    )
