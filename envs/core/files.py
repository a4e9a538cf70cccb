"""Reading and writing the files that users keep."""

import io
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import QuestGymError, brief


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
