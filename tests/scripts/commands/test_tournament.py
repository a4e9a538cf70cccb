import csv
import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from helpers import CHAMPION, Page
from questgym.agents import evaluate

STANDOFF = "standoff:tests/Standoff-v0"
FIRST = "def act(obs, mask):\n    print('chatter')\n    return int(mask.argmax())\n"
DIGGER = "import random\ndef act(obs, mask):\n    return random.choice([door for door in (1, 2, 3) if mask[door]])\n"
CLASS = """
import time
from questgym.agents import Agent
class Bot(Agent):
    def act(self, obs, mask, state=None):
        time.sleep({})
        return mask.argmax(axis=-1)
"""
BROKEN = {
    "syntax": ("def act(:", "SyntaxError"),
    "raises": ("def act(obs, mask):\n    return 1 // 0", "raises.py, line 2: ZeroDivisionError"),
    "exits": ("import sys\ndef act(obs, mask):\n    sys.exit(0)", "exits.py, line 3: SystemExit"),
    "dies": ("import os\ndef act(obs, mask):\n    os._exit(7)", "ended its process, with status 7"),
    "hangs": ("def act(obs, mask):\n    while True:\n        pass", "more than 0.5 s for a move"),
    "slow_class": (CLASS.format(0.55), "more than 0.5 s for a move"),
    "asks": ("input()", "EOFError"),
    "nonsense": ("def act(obs, mask):\n    return 'up'", "returned 'up'"),
}


def write_bots(**bots):
    Path("bots").mkdir(exist_ok=True)
    for name, code in bots.items():
        Path("bots", f"{name}.py").write_text(code)


def standings(command, *arguments):
    status, out, err = command("tournament", *arguments, "--json", "t.json")
    assert (status, err) == (0, "")
    return out, {each["agent"]: each for each in json.loads(Path("t.json").read_text())["results"]}


def test_agents_are_ranked_by_return_on_the_same_seeds_and_illegal_actions_are_counted(command):
    write_bots(passes="def act(obs, mask):\n    return 20", _helper="x = 1")
    out, results = standings(command, CHAMPION, "random", "bots", "scripted", "--episodes", 30, "--seed", 2)
    assert list(results) == ["scripted", "random", "passes"]
    assert results["scripted"]["mean_return"] == evaluate("scripted", CHAMPION, 30, 2).mean_return
    assert results["passes"]["illegal_actions"] == round(30 * results["passes"]["mean_length"])
    assert re.search(rf"\d +passes .* {results['passes']['illegal_actions']:,}", out)


def test_a_broken_bot_is_out_and_last_with_its_reason_and_the_rest_go_on(command):
    write_bots(first=FIRST, a_class=CLASS.format(0), **{name: code for name, (code, _) in BROKEN.items()})
    Path("bots", "cut.safetensors").write_bytes(b"cut off")
    out, results = standings(command, STANDOFF, "bots", "--opponent", "random", "--episodes", 3, "--time-limit", 0.5)
    assert list(results)[:2] == ["a_class", "first"]
    assert [each["episodes"] for each in results.values()] == [3, 3] + [0] * (len(BROKEN) + 1)
    assert "damaged" in results["cut"]["out"]
    for name, (_, reason) in BROKEN.items():
        assert reason in results[name]["out"]
        assert re.search(rf"{name} .*{reason}", out)
    assert "chatter" not in out


def test_a_round_robin_plays_both_seats_drops_a_bot_that_fails_late_and_is_the_same_in_processes(command):
    # It tires after more moves than the one match of the first check has, and so falls in the round robin.
    late = "moves = []\ndef act(obs, mask):\n    moves.append(1)\n    assert len(moves) < 100\n    return 0"
    name = "<b>&$x^$"
    write_bots(late=late, **{name: DIGGER, "rests": FIRST})
    _, results = standings(command, STANDOFF, "bots", "random", "--episodes", 40, "--report", "t.html")
    assert list(results)[2:] == ["rests", "late"]
    assert "AssertionError" in results["late"]["out"]
    assert {rival: each["episodes"] for rival, each in results["rests"]["against"].items()} == {name: 40, "random": 40}
    ours, theirs = results[name]["against"]["random"], results["random"]["against"][name]
    assert ours["win_rate"] + ours["draw_rate"] + theirs["win_rate"] == pytest.approx(1)
    assert results["rests"]["rating_ci"][1] < results["random"]["rating_ci"][0]
    page = Page("t.html")
    assert "Cross-play" in page.text
    assert name in page.text
    assert page.text.count("Worst episode") == len(page.reels) == 3
    record = Path("t.json").read_text()
    standings(command, *shlex.split(json.loads(record)["command"])[2:], "--jobs", 2)
    assert Path("t.json").read_text() == record


def test_the_arenas_ladder_comes_out_in_order_and_its_report_names_episodes_that_watch_shows(command):
    _, results = standings(command, "arena", "idle", "scripted", "random", "--episodes", 10, "--report", "t.html")
    assert list(results) == ["scripted", "random", "idle"]
    assert results["scripted"]["against"]["idle"]["win_rate"] == 1
    best = re.search(r"Win after .*\n(questgym watch .*)", Page("t.html").text)[1]
    assert "South wins" in command(*shlex.split(best)[1:], "--text")[1]


