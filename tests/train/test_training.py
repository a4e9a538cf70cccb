"""`train` and `load_run`, with every learner."""

import json
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from helpers import (
    CHAMPION,
    DEADLY,
    IDS,
    SMALL,
    TESTS,
    every_game,
    make_learner,
    python_environment,
    run_python,
    same,
    situations,
)
from questgym import QuestGymError
from questgym.agents import compare, evaluate, solve
from questgym.agents.evaluation.jobs import Job
from questgym.agents.loading import runs
from questgym.agents.loading.runs import CurvePoint
from questgym.agents.parallel.workers import Workers
from questgym.envs.core.registry import find
from questgym.envs.core.scenario.loading import load_scenario
from questgym.envs.core.task import Task
from questgym.train import load_run, train
from questgym.train.learners.table import LEARNERS
from questgym.train.multi_seed import train_runs
from questgym.train.settings import PPOSettings
from questgym.train.spec import RunSpec

DUEL, ONE_ROUND = "questgym/DarkestCombatDuel-v0", {"extends": "duel", "max_rounds": 1}

every_learner = pytest.mark.parametrize("learner", ["native", "sb3"])


def weights(run):
    return b"".join(tensor.tobytes() for _, tensor in sorted(run.agent.actor.network.tensors.items()))


@pytest.mark.parametrize(
    ("learner", "steps", "loss"),
    [("native", 500_000, "value_loss"), ("sb3", 200_000, "value_loss")],
)
def test_a_short_run_learns_far_past_random_and_leaves_a_whole_folder(tmp_path, learner, steps, loss):
    run = train(CHAMPION, steps=steps, learner=learner, out=tmp_path, settings={"validation_episodes": 200})
    assert (
        evaluate(run.agent, CHAMPION, 500).win_rate == evaluate(tmp_path, CHAMPION, 500).win_rate > 0.3
    )  # Random: 2.5%.
    settings, curve, game = runs.read_settings(tmp_path), run.curve, find(CHAMPION).game
    assert load_scenario(game, settings["scenario"]) == load_scenario(game, "champion")
    assert ({"python", "questgym"} <= set(settings["versions"]), "torch" in settings["versions"]) == (
        True,
        learner == "sb3",
    )
    assert np.all(np.diff([point.steps for point in curve]) > 0)
    assert steps <= curve[-1].steps < steps + curve[0].steps
    events = EventAccumulator(str(tmp_path / runs.TENSORBOARD)).Reload()
    assert events.Scalars("curve/win_rate")[-1].value == pytest.approx(curve[-1].win_rate, abs=1e-4)
    assert len(events.Scalars(f"train/{loss}")) == len(curve)
    again = load_run(tmp_path)
    assert (again.curve, again.folder, again.learner, weights(again)) == (curve, tmp_path, learner, weights(run))


def test_the_best_weights_are_those_of_the_best_validation(monkeypatch):
    played, real = [], Job.__call__
    monkeypatch.setattr(Job, "__call__", lambda job, *given: played.append(tuple(job.seeds)) or real(job, *given))
    run = train(CHAMPION, steps=4096, settings=SMALL | {"validations": 6})
    scores = [point.validation_return for point in run.curve if point.validation_return is not None]
    [seeds] = set(played)
    assert (len(set(scores)) > 1, set(seeds) & set(evaluate("random", CHAMPION, 8, run.seed).seeds)) == (True, set())
    assert evaluate(run.agent, CHAMPION, seeds=seeds).mean_return == pytest.approx(max(scores), abs=1e-5)


def test_with_no_validation_the_best_weights_are_the_last():
    never, once = (train(DUEL, steps=1024, settings=SMALL | {"validations": count}) for count in (0, 1))
    assert never.curve[-1].validation_return is None
    assert same(never.agent.actor.network.tensors, once.agent.actor.network.tensors)


def test_the_best_of_several_runs_is_picked_with_its_win_bonus(tmp_path):
    train("escape", steps=1, runs=2, settings=SMALL | {"win_bonus": 1}, out=tmp_path)
    for name, validations in {"run-1": [(0.5, 0.1)], "run-2": [(0.4, 0.9), (0.45, 0.1)]}.items():
        runs.write_curve(tmp_path / name, [runs.CurvePoint(256, 1, 0, None, None, None, *each) for each in validations])
    best = load_run(tmp_path)
    assert best.seed == best.runs[1].seed


@pytest.mark.parametrize("learner", ["native", "sb3"])
@pytest.mark.parametrize(("limit", "bootstraps"), [({"max_episode_steps": 1}, True), ({"scenario": ONE_ROUND}, False)])
def test_a_learner_bootstraps_at_a_users_limit_and_not_at_the_games_own(learner, limit, bootstraps):
    """Every episode is one step, so a return that is not its reward holds the critic's value."""
    with make_learner(learner, DUEL, limit, shaping=0) as learning:
        learning.iterate(0, False)
        returns = learning.rollout.returns if learner == "native" else learning.model.rollout_buffer.returns
    assert np.allclose(returns, returns.round(2), atol=1e-6) != bootstraps


