"""Compiling a kernel, and the cache that makes the next start quick."""

import hashlib
import inspect
import os
import shutil
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

import llvmlite.binding
import numba
import numpy as np
import platformdirs

from ..errors import MistakeError, say
from .decorators import CHECKS, KERNEL_OPTIONS, UNCOMPILED, F
from .fingerprint import UnhashableError, fingerprint
from .garbage import without_collecting
from .internals import key_by_folder, load_cached
from .mistakes import compiling, explained

_UNUSED_SECONDS = 30 * 24 * 3600
_LOCK = threading.Lock()
_announced: set[str] = set()
_compiling_seconds = 0.0


def cache_root() -> Path:
    return Path(os.environ.get("QUESTGYM_CACHE_DIR") or platformdirs.user_cache_path("questgym")) / "compiled"


def clock() -> float:
    """Seconds that stand still while a kernel is compiled, so that a first run has as much time as any other."""
    return time.perf_counter() - _compiling_seconds


def compile_kernel(function: F, example: Sequence[object], title: str, checked: bool = False) -> F:
    """Compile `function` for arguments like `example`, or load it from the cache.

    If it is `checked`, a mistake in a rule that it reaches is an error that names the author's file and line.
    """
    if UNCOMPILED:
        return function
    signature = tuple(numba.typeof(argument) for argument in example)
    with _LOCK, compiling(function):
        with without_collecting():
            folder = cache_folder(function, checked)
        if not (folder and any(folder.rglob("*.nbc"))):
            _announce(title, folder)
        for _ in range(2):
            if folder is None or not _make_writable(folder):
                break
            try:
                return _compile(function, signature, folder, checked)
            except (numba.NumbaError, MistakeError):
                raise
            except Exception:  # A full disk, or another process, can spoil the cache in almost any way.
                shutil.rmtree(folder, ignore_errors=True)
        return _compile(function, signature, None, checked)


def cached_text(
    function: Callable[..., Any], example: Sequence[object], title: str, checked: bool, build: Callable[[], str]
) -> tuple[str, Path | None]:
    """Code that numba does not keep for us, under its checksum; and its folder, if it could be kept."""
    kind = f"{zlib.crc32(str([numba.typeof(each) for each in example]).encode()):08x}"
    with _LOCK, without_collecting(), compiling(function):
        folder = cache_folder(function, checked)
        folder = folder if folder and _make_writable(folder) else None
        for path in folder.glob(f"{kind}.*") if folder else ():
            if path.suffix == f".{zlib.crc32(data := path.read_bytes()):08x}":
                return data.decode(), folder
        _announce(title, folder)
        data = build().encode()
    if folder:
        with suppress(OSError):
            (folder / f"{kind}.{zlib.crc32(data):08x}").write_bytes(data)
    return data.decode(), folder


def _announce(title: str, folder: Path | None) -> None:
    if sys.stderr and sys.stderr.isatty() and title not in _announced:
        _announced.add(title)
        say(f"Compiling {title}{'; later runs start at once' if folder else ''}.", file=sys.stderr)


def lazy_kernel(title: str, checked: bool = False) -> Callable[[F], F]:
    """Compile a function when it is first called. Later calls must bring arguments of the same types."""

    def decorate(function: F) -> F:
        compiled: F | None = None

        @wraps(function)
        def call(*arguments: Any) -> Any:
            nonlocal compiled
            compiled = compiled or compile_kernel(function, arguments, title, checked)
            return compiled(*arguments)

        return cast(F, call)

    return decorate


def _compile(function: F, signature: tuple[Any, ...], folder: Path | None, checked: bool) -> F:
    global _compiling_seconds
    for path, seal in _seals(folder).items():
        if not seal.exists():
            path.unlink(missing_ok=True)
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")  # Read once, as the dispatcher is made.
    try:
        kernel: Any = numba.njit(
            function, cache=folder is not None, nogil=True, **KERNEL_OPTIONS | (CHECKS if checked else {})
        )
    finally:
        numba.config.CACHE_DIR = users_folder
    if folder:
        key_by_folder(kernel, folder)
    with without_collecting():
        loaded = folder is not None and load_cached(kernel, signature)
    if not loaded:
        began = time.perf_counter()
        with without_collecting():
            kernel.compile(signature)
        _compiling_seconds += time.perf_counter() - began
        for seal in _seals(folder).values():
            seal.touch()
    kernel.disable_compile()
    compiled: F = explained(kernel, function) if checked else kernel
    return compiled


def _seals(folder: Path | None) -> dict[Path, Path]:
    """For each of numba's files, an empty one named by its checksum. numba would run damaged machine code as it is."""
    seals = {}
    for path in folder.rglob("*.nb[ci]") if folder else ():
        with suppress(FileNotFoundError):  # Another process has removed it.
            seals[path] = path.with_name(f"{zlib.crc32(path.read_bytes()):08x}.sound")
    return seals


def cache_folder(kernel: Callable[..., Any], checked: bool = False) -> Path | None:
    """numba notices edits to the kernel's own file only, so whatever else could change the code is in the name."""
    kernel = inspect.unwrap(kernel)
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    digest = hashlib.sha256(f"{versions} {numba.config.BOUNDSCHECK} {numba.config.OPT!r} {_processor()}".encode())
    try:
        digest.update(f"{kernel.__qualname__} {checked} {fingerprint(kernel)}".encode())
        for path in sorted(Path(__file__).parent.glob("*.py")):
            digest.update(path.read_bytes())
    except (UnhashableError, OSError):
        return None
    return cache_root() / digest.hexdigest()[:24]


@cache
def _processor() -> str:
    """Machines may share a home folder. numba tells their code apart, but two that compile at once take one file."""
    host = llvmlite.binding.get_host_cpu_name(), llvmlite.binding.get_host_cpu_features().flatten()
    return f"{host} {numba.config.CPU_NAME} {numba.config.CPU_FEATURES}"


def _make_writable(folder: Path) -> bool:
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _remove_unused(folder.parent)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)
    except OSError:
        return False
    return True


def _remove_unused(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * 24):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder)
