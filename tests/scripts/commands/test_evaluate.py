import json
import re
import shlex
from pathlib import Path

import pytest

from helpers import CHAMPION, TESTS, Page
from questgym.agents import compare, evaluate


def test_paired_differences_and_each_episode_reach_the_table_the_files_and_the_page(command):
    files = "--json", "e.json", "--per-episode", "--csv", "e.csv", "--report", "e.html"
    _, out, _ = command("evaluate", CHAMPION, "random", "pretrained", "--episodes", 30, "--sample", *files)
    expected, record = (
        compare(["random", "pretrained"], CHAMPION, 30, deterministic=False),
        json.loads(Path("e.json").read_text()),
    )
    first, second = record["results"]
    difference = expected.differences["pretrained"]
    assert (first["difference"], second["difference"]["mean_return_ci"]) == (None, list(difference.mean_return_ci))
    assert second["returns"] == expected.results["pretrained"].returns.tolist()
    assert second["returns"] != evaluate("pretrained", CHAMPION, 30).returns.tolist()
    assert first["seeds"] == second["seeds"]
    assert len(Path("e.csv").read_text(encoding="utf-8").splitlines()) == 3
    for text in (out, page := Page("e.html").text):
        assert re.search(rf"difference from random(?s:.*)\{difference.mean_return:+.3f} \+/-", text)
    steps, line = re.findall(r"after (\d+) steps.*\n(questgym watch .*)", page)[-1]
    command(*shlex.split(line)[1:], "--text", "--save-replay", "r.json")
    assert len(json.loads(Path("r.json").read_text())["actions"]["heroes_0"]) == int(steps)
    assert record["command"].endswith("--sample")


def test_the_sample_of_format_1_runs_again_and_all_that_it_says_is_still_said(command):
    old = json.loads((TESTS / "samples" / "results-1.json").read_text())
    command(*shlex.split(old.pop("command"))[1:], "--per-episode", "--json", "new.json")
    new = json.loads(Path("new.json").read_text())
    for before, now in zip(old.pop("results"), new["results"], strict=True):
        assert (before.keys() <= now.keys(), before["returns"]) == (True, now["returns"])
    assert {key: new[key] for key in old} == old


def test_a_report_leaves_out_the_middle_of_a_very_long_episode(command):
    Path("idle.py").write_text("def act(obs, mask):\n    return int(mask.argmin())")
    command("evaluate", "escape", "idle.py", "--episodes", 1, "--set", "max_steps=5000", "--report", "e.html")
    page = Page("e.html").text
    assert "(4,000 steps are left out)" in page
    assert page.count("\n") < 2500


@pytest.mark.parametrize(
    "line",
    [
        "evaluate escape --episodes 1e19",
        "evaluate escape --jobs 1e9",
        "tournament escape random --episodes 1e19",
        "tournament escape random --time-limit 1e300",
        "train escape --steps 1e30",
        "train escape --seconds 1e300",
        "train escape --runs 1e9",
        "bench --sizes 1e19",
    ],
)
def test_a_count_past_its_limit_is_refused_with_that_limit(command, line):
    status, _, err = command(*line.split())
    assert (status, err.count("\n"), bool(re.search(r"to [\d,]+, not", err))) == (2, 1, True)


def test_two_scenarios_are_compared_with_one_network_and_one_planner(command):
    Path("other.toml").write_text('extends = "champion"\nheroes = ["any", "any", "any", "any"]\nmax_rounds = 9')
    scenarios = ("--scenario", "champion", "--scenario", "other.toml")
    command("evaluate", "combat", "pretrained", "planner:20", *scenarios, "--episodes", 10, "--json", "a.json")
    record = json.loads(Path("a.json").read_text())
    network, planner = record["command"].split()[3:5]
    assert (network.startswith("pretrained:"), planner) == (True, "planner:20:plain")
    assert [(each["agent"], each["mean_return"]) for each in record["results"]] == [
        (name, evaluate(spec, "combat", 10, scenario=scenario).mean_return)
        for name, spec in {"pretrained": network, "planner:20": planner}.items()
        for scenario in scenarios[1::2]
    ]