def test_a_tight_limit_on_rounds_does_not_teach_stalling():
    scenario = {"extends": "duel", "max_rounds": 8}
    solution = solve(DUEL, scenario=scenario)
    assert solution.value_of(train(DUEL, scenario=scenario, steps=1_000_000).agent) > solution.value - 0.1


def test_settings_are_the_defaults_then_the_preset_then_the_users(monkeypatch):
    preset = {"gamma": 0.5, "epochs": 3, "entropy": 0.5, "native": {"epochs": 4}, "sb3": {"epochs": 5}}
    monkeypatch.setitem(vars(find("standoff").game), "training", preset)
    settings = train("standoff", steps=1, settings=SMALL | {"entropy": 0.25}).settings
    assert [settings[key] for key in ("clip_range", "gamma", "epochs", "entropy")] == [
        PPOSettings().clip_range,
        0.5,
        4,
        0.25,
    ]


def test_a_preset_names_only_ids_that_there_are():
    presets = tomllib.loads((TESTS.parent / "train" / "presets.toml").read_text())["preset"]
    assert {f"questgym/{name}" for each in presets for name in each["ids"]} == {
        each for each in IDS if "questgym/" in each
    }


@every_game
@every_learner
def test_every_game_trains_and_the_same_seed_steps_and_threads_give_the_same_weights(env_id, learner):
    def run(seed):
        return weights(train(env_id, steps=768, seed=seed, learner=learner, settings=SMALL | {"validations": 1}))

    assert run(1) == run(1) != run(10**30)


@every_learner
def test_a_resumed_run_keeps_its_learner_and_all_that_it_had(tmp_path, learner):
    first = train(DEADLY, steps=512, learner=learner, settings=SMALL, out=tmp_path, max_episode_steps=3)
    checkpoint = (tmp_path / runs.CHECKPOINT).read_bytes()
    train(DEADLY, out=tmp_path, resume=True)  # Its budget is spent, so it loads and saves.
    assert (tmp_path / runs.CHECKPOINT).read_bytes() == checkpoint
    longer = train(DEADLY, steps=1024, out=tmp_path, resume=True)
    assert (longer.learner, longer.curve[:2], len(longer.curve)) == (learner, first.curve, 4)
    assert longer.curve[-1].mean_length <= 3
    with pytest.raises(QuestGymError, match="another learner"):
        train(DEADLY, out=tmp_path, resume=True, learner="sb3" if learner == "native" else "native")


@every_learner
def test_divergence_is_an_error_that_keeps_the_last_good_checkpoint(tmp_path, monkeypatch, learner):
    real, count = LEARNERS[learner].learner_class.iterate, iter(range(99))

    def update(self, learning_rate, critic_only):
        return real(self, np.inf if next(count) == 2 else learning_rate, critic_only)

    monkeypatch.setattr(LEARNERS[learner].learner_class, "iterate", update)
    with pytest.raises(QuestGymError, match="diverged after 768 steps"):
        train(DEADLY, steps=1024, learner=learner, settings=SMALL | {"validations": 2}, out=tmp_path)
    assert load_run(tmp_path).curve[-1].steps == 512
    assert train(DEADLY, out=tmp_path, resume=True).curve[-1].steps == 1024


def test_with_no_out_nothing_is_left_on_disk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shares = []
    run = train("escape", steps=1e3, settings=SMALL, runs=2, progress=shares.append)
    assert (run.folder, list(tmp_path.iterdir()), capsys.readouterr()) == (None, [], ("", ""))
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    assert len({weights(each) for each in run.runs}) == 2
    assert weights(run) == weights(max(run.runs, key=lambda each: runs.best_point(each.curve).validation_return))
    assert 'src="data:image/svg+xml' in run._repr_html_()