def test_bots_with_one_stem_are_told_apart_and_a_lone_survivor_is_first(command):
    write_bots(random="def act(:")
    _, results = standings(command, STANDOFF, "random", "bots", "--episodes", 2, "--report", "t.html")
    assert {name: bool(each["out"]) for name, each in results.items()} == {
        "random": False,
        str(Path("bots/random.py")): True,
    }


def test_a_report_films_a_bot_in_its_sandbox(command):
    write_bots(marks=f"import os\nopen('pids', 'a').write(f'{{os.getpid()}} ')\n{FIRST}")
    standings(command, "DarkestCombatDuel-v0", "bots", "--episodes", 3, "--report", "t.html")
    assert len(Page("t.html").reels) == 1
    assert str(os.getpid()) not in Path("pids").read_text().split()


def test_an_opponent_that_fails_is_the_users_mistake(command):
    write_bots(raises=BROKEN["raises"][0])
    status, _, err = command("tournament", "combat", "random", "--opponent", "bots/raises.py", "--episodes", 1)
    assert (status, "the opponent bots/raises.py failed" in err) == (2, True)


def test_a_bot_that_mostly_plays_illegally_ranks_below_those_that_play_and_is_told_why(command):
    write_bots(zero="def act(obs, mask):\n    return 0")
    out, results = standings(command, CHAMPION, "bots", "random", "--episodes", 100)
    assert list(results) == ["random", "zero"]
    assert results["zero"]["mean_return"] > results["random"]["mean_return"]
    assert (results["random"]["note"], results["random"]["difference"]) == (None, None)
    assert re.search(rf"2 +zero .*{results['zero']['note']}", out)
    lead = results["zero"]["mean_return"] - results["random"]["mean_return"]
    assert results["zero"]["difference"]["mean_return"] == pytest.approx(lead)


FAILS_SOMETIMES = "if zlib.crc32(obs.tobytes()) % 400 == 0: raise ValueError('rare')"
RARE = {
    "function": f"import zlib\ndef act(obs, mask):\n    {FAILS_SOMETIMES}\n    return mask.argmax()",
    "a_class": "import zlib" + CLASS.replace("time.sleep({})", FAILS_SOMETIMES),
    "tires": "moves = []\ndef act(obs, mask):\n    moves.append(1)\n    assert len(moves) < 600, 'rare'\n    return 0",
}


def test_a_bot_that_is_out_gets_the_seed_and_a_command_that_show_its_failure_again(command):
    write_bots(**RARE)
    out, results = standings(command, CHAMPION, "bots", "--episodes", 60)
    for name, each in results.items():
        assert re.search(rf"{name} +{each['out_seed']} .*rare", out)
        assert each["out_command"] in out
        assert (f"watch DarkestCombatChampion-v0 bots/{name}.py --seed {each['out_seed']}" in each["out_command"]) == (
            name != "tires"
        )
        assert each["out"] in "".join(command(*shlex.split(each["out_command"])[1:])[1:])


def test_the_csv_has_a_row_for_each_agent_and_no_formula(command):
    write_bots(**{"=1+1": FIRST, "é;@SUM(A1)": "def act(obs, mask):\n    raise ValueError('a,\"b')"})
    _, results = standings(command, CHAMPION, "bots", "scripted", "--episodes", 5, "--csv", "t.csv")
    with Path("t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["agent"] for row in rows] == ["scripted", "'=1+1", "é;'@SUM(A1)"]
    assert float(rows[1]["difference_mean_return_low"]) == results["=1+1"]["difference"]["mean_return_ci"][0]
    assert (rows[2]["win_rate"], rows[2]["out"].endswith('a,"b')) == ("", True)


def test_two_bots_with_no_chance_have_played_two_matches_however_often(command):
    Path("waits.py").write_text("def act(obs, mask):\n    return 0")
    Path("spends.py").write_text("def act(obs, mask):\n    return mask.nonzero()[0][-1]")
    results = []
    for episodes in (2, 12):
        out = command("tournament", "arena", "waits.py", "spends.py", "--episodes", episodes, "--json", "a.json")[1]
        results.append(json.loads(Path("a.json").read_text())["results"][0])
    assert all(results[0][key] == pytest.approx(results[1][key]) for key in ("win_rate_ci", "rating", "rating_ci"))
    assert "repeat, and count as 2" in out


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name must be text")
@pytest.mark.parametrize("verb", ["evaluate", "tournament"])
def test_a_file_name_that_is_not_utf_8_is_shown(command, verb):
    Path(name := "caf\udce9.py").write_text("def act(obs, mask):\n    return mask.argmax()")
    files = ("--report", "a.html", "--json", "a.json", "--csv", "a.csv")
    assert command(verb, "escape", name, "random", "--episodes", 2, "--set", "max_steps=5", *files)[::2] == (0, "")
    assert "caf" in Page("a.html").text
