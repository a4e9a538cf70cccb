"""Runs that survive, and several runs at once."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import safetensors.numpy
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import CHAMPION, TESTS, Page, python_environment
from questgym.agents import evaluate, load_agent
from questgym.agents.evaluation.intervals import interquartile_mean
from questgym.agents.loading import runs
from questgym.envs.core.files import writing_to
from questgym.envs.core.registry import find
from questgym.train import load_run

SMALL = [f"--ppo={each}" for each in ("games=16", "steps_per_update=16", "batch_size=128", "validation_episodes=8")]
UPDATE = 256


def steps_of(folder):
    return [point.steps for point in runs.read_curve(Path(folder))]


def weights_of(folder):
    return [path.read_bytes() for path in sorted(Path(folder).rglob(runs.LAST))]


@pytest.mark.parametrize("writes", range(2, 13))
def test_a_run_goes_on_whichever_write_it_died_before(command, monkeypatch, writes):
    replace, count = Path.replace, iter(range(1, 10**6))

    def dying(draft, target):
        if next(count) == writes:
            shutil.copytree("run", "killed")  # As a kill leaves it, draft and all.
            raise SystemExit
        return replace(draft, target)

    arguments = ("train", "escape", "--steps", 4 * UPDATE, *SMALL, "--ppo", "validations=2")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(Path, "replace", dying)
        command(*arguments, "--out", "run")
    assert command(*arguments, "--out", "killed", "--resume")[::2] == (0, "")
    assert steps_of("killed") == [UPDATE * (i + 1) for i in range(4)]
    assert not list(Path("killed").glob(".*.tmp"))
    assert evaluate("killed", "escape", 2).episodes == 2


@pytest.mark.parametrize("game", ["combat", "escape"])
@pytest.mark.parametrize(("first", "then"), [("sb3", "native"), ("native", "sb3")])
def test_a_run_can_start_from_weights_and_go_on_without_them(command, game, first, then):
    options = ("--ppo", "hidden_layers=[24]", "--seed", 1, "--learner", first)
    command("train", game, "--steps", 3 * UPDATE, *SMALL, *options, "--out", "old")
    again = ("train", game, *SMALL, "--out", "new", "--learner", then)
    assert command(*again, "--start", "old", "--steps", UPDATE)[::2] == (0, "")
    seen = gym.make_vec(find(game).id, 50).reset(seed=0)[0]
    before, held = (load_agent(name, game).actor.network.logits(seen) for name in ("old", "new"))
    assert held == pytest.approx(before, abs=1e-5)  # So far only the critic has learned.
    assert "--start old" in runs.read_settings(Path("new"))["command"]
    shutil.rmtree("old")
    assert command("train", game, "--out", "new", "--resume", "--steps", 6 * UPDATE)[::2] == (0, "")
    assert load_agent(Path("new", runs.LAST), game).actor.network.logits(seen) != pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"), [(["scripted"], "not scripted"), (["pretrained", "--ppo", "thing_width=5"], "other layers")]
)
def test_a_start_that_cannot_be_used_makes_no_folder(command, options, cause):
    status, _, err = command("train", "combat", "--start", *options)
    assert (status, err.count("\n"), cause in err, Path("runs").exists()) == (2, 1, True, False)


@pytest.mark.parametrize("learner", ["native", "sb3"])
def test_a_resumed_run_keeps_its_weights_its_optimiser_its_pool_and_its_clock(command, learner):
    options = ("--opponent", "self", *SMALL, "--ppo", "updates_per_version=1", "--learner", learner)
    command("train", CHAMPION, "--steps", 3 * UPDATE, *options)
    [folder] = Path("runs").iterdir()
    before, curve = safetensors.numpy.load_file(folder / runs.CHECKPOINT), runs.read_curve(folder)
    assert command("train", "combat", "--resume")[0] == 0  # Its budget is spent, so it loads and saves.
    after = safetensors.numpy.load_file(folder / runs.CHECKPOINT)
    assert {name.split()[0].split("/")[0] for name in before} - {"soap"} == {"policy", "adam", "best", "version"}
    assert before.keys() == after.keys()
    assert all(np.array_equal(before[name], after[name]) for name in before)
    assert "DarkestCombatChampion-v0" in command("train", "combat", "--resume", "--steps", 5 * UPDATE)[1]
    longer = runs.read_curve(folder)
    assert (longer[:3], len(longer)) == (curve, 5)
    assert longer[3].seconds > longer[2].seconds
    events = EventAccumulator(str(folder / runs.TENSORBOARD)).Reload()
    assert [event.step for event in events.Scalars("curve/episodes")] == steps_of(folder)


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "more"), [("SIGKILL", []), ("SIGINT", ["--runs", "3", "--jobs", "2"])])
def test_real_signals(command, stop, more):
    arguments = [sys.executable, "-m", "questgym", "train", "escape", "--steps", "1e9", *SMALL, "--out", "run", *more]
    arguments += ["--ppo", "validations=1000"]
    first = Path("run", "run-1" if more else "")
    with subprocess.Popen(
        arguments, env=python_environment(), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            while not (first / runs.TENSORBOARD).exists() and process.poll() is None:
                time.sleep(0.05)
            time.sleep(0.5)
            process.send_signal(getattr(signal, stop))
            err = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, err) == (130 if more else -9, b"")
    kept = steps_of(first)
    assert bool(kept) == bool(more)  # Ctrl-C saves; a kill leaves the last checkpoint, which is the first.
    total = UPDATE * (max(len(steps_of(curve.parent)) for curve in Path("run").rglob(runs.CURVE)) + 2)
    assert command("train", "escape", "--resume", "--out", "run", "--steps", total)[::2] == (0, "")
    for folder in runs.runs_in(Path("run")) or [first]:
        steps = steps_of(folder)
        assert steps == list(range(UPDATE, max(total, int(steps[-1])) + 1, UPDATE))
    events = EventAccumulator(str(first / runs.TENSORBOARD)).Reload()
    assert [event.step for event in events.Scalars("curve/episodes")] == steps_of(first)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("combat", "another game"),
        ("escape --scenario deadly", "another scenario"),
        ("escape --seed 5", "another seed"),
        ("escape --ppo epochs=9", "other settings"),
        ("escape --runs 2", "another number of runs"),
    ],
)
def test_a_run_is_not_resumed_as_something_else(command, line, cause):
    command("train", "escape", "--steps", 1, *SMALL, "--out", "run")
    before = weights_of("run")
    status, _, err = command("train", *line.split(), "--resume", "--out", "run", "--steps", 1000)
    assert (status, cause in err, weights_of("run")) == (2, True, before)


def test_a_run_that_is_in_use_damaged_or_without_a_checkpoint_is_left_alone(command):
    command("train", "escape", "--steps", 1, *SMALL, "--out", "run")
    before, resume = weights_of("run"), ("train", "escape", "--resume", "--out", "run", "--steps", 1000)
    with writing_to(Path("run")):
        assert "another process" in command(*resume)[2]
    Path("run", runs.CHECKPOINT).write_bytes(b"cut")
    assert "damaged" in command(*resume)[2]
    Path("run", runs.CHECKPOINT).unlink()
    assert "cannot go on" in command(*resume)[2]
    assert weights_of("run") == before


def test_several_runs_are_independent_the_same_in_processes_and_scored_by_their_iqm(command):
    arguments = ("train", "escape", "--steps", 4 * UPDATE, *SMALL, "--ppo", "validations=2", "--runs", 5)
    assert command(*arguments, "--out", "a")[0] == command(*arguments, "--out", "b", "--jobs", 2)[0] == 0
    assert weights_of("a") == weights_of("b")
    assert len(set(weights_of("a"))) == 5
    short = ("--set", "max_steps=200")
    out = command("evaluate", "escape", "a", *short, "--episodes", 40, "--json", "a.json", "--report", "a.html")[1]
    [figures] = json.loads(Path("a.json").read_text())["results"]
    means = np.array([run["mean_return"] for run in figures["runs"]])
    assert figures["iqm_return"] == pytest.approx(np.sort(means)[1:4].mean()) == interquartile_mean(means)
    assert figures["iqm_return_ci"][0] < figures["iqm_return"] < figures["iqm_return_ci"][1]
    assert "a (IQM of 5 runs)" in out
    assert b"FillBetween" in Page("a.html").embedded("image/svg")[-1]
    in_python = evaluate("a", "escape", 40, scenario={"extends": "classic", "max_steps": 200})
    assert (in_python.episodes, list(in_python.iqm_return_ci)) == (40, figures["iqm_return_ci"])
    assert load_agent("a", "escape") is not None


@pytest.mark.parametrize(
    ("sample", "algorithm"),
    [
        ("1-self-play", "MaskablePPO"),
        ("1-native", "PPO"),
        ("2-league", "PPO"),
        ("3-memory", "PPO"),
    ],
)
def test_a_sample_checkpoint_of_each_format_goes_on_with_its_own_learner(command, sample, algorithm):
    shutil.copytree(TESTS / "samples" / f"run-{sample}", "run")
    before = runs.read_curve(Path("run"))
    assert evaluate("run", CHAMPION, 5).episodes == 5
    assert command("train", "combat", "--resume", "--out", "run", "--steps", before[-1].steps + 1)[::2] == (0, "")
    assert runs.read_curve(Path("run"))[:-1] == before
    assert runs.read_settings(Path("run"))["algorithm"] == algorithm


def test_a_run_of_a_retired_learner_opens_plays_and_can_be_started_from(command):
    shutil.copytree(TESTS / "samples" / "run-1-lookahead", "runs/combat-old")
    run = load_run("runs/combat-old")
    assert (run.learner, "actor_layers" in run.settings, evaluate(run.agent, run.env_id, 2).episodes) == (
        "lookahead",
        True,
        2,
    )
    assert "begin from its weights with --start" in command("train", run.env_id, "--resume")[2]
    assert command("train", run.env_id, "--start", "runs/combat-old", "--steps", 1, *SMALL)[0] == 0
