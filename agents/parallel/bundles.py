"""Agents that carry their own files, for workers that share no disk."""

import hashlib
import importlib.util
import os
import pickle
import sysconfig
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...envs.core.files import read_bytes, user_path, write_bytes
from ...envs.core.game import Game
from ..loading import runs, sb3
from ..loading.specs import Code, WeightsFile, locate

Files = dict[str, bytes]
MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class Bundle:
    """A path that unpacks its files when it is first used."""

    files: Files
    spec: str
    __name__: str
    """How the user named it."""

    def __fspath__(self) -> str:
        folder = Path(_scratch().name, hashlib.sha256(pickle.dumps(self.files)).hexdigest()[:16])
        if not folder.exists():
            write_files(folder, self.files)
        return str(folder / self.spec)


def pack(spec: Any, game: Game) -> Any:
    """A bot takes along the Python files beside it, and any other there with its own stem. Installed code stays put."""
    match locate(spec, game) if isinstance(spec, str | os.PathLike) else None:
        case WeightsFile(path):
            path = runs.best_weights(path) if path.is_dir() else path
            files = read_files(path.parent, [path])
            if sb3.is_model_file(path) and (statistics := sb3.statistics_beside(path)):
                files[sb3.statistics_name(path)] = read_bytes(statistics, MAX_BYTES)
            return Bundle(files, path.name, os.fspath(spec))
        case Code() as code if source := _file_of(code):
            beside = [
                path for path in sorted(source.parent.iterdir()) if path.suffix == ".py" or path.stem == source.stem
            ]
            files = read_files(source.parent, filter(Path.is_file, beside))
            return Bundle(files, f"{source.name}:{code.attribute}".removesuffix(":"), os.fspath(spec))
    return spec


def _file_of(code: Code) -> Path | None:
    if code.is_file:
        return user_path(code.where).absolute()
    module = None if "." in code.where else importlib.util.find_spec(code.where)
    if not (module and module.origin and module.origin.endswith(".py")) or module.submodule_search_locations:
        return None
    path = Path(module.origin).absolute()
    return None if any(path.is_relative_to(folder) for folder in sysconfig.get_paths().values()) else path


def read_files(folder: Path, paths: Iterable[Path]) -> Files:
    return {path.relative_to(folder).as_posix(): read_bytes(path, MAX_BYTES) for path in paths}


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / name, data)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="questgym-")
