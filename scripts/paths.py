"""Where the commands write: checked before any long work, and never over a run."""

import itertools
import os
import re
import tempfile
from pathlib import Path

from ..envs.core.errors import QuestGymError


def check_output(path: Path | None, *suffixes: str) -> None:
    if path is None:
        return
    try:
        if path.is_dir():
            raise QuestGymError(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise QuestGymError(f"cannot write {path}: there is no folder {path.parent}")
        if suffixes and path.suffix.lower() not in suffixes:
            raise QuestGymError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise QuestGymError(f"cannot write {path}: {error.strerror}") from error


def check_results(json: Path | None, report: Path | None) -> None:
    check_output(json)
    check_output(report, ".html", ".htm")


def file_name(*parts: object) -> str:
    return "-".join(re.sub(r"\W+", "-", Path(str(part)).stem).strip("-")[:40] for part in parts)


def unused_file(stem: str, suffix: str) -> Path:
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in itertools.count(1))
    return next(path for path in names if not os.path.lexists(path))


def latest_run_folder(stem: str) -> Path:
    folders = [path for path in Path("runs").glob(f"{stem}-*") if path.is_dir()]
    if not folders:
        raise QuestGymError(f"there is no run to resume under runs/{stem}-*; name its folder with --out")
    return max(folders, key=lambda path: path.stat().st_mtime)


def check_run_folder(folder: Path | None) -> None:
    try:
        if folder is not None and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise QuestGymError(
                f"{folder} already exists, and a run is never overwritten; choose another --out, or --resume"
            )
    except OSError as error:
        raise QuestGymError(f"cannot use the folder {folder}: {error.strerror}") from error


def claim_run_folder(folder: Path | None, stem: str) -> Path:
    """Make `folder`, or else the first unused `runs/STEM-N`, in a way that only one of two racing commands can."""
    from ..agents.loading.runs import SETTINGS

    check_run_folder(folder)
    for path in [folder] if folder else (Path("runs", f"{stem}-{n}") for n in itertools.count(1)):
        if folder is None and os.path.lexists(path):
            continue
        try:
            path.mkdir(parents=True, exist_ok=True)
            (path / SETTINGS).touch(exist_ok=False)
        except OSError as error:
            if not os.path.lexists(path / SETTINGS):
                raise QuestGymError(f"cannot make the folder {path}: {error.strerror}") from error
        else:
            return path
    raise QuestGymError(f"{folder} is in use by another run; choose another --out")