def test_a_runs_agent_can_be_the_opponent_or_the_start_of_the_next(tmp_path):
    first = train(CHAMPION, steps=512, settings=SMALL, out=tmp_path / "first")
    train(CHAMPION, steps=256, settings=SMALL, opponent=first.agent, out=tmp_path / "next")
    assert runs.read_settings(tmp_path / "next")["opponent"] == str(tmp_path / "first")
    assert len(train(CHAMPION, steps=512, out=tmp_path / "next", resume=True).curve) == 2
    seen, held = situations(CHAMPION, 3)[0], train(CHAMPION, steps=256, settings=SMALL, start=first.agent)
    assert held.agent.actor.network.logits(seen) == pytest.approx(first.agent.actor.network.logits(seen), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"settings": {"learning_rat": 1}}, "did you mean 'learning_rate'"),
        ({"settings": {"epochs": "many"}}, "epochs: should be a whole number"),
        ({"settings": {"learning_rate": float("nan")}}, "learning_rate: should be from"),
        ({"settings": {"inputs": "all"}, "learner": "sb3"}, "unknown key 'inputs'"),
        ({"settings": {"inputs": "varying", "thing_width": 8}}, "reads all its inputs"),
        ({"settings": ["epochs=2"]}, "settings is a dict"),
        ({"learner": "nativ"}, "did you mean 'native'"),
        ({"learner": "native", "device": "cuda"}, "--learner sb3"),
        ({"device": "no-such"}, "torch cannot use"),
        ({"start": "pretrained", "settings": {"inputs": "varying"}}, "other layers"),
        ({"seconds": 1, "steps": 1}, "not both"),
        ({"seconds": "soon"}, "seconds: should be"),
        ({"steps": 0.5}, "steps: should be"),
        ({"seed": -1}, "seed: should be"),
        ({"runs": 10**6}, "1 to 1,000"),
        ({"jobs": 0}, "jobs must be"),
        ({"epochs": 2}, "settings="),
        ({"max_episode_steps": 0}, "max_episode_steps must be"),
        ({"opponent": "nobody"}, "unknown agent"),
        ({"progress": "yes"}, "progress is"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, arguments, cause):
    with pytest.raises(QuestGymError, match=cause) as caught:
        train(CHAMPION, out=tmp_path / "run", **arguments)
    assert ("\n" in str(caught.value), list(tmp_path.iterdir())) == (False, [])


@pytest.mark.parametrize("folder", sorted((TESTS / "samples").glob("run-*")), ids=lambda path: path.name)
def test_each_sample_run_loads(folder):
    run = load_run(folder)
    assert run.curve == runs.read_curve(folder) != []
    assert evaluate(run.agent, run.env_id, 5).action_counts == evaluate(folder, run.env_id, 5).action_counts


def test_a_folder_of_differing_runs_is_scored_run_by_run(command):
    for name, more in {
        "fast": {"settings": SMALL | {"learning_rate": 0.01}},
        "seeds": {"settings": SMALL, "runs": 2},
    }.items():
        train("escape", steps=256, out=Path("sweep", name), **more)
    out = command("evaluate", "escape", "sweep", "--episodes", 5, "--json", "a.json", "--set", "max_steps=50")[1]
    results = json.loads(Path("a.json").read_text())["results"]
    assert [(Path(each["agent"]).name, "runs" in each) for each in results] == [("fast", False), ("seeds", True)]
    assert "seeds (IQM of 2 runs)" in out
    Path("sweep", "fast").rename("sweep/seeds/other")
    assert len(compare(["sweep/seeds"], "escape", 2, max_episode_steps=9).results) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    folder = tmp_path / "run"
    arguments = [sys.executable, "-m", "questgym", "train", "combat", "--seconds", "600", "--out", folder]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, env=python_environment(), **pipes) as process:
        try:
            while not (folder / runs.CURVE).exists() and process.poll() is None:
                time.sleep(0.05)
            untrained = (folder / runs.LAST).read_bytes()
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, err) == (130, "")
    assert "Stopped after" in out
    assert (folder / runs.BEST).read_bytes() == (folder / runs.LAST).read_bytes() != untrained
    assert runs.read_curve(folder)[-1].validation_return is not None
    assert json.loads((folder / runs.SETTINGS).read_text())["seconds"] == 600


def test_only_sb3_loads_torch_and_without_the_extra_only_sb3_is_refused(tmp_path):
    code = """
import sys
from pathlib import Path
from questgym.scripts.main import main
small = "--steps 1 --ppo games=16 --ppo validation_episodes=8"
for more in ("--out a", "--out b --device cpu", "--out a --resume"):
    assert main(f"train escape {small} {more}".split()) == 0
assert "torch" not in sys.modules and list(Path("a/tensorboard").iterdir())
sys.modules.update(sb3_contrib=None, tensorboard=None)
assert main(f"train escape {small} --out c".split()) == 0 and not Path("c/tensorboard").exists()
assert main("train escape --learner sb3".split()) == 2 and not Path("runs").exists()
"""
    err = run_python(code, tmp_path).stderr
    assert (err.endswith('pip install ".[train]"\n'), err.count("\n")) == (True, 1)


def test_progress_gives_no_figure_until_the_long_episodes_have_had_time_to_end(monkeypatch):
    points = [CurvePoint(i, i, *figures) for i, figures in enumerate([(9, -1, 0), (0,), (24, 0.5, 0.75), (8, 1, 1)])]
    notes = []
    monkeypatch.setattr("questgym.train.multi_seed.RunLoop.run", lambda _, folder, tell: [tell(0, it) for it in points])
    spec = RunSpec.new(Task.of(DEADLY), SMALL, learner="native")
    train_runs({Path(): spec}, Workers(), lambda share, note="": notes.append(note.partition("steps")[2]), None)
    assert notes[:4] == ["", "", ", wins 75%, return 0.50", ", wins 81%, return 0.62"]
