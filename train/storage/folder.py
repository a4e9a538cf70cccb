"""Writing a run folder, and reading back the spec that it holds."""

import csv
import io
import json
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import filelock

from ...agents.loading import runs
from ...envs.core.errors import QuestGymError, brief, say
from ...envs.core.files import make_folder, remove_drafts, write_text
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import validate
from ...envs.core.task import Task
from ..learners.table import LEARNERS
from ..spec import RunSpec

_FIELDS = ("command", "start", "seed", "seconds", "steps", "device", "began_on_test", "opponent_digest")
_LIBRARIES = ("questgym", "gymnasium", "numba", "numpy")
_LOCK = ".lock"


def _claim(folder: Path) -> None:
    """Make it in a way that only one of two racing commands can."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            advice = "choose another --out, or --resume"
            raise QuestGymError(f"{folder} already exists, and a run is never overwritten; {advice}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / runs.SETTINGS).touch(exist_ok=False)
    except FileExistsError:
        raise QuestGymError(f"{folder} is in use by another run; choose another --out") from None
    except OSError as error:
        raise QuestGymError(f"cannot make the folder {folder}: {error.strerror}") from error


def lay_out(folder: Path, spec: RunSpec, count: int) -> dict[Path, RunSpec]:
    """Write the settings of one run into a new folder, or of several into folders within it."""
    _claim(folder)
    seeds = runs.seeds_of_runs(spec.seed, count)
    paths = [folder / f"run-{i + 1}" for i in range(count)] if count > 1 else [folder]
    specs = {
        path: replace(spec, seed=seed, command=spec.command and f"{spec.command} --seed {seed}")
        for path, seed in zip(paths, seeds, strict=True)
    }
    try:
        for path, each in specs.items():
            make_folder(path)
            write_spec(path, each)
    except BaseException:  # The folder was empty. Left half laid out, it could neither go on nor begin again.
        for path in paths if count > 1 else ():
            shutil.rmtree(path, ignore_errors=True)
        (folder / runs.SETTINGS).unlink(missing_ok=True)
        raise
    if count > 1:
        (folder / runs.SETTINGS).unlink(missing_ok=True)
    return specs


def write_spec(folder: Path, spec: RunSpec) -> None:
    record = {
        "format": runs.FORMAT,
        **{name: getattr(spec, name) for name in _FIELDS},
        "algorithm": spec.kind.algorithm,
        "settings": as_table(spec.settings),
        "versions": _versions(_LIBRARIES + spec.kind.libraries),
        **spec.task.record,
    }
    write_text(folder / runs.SETTINGS, json.dumps(record, indent=2, ensure_ascii=False) + "\n")


@cache
def _versions(libraries: tuple[str, ...]) -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}


def read_spec(folder: Path) -> RunSpec:
    record, path = runs.read_settings(folder), folder / runs.SETTINGS
    try:
        algorithm = record.get("algorithm", "MaskablePPO")  # The first release had no other.
        if not (learner := {kind.algorithm: name for name, kind in LEARNERS.items()}.get(algorithm)):
            raise QuestGymError(f"it was trained by {brief(algorithm)}; begin from its weights with --start")
        fields = {"task": Task.from_record(record), "learner": learner}
        settings = LEARNERS[learner].unrecorded | record["settings"]
        fields["settings"] = validate(LEARNERS[learner].settings, settings, "settings")
        spec: RunSpec = validate(RunSpec, fields | {key: record[key] for key in _FIELDS if key in record}, "the run")
        return spec
    except QuestGymError as error:
        raise QuestGymError(f"{path}: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise QuestGymError(f"{path} is not the settings of a run, or is damaged") from error


def specs_in(folder: Path) -> dict[Path, RunSpec]:
    """Of a run, or of each in a folder of several."""
    return {path: read_spec(path) for path in runs.runs_in(folder) or [folder] if runs.is_run(path)}


def write_curve(folder: Path, curve: Sequence[runs.CurvePoint]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(runs.CurvePoint._fields)
    writer.writerows([None if value is None else round(value, 5) for value in point] for point in curve)
    try:
        write_text(folder / runs.CURVE, text.getvalue())
        (folder / runs.LATEST_CURVE).unlink(missing_ok=True)
    except (QuestGymError, OSError):
        with suppress(QuestGymError):  # The checkpoint holds the curve too.
            write_text(folder / runs.LATEST_CURVE, text.getvalue())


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


@contextmanager
def scratch_folder(worth_keeping: str, advice: str) -> Iterator[Path]:
    """If the work in it does not reach its end, and has written a file of that name, it is kept under `runs/`."""
    folder = Path(tempfile.mkdtemp(prefix="interrupted-"))
    try:
        yield folder
    except BaseException:
        if any(folder.rglob(worth_keeping)):
            with suppress(OSError):
                Path("runs").mkdir(exist_ok=True)
                folder = Path(shutil.move(folder, "runs"))
            say(f"The run is kept in {folder}. {advice}", file=sys.stderr)
        else:
            shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)
