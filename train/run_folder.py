"""Writing a run folder, and reading back the job that it holds."""

import csv
import io
import json
import platform
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock

from ..agents.loading import runs
from ..envs.core.errors import QuestGymError, brief, whole_number
from ..envs.core.files import remove_drafts, write_text
from ..envs.core.game import POINT
from ..envs.core.records import Records
from ..envs.core.scenario.content import as_table
from ..envs.core.scenario.loading import load_scenario, validate
from ..envs.registry import REGISTRY
from .settings import PPOSettings, RunSpec

_LIBRARIES = ("questgym", "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch")
_ALGORITHM = "MaskablePPO"
_LOCK = ".lock"


def lay_out(folder: Path, job: RunSpec, count: int) -> dict[Path, RunSpec]:
    """Write the settings of one run into a claimed folder, or of several into folders within it."""
    seeds = runs.seeds_of_runs(job.seed, count)
    paths = [folder / f"run-{i + 1}" for i in range(count)] if count > 1 else [folder]
    jobs = {
        path: replace(job, seed=seed, command=f"{job.command} --seed {seed}")
        for path, seed in zip(paths, seeds, strict=True)
    }
    for path, each in jobs.items():
        path.mkdir(exist_ok=True)
        write_settings(path, each)
    if count > 1:
        (folder / runs.SETTINGS).unlink(missing_ok=True)
    return jobs


def is_unbegun(folder: Path) -> bool:
    """Whether a command was killed after it claimed the folder and before `lay_out` was through."""
    claimed = (folder / runs.SETTINGS).is_file() and not runs.is_run(folder)
    return claimed and not any(folder.rglob("*.safetensors"))


def write_settings(folder: Path, job: RunSpec) -> None:
    record = {
        "command": job.command,
        "env": job.env_id,
        "opponent": job.opponent,
        "start": job.start,
        "seed": job.seed,
        "seconds": job.seconds,
        "steps": job.steps,
        "device": job.device,
        "algorithm": _ALGORITHM,
        "settings": as_table(job.settings),
    }
    write_record(folder, record, job.scenario)


def write_record(folder: Path, record: Mapping[str, Any], scenario: Any) -> None:
    """The settings file of a run by any algorithm."""
    versions = {"python": platform.python_version(), **{name: version(name) for name in _LIBRARIES}}
    whole = {"format": runs.FORMAT, **record, "versions": versions, "scenario": as_table(scenario)}
    write_text(folder / runs.SETTINGS, json.dumps(whole, indent=2, ensure_ascii=False) + "\n")


def read_job(folder: Path) -> RunSpec:
    record, path = runs.read_settings(folder), folder / runs.SETTINGS
    try:
        if record.get("algorithm", _ALGORITHM) != _ALGORITHM:
            raise QuestGymError(f"it was trained by {brief(record['algorithm'])}; begin from its weights with --start")
        if record["env"] not in REGISTRY:
            raise QuestGymError(f"its game {record['env']} is not registered")
        return RunSpec(
            record["env"],
            load_scenario(REGISTRY[record["env"]].game, dict(record["scenario"])),
            validate(PPOSettings, record["settings"], "settings"),
            record["opponent"] and str(record["opponent"]),
            whole_number("seed", record["seed"], 0),
            record["seconds"] and float(record["seconds"]),
            record["steps"] and whole_number("steps", record["steps"], 1),
            command=str(record.get("command", "")),
            start=record.get("start") and str(record["start"]),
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
