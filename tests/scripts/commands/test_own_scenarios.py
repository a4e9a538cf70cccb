import json
import random
from pathlib import Path

import gymnasium as gym
import pytest
import tomlkit

from any_scenario import any_scenario
from helpers import CHAMPION, ROOT, every_game, every_id
from questgym.agents import evaluate
from questgym.envs.core.registry import REGISTRY
from questgym.envs.core.scenario.content import as_table
from questgym.envs.core.scenario.loading import load_scenario


@every_id
def test_a_printed_scenario_reads_back_the_same(command, env_id):
    Path("mine.toml").write_text(command("scenario", env_id)[1], encoding="utf-8")
    (env := gym.make(env_id).unwrapped).reset(seed=0)
    assert load_scenario(REGISTRY[env_id].game, "mine.toml") == env.scenario


@every_game
def test_so_does_any_scenario(command, env_id):
    for seed in range(5):
        scenario = any_scenario(REGISTRY[env_id], random.Random(seed))
        Path("in.toml").write_text(tomlkit.dumps(as_table(scenario)))
        Path("out.toml").write_text(command("scenario", env_id, "--scenario", "in.toml")[1])
        assert load_scenario(REGISTRY[env_id].game, "out.toml") == scenario


def test_names_may_be_in_any_script(command):
    knight, blow = "\u0411\u043e\u0433\u0430\u0442\u044b\u0440\u044c", "\u5251"
    text = (ROOT / "examples/scenarios/combat.toml").read_text().replace("classes.frost_witch", f'classes."{knight}"')
    Path("in.toml").write_text(text.replace("frost_witch", knight.upper()).replace("hailstorm", f'"{blow}"'), "utf-16")
    Path("out.toml").write_text(command("scenario", "combat", "--scenario", "in.toml")[1], encoding="utf-8")
    assert (
        f"{knight} uses {blow}"
        in command("watch", "combat", "random", "--scenario", "out.toml", "--text", "--seed", 0)[1]
    )


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/scenarios/*.toml")), ids=lambda path: path.name)
def test_scripted_plays_each_example_better_than_random(command, path):
    command("evaluate", path.stem, "random", "scripted", "--scenario", path, "--episodes", 200, "--json", "a.json")
    by_chance, scripted = json.loads(Path("a.json").read_text())["results"]
    assert scripted["win_rate_ci"][0] > by_chance["win_rate_ci"][1]


def test_two_scenarios_are_compared_on_the_same_seeds_with_an_interval(command):
    Path("tough.toml").write_text('extends = "champion"\nclasses.crusader.hp = 60')
    Path("same.toml").write_text('extends = "champion"')
    scenarios = ("--scenario", "champion", "--scenario", "tough.toml", "--scenario", "same.toml")
    status, out, _ = command("evaluate", "combat", "random", *scenarios, "--episodes", 2000, "--json", "a.json")
    tough, same = json.loads(Path("a.json").read_text())["differences"]
    rates = [evaluate("random", CHAMPION, 2000, scenario=each).win_rate for each in ("champion", "tough.toml")]
    assert 0 < tough["win_rate_ci"][0] < tough["win_rate"] == pytest.approx(rates[1] - rates[0])
    assert (same["win_rate"], same["mean_return"], same["win_rate_ci"][1] < 0.002) == (0, 0, True)
    assert (status, f"{100 * tough['win_rate']:+.1f} +/- " in out) == (0, True)


def test_the_report_shows_the_difference_too(command):
    scenarios = ("--scenario", "classic", "--scenario", "deadly", "--set", "max_steps=2")
    assert command("evaluate", "escape", "random", *scenarios, "--episodes", 5, "--report", "a.html")[0] == 0
    assert "The change from classic" in Path("a.html").read_text()
    assert "only evaluate" in command("watch", "escape", *scenarios)[2]
