"""Writing a run folder, and reading back the spec that it holds."""

import csv
import io
import json
import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import filelock

from ...agents.loading import runs
from ...envs.core.batch.seeds import checked_seed
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import remove_drafts, write_text
from ...envs.core.game import POINT
from ...envs.core.records import Records
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import load_scenario, validate
from ...envs.registry import REGISTRY
from ..settings import LOOKAHEAD, NATIVE, SB3, SETTINGS, RunSpec, checked_budget, checked_env_kwargs

ALGORITHMS = {NATIVE: "PPO", SB3: "MaskablePPO", LOOKAHEAD: "lookahead"}
_LIBRARIES = ("questgym", "gymnasium", "numba", "numpy")
_SB3_LIBRARIES = ("sb3-contrib", "stable-baselines3", "torch")
_LOCK = ".lock"


def check_unused(folder: Path) -> None:
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise QuestGymError(
                f"{folder} already exists, and a run is never overwritten; choose another --out, or --resume"
            )
    except OSError as error:
        raise QuestGymError(f"cannot use the folder {folder}: {error.strerror}") from error


def claim(folder: Path) -> None:
    """Make it in a way that only one of two racing commands can."""
    check_unused(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / runs.SETTINGS).touch(exist_ok=False)
    except OSError as error:
        if os.path.lexists(folder / runs.SETTINGS):
            raise QuestGymError(f"{folder} is in use by another run; choose another --out") from None
        raise QuestGymError(f"cannot make the folder {folder}: {error.strerror}") from error


def lay_out(folder: Path, spec: RunSpec, count: int) -> dict[Path, RunSpec]:
    """Write the settings of one run into a claimed folder, or of several into folders within it."""
    seeds = runs.seeds_of_runs(spec.seed, count)
    paths = [folder / f"run-{i + 1}" for i in range(count)] if count > 1 else [folder]
    specs = {
        path: replace(spec, seed=seed, command=spec.command and f"{spec.command} --seed {seed}")
        for path, seed in zip(paths, seeds, strict=True)
    }
    for path, each in specs.items():
        path.mkdir(exist_ok=True)
        write_settings(path, each)
    if count > 1:
        (folder / runs.SETTINGS).unlink(missing_ok=True)
    return specs


def is_unbegun(folder: Path) -> bool:
    """Whether a command was killed after it claimed the folder and before `lay_out` was through."""
    claimed = (folder / runs.SETTINGS).is_file() and not runs.is_run(folder)
    return claimed and not any(folder.rglob("*.safetensors"))


def write_settings(folder: Path, spec: RunSpec) -> None:
    record = {
        "format": runs.FORMAT,
        "command": spec.command,
        "env": spec.env_id,
        "env_kwargs": spec.env_kwargs,
        "opponent": spec.opponent,
        "start": spec.start,
        "seed": spec.seed,
        "seconds": spec.seconds,
        "steps": spec.steps,
        "device": spec.device,
        "algorithm": ALGORITHMS[spec.learner],
        "settings": as_table(spec.settings),
        "versions": _versions(_LIBRARIES + _SB3_LIBRARIES * (spec.learner == SB3)),
        "scenario": as_table(spec.scenario),
    }
    write_text(folder / runs.SETTINGS, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


@cache
def _versions(libraries: tuple[str, ...]) -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}


def read_spec(folder: Path) -> RunSpec:
    record, path = runs.read_settings(folder), folder / runs.SETTINGS
    try:
        learners = {algorithm: learner for learner, algorithm in ALGORITHMS.items()}
        if (learner := learners.get(record.get("algorithm", ALGORITHMS[SB3]))) is None:
            raise QuestGymError(f"it was trained by {brief(record['algorithm'])}; begin from its weights with --start")
        if record["env"] not in REGISTRY:
            raise QuestGymError(f"its game {record['env']} is not registered")
        return RunSpec(
            record["env"],
            load_scenario(REGISTRY[record["env"]].game, dict(record["scenario"])),
            learner,
            validate(SETTINGS[learner], record["settings"], "settings"),
            record.get("opponent") and str(record["opponent"]),
            checked_seed(record["seed"]),
            *checked_budget(record.get("seconds"), record["steps"]),
            command=str(record.get("command", "")),
            start=record.get("start") and str(record["start"]),
            env_kwargs=checked_env_kwargs(dict(record.get("env_kwargs", {}))),
        )
    except QuestGymError as error:
        raise QuestGymError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise QuestGymError(f"{path} is not the settings of a run, or is damaged") from error


def curve_point(steps: int, seconds: float, ended: Records) -> runs.CurvePoint:
    """From the reports of the episodes that ended in an update."""
    if len(ended) == 0:
        return runs.CurvePoint(steps, seconds, 0, None, None, None)
    score, wins, length = (float(ended[field].mean()) for field in ("score", "success", "steps"))
    return runs.CurvePoint(steps, seconds, len(ended), score / POINT, wins, length)


def write_curve(folder: Path, curve: Sequence[runs.CurvePoint]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(runs.CurvePoint._fields)
    writer.writerows([None if value is None else round(value, 5) for value in point] for point in curve)
    write_text(folder / runs.CURVE, text.getvalue())


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Keep other processes out of a run. The system lets go of the lock if this one is killed."""
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise QuestGymError(f"{folder} is being trained by another process") from None
    except OSError as error:
        raise QuestGymError(f"cannot write to {folder}: {error.strerror or error}") from error
    try:
        remove_drafts(folder)
        yield
    finally:
        lock.release()
