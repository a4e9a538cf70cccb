"""Reading and writing the files that users keep."""

import io
import json
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from .errors import QuestGymError, brief, say

_LOCK = ".lock"


def user_path(text: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def check_format(label: str, version: object, newest: int) -> None:
    if str(version).removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise QuestGymError(f"{label} has format {brief(version)}, but this QuestGym reads up to {newest}; upgrade it")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise QuestGymError(f"cannot read {path}: {error.strerror or error}") from error
    if len(data) > limit:
        raise QuestGymError(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: Path, limit: int) -> str:
    """Read UTF-8, or what a byte order mark announces, with any style of line ending."""
    data = read_bytes(path, limit)
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError as error:
        raise QuestGymError(f"{path} is not UTF-8 text; save it again as UTF-8") from error


def read_record(path: Path, limit: int, what: str, newest: int) -> dict[str, Any]:
    """A JSON object, less its `format`."""
    text = read_text(path, limit)
    try:
        record: dict[str, Any] = dict(json.loads(text))
        version = record.pop("format")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise QuestGymError(f"{path} is not {what}, or is damaged") from error
    check_format(str(path), version, newest)
    return record


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all: whatever goes wrong, an older file at `path` is kept."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise QuestGymError(f"cannot write {path}: it exists and is not a file")
        with draft.open("wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise QuestGymError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise QuestGymError(f"cannot make the folder {folder}: {error.strerror}") from error


def remove_drafts(folder: Path) -> None:
    """Clear away what a process that was killed while `replacing` left behind."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.tmp"):
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Keep other processes out of a folder. The system lets go of the lock if this one is killed."""
    import filelock  # Making an environment needs none of it.

    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise QuestGymError(f"{folder} is in use by another process") from None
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
