"""Writing a run folder, and reading back the spec that it holds."""

import platform
import shutil
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ...agents.loading import runs
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import make_folder
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import validate
from ..learners.table import LEARNER_OF, LEARNERS
from ..spec import RunSpec

_LIBRARIES = ("questgym", "gymnasium", "numba", "numpy")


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
    fields = {name: getattr(spec, name) for name in runs.FIELDS}
    record = runs.RunRecord(spec.task, spec.kind.algorithm, as_table(spec.settings), fields)
    runs.write_record(folder, record, _versions(_LIBRARIES + spec.kind.libraries))


@cache
def _versions(libraries: tuple[str, ...]) -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}}


def read_spec(folder: Path) -> RunSpec:
    return spec_of(folder, runs.read_record(folder))


def spec_of(folder: Path, record: runs.RunRecord) -> RunSpec:
    with runs.blaming_the_settings(folder):
        if not (learner := LEARNER_OF.get(record.algorithm)):
            raise QuestGymError(f"it was trained by {brief(record.algorithm)}; begin from its weights with --start")
        settings = validate(LEARNERS[learner].settings, LEARNERS[learner].unrecorded | record.settings, "settings")
        fields = {"task": record.task, "learner": learner, "settings": settings}
        spec: RunSpec = validate(RunSpec, fields | record.fields, "the run")
        return spec


def specs_in(folder: Path) -> dict[Path, RunSpec]:
    """Of a run, or of each in a folder of several."""
    return {path: read_spec(path) for path in runs.runs_in(folder) or [folder] if runs.is_run(path)}
