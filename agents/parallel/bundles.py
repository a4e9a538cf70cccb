"""Agents that carry their own files, for workers that share no disk."""

import hashlib
import importlib.util
import os
import pickle
import re
import sysconfig
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...envs.core.files import read_bytes, user_path, write_bytes
from ...envs.core.game import Game
from ..loading import runs, sb3
from ..loading.sources import Snapshot, needed_by, sources_of
from ..loading.specs import Code, WeightsFile, code_of, locate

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


def snapshot(spec: Any) -> Any:
    """Any spec but a Python file's stays as it is."""
    if isinstance(spec, Snapshot | Bundle) or not isinstance(spec, str | os.PathLike):
        return spec
    if not (".py" in (text := os.fspath(spec)).lower() and (code := code_of(text)) and code.is_file):
        return spec
    return Snapshot(text, sources_of(user_path(code.where).absolute()))


def pack(spec: Any, game: Game) -> Any:
    """With the files that it needs, and no others. Installed code stays put."""
    match locate(spec, game) if isinstance(spec, str | os.PathLike) else None:
        case WeightsFile(path) if sb3.is_model_file(path):
            modules = []  # Its data names the class of each part, as in `<class 'nets.Mine'>`.
            with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as model:
                modules = re.findall(rb"<class '(\w+)\.", model.read("data"))
            sources = filter(Path.is_file, (path.with_name(f"{name.decode()}.py") for name in modules))
            needed = [path, sb3.statistics_of(path), *(each for source in sources for each in needed_by(source))]
            return Bundle(read_files(path.parent, filter(None, needed)), path.name, os.fspath(spec))
        case WeightsFile(path):
            path = runs.best_weights(path) if path.is_dir() else path
            settings = path.parent.glob(runs.SETTINGS) if path.name in (runs.BEST, runs.LAST) else ()
            return Bundle(read_files(path.parent, [path, *settings]), path.name, os.fspath(spec))
        case Code() as code if source := _file_of(code):
            files = read_files(source.parent, needed_by(source))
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
    return {path.relative_to(folder).as_posix(): read_bytes(path, MAX_BYTES) for path in paths if not path.is_dir()}


def write_files(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_bytes(folder / name, data)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="questgym-")
