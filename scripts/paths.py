"""Where the commands write: checked before any long work, and never over a run."""

import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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


@dataclass(frozen=True)
class ResultFiles:
    """What a command that scores agents is to write. Making it checks that each can be."""

    json: Path | None = None
    csv: Path | None = None
    report: Path | None = None
    per_episode: bool = False

    def __post_init__(self) -> None:
        check_output(self.json)
        check_output(self.csv)
        check_output(self.report, ".html", ".htm")
        paths = [os.path.realpath(path) for path in (self.json, self.csv, self.report) if path]
        if len(set(paths)) < len(paths):
            raise QuestGymError("--json, --csv and --report each need a file of their own")
        if self.per_episode and not self.json:
            raise QuestGymError("--per-episode adds to the JSON, so it needs --json FILE")


def file_name(*parts: object) -> str:
    return "-".join(re.sub(r"\W+", "-", Path(str(part)).stem).strip("-")[:40] for part in parts)


def unused_file(stem: str, suffix: str) -> Path:
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in itertools.count(1))
    return next(path for path in names if not os.path.lexists(path))


@contextmanager
def run_folder(given: Path | None, stem: str) -> Iterator[Path]:
    """`given`, or else the first unused `runs/STEM-N`, which is made at once so that no other command takes it."""
    if given is not None:
        yield given
        return
    for folder in (Path("runs", f"{stem}-{n}") for n in itertools.count(1)):
        try:
            folder.mkdir(parents=True)
            break
        except OSError as error:
            if not os.path.lexists(folder):
                raise QuestGymError(f"cannot make the folder {folder}: {error.strerror}") from error
    try:
        yield folder
    finally:
        with suppress(OSError):  # Only if the run was refused is it empty.
            os.removedirs(folder)
