"""An interrupted run is kept, goes on as what it was, and is pooled with others only once it has finished."""

import shlex
import shutil
from pathlib import Path

import pytest

from helpers import CHAMPION, SMALL
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.agents.loading import runs
from questgym.train import load_run, train

DUEL = "DarkestCombatDuel-v0"
FLAGS = [f"--ppo={key}={value}" for key, value in SMALL.items()]
QUICK = SMALL | {"validations": 1}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def interrupting_at(limit):
    def progress(share):
        if share >= limit:
            raise KeyboardInterrupt

    return progress


def test_with_no_out_an_interrupted_run_is_kept_and_goes_on(capsys):
    with pytest.raises(KeyboardInterrupt):
        train(CHAMPION, steps=1024, settings=QUICK, progress=interrupting_at(0.5))
    [kept] = Path("runs").iterdir()
    assert (f"kept in {kept}" in capsys.readouterr().err, load_run(kept).curve[-1].steps) == (True, 512)
    assert train(CHAMPION, out=kept, resume=True).curve[-1].steps == 1024


def test_only_finished_runs_of_one_design_are_pooled():
    with pytest.raises(KeyboardInterrupt):
        train(CHAMPION, steps=1024, settings=QUICK, runs=3, out="three", progress=interrupting_at(0.7))
    result = evaluate("three", CHAMPION, 3)
    assert [run.agent for run in result.runs] == ["run-1", "run-2"]
    assert "run-3 is left out" in repr(result)
    train(CHAMPION, out="three", resume=True)
    assert len(evaluate("three", CHAMPION, 3).runs) == 3
    train(CHAMPION, steps=1024, settings=QUICK | {"entropy": 0.5}, out="three/other")
    with pytest.raises(QuestGymError, match="not the seeds of one run"):
        evaluate("three", CHAMPION, 3)


def test_resume_takes_the_latest_run_of_the_task_that_is_named(command):
    for game in (DUEL, CHAMPION):
        command("train", game, "--steps", 256, *FLAGS)
    assert command("train", DUEL, "--resume", "--steps", 512)[0] == 0
    assert [len(load_run(f"runs/combat-{name}-1").curve) for name in ("duel", "champion")] == [2, 1]
    assert "no run to resume of that task" in command("train", "DarkestCombatGauntlet-v0", "--resume")[2]
    assert "another scenario" in command("train", DUEL, "--resume", "--out", "runs/combat-champion-1")[2]


def test_an_opponent_written_in_python_must_be_given_again_and_be_the_same():
    def scripted(obs, mask):
        return mask.argmax()

    def other(obs, mask):
        return mask.nonzero()[0][-1]

    other.__name__, going_on = "scripted", {"steps": 512, "out": "run", "resume": True}
    train(CHAMPION, steps=256, settings=QUICK, opponent=scripted, out="run")
    for opponent, cause in ((None, "give that again"), ("scripted", "another opponent"), (other, "played otherwise")):
        with pytest.raises(QuestGymError, match=cause):
            train(CHAMPION, opponent=opponent, **going_on)
    assert len(train(CHAMPION, opponent=scripted, **going_on).curve) == 2


def test_a_smaller_budget_leaves_the_record_alone():
    train(CHAMPION, steps=768, settings=QUICK, out="run")
    before = Path("run", runs.SETTINGS).read_text()
    with pytest.raises(QuestGymError, match="has trained for 768 steps"):
        train(CHAMPION, steps=256, out="run", resume=True)
    assert Path("run", runs.SETTINGS).read_text() == before


@pytest.mark.parametrize("files", [[], [runs.SETTINGS]])
def test_a_run_that_was_killed_before_it_had_a_record_is_not_begun_as_a_default_one(command, files):
    (folder := Path("runs/combat-champion-1")).mkdir(parents=True)
    for name in files:
        (folder / name).touch()
    for more in ((), ("--out", folder)):
        assert "no run to resume" in command("train", "combat", "--resume", *more)[2]
    assert [path.name for path in folder.iterdir()] == files


def test_the_commands_that_it_suggests_name_the_whole_task(command):
    task = ("--scenario", "duel", "--set", "max_rounds=9", "--opponent", "scripted")
    first = command("train", "combat", *task, "--steps", 256, *FLAGS, "--out", "run")[1]
    for out in (first, command("train", "combat", "--resume", "--out", "run", "--steps", 512)[1]):
        words = shlex.split(out.partition("Compare it: questgym")[2].partition("\n")[0])
        assert "(duel, max_rounds=9) against scripted" in command(*words, "--episodes", 2)[1]


def test_a_curve_that_another_program_holds_open_ends_nothing(monkeypatch):
    def held(draft, target, replace=Path.replace):
        if Path(target).name == runs.CURVE and Path(target).exists():
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held)
        assert len(train(CHAMPION, steps=768, settings=QUICK, out="run").curve) == 3
    shutil.copytree("run", "copy")
    assert len(train(CHAMPION, steps=1024, out="copy", resume=True).curve) == 4
    assert not Path("copy", runs.LATEST_CURVE).exists()
