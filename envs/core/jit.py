"""Compiling with numba, and the cache that makes the next start quick."""

import hashlib
import importlib
import inspect
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
import platformdirs
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from .starting import without_collecting

F = TypeVar("F", bound=Callable[..., Any])

# Rules allocate nothing, so they need no reference counts; and they never divide by zero, so they need no check.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_UNUSED_SECONDS = 30 * 24 * 3600
_LOCK = threading.Lock()


def rule(function: F) -> F:
    """Mark a plain function as callable from compiled code. Called from Python, it stays a plain function."""
    register_jitable(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
    return function


def large_rule(function: F) -> F:
    """A rule that stays a call even below an inlined one, because copies of it would be slow to compile."""
    register_jitable(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=False)(function)
    return function


def inlined_rule(function: F) -> F:
    """A rule that is copied into its callers, along with every plain rule that it calls.

    A function that several games call with records of their own must be one: numba's symbol for it need not tell those
    records apart, so one game's cached code could call another's.
    """
    register_jitable(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)(function)
    return function


@inlined_rule
def index(place: int) -> int:
    """Says that a place is not negative, which spares the compiled code Python's counting from the end."""
    return place & 0xFFFF


def named_for(owner: str) -> Callable[[F], F]:
    """Give a closure a name of its own. numba's symbols and cache files go by name, and closures share one."""

    def rename(function: F) -> F:
        function.__qualname__ = f"{function.__name__}_{owner.encode().hex()}"
        return function

    return rename


def cache_root() -> Path:
    return Path(os.environ.get("QUESTGYM_CACHE_DIR") or platformdirs.user_cache_path("questgym")) / "compiled"


def compile_kernel(function: F, example: Sequence[object], uses: Iterable[Callable[..., Any]], title: str) -> F:
    """Compile `function` for arguments like `example`, or load it from the cache.

    numba notices edits to the kernel's own file only, so the cache folder is keyed on every source file that stands
    beside `function` or beside one of the functions that it `uses`.
    """
    if numba.config.DISABLE_JIT:
        return function
    signature = tuple(numba.typeof(argument) for argument in example)
    with _LOCK:
        folder = _cache_folder(function.__qualname__, [function, *uses])
        if sys.stderr and sys.stderr.isatty() and not (folder and any(folder.rglob("*.nbc"))):
            print(f"Compiling {title}; later runs start at once.", file=sys.stderr)
        for _ in range(2):
            if folder is None or not _make_writable(folder):
                break
            try:
                return _compile(function, signature, folder)
            except numba.core.errors.NumbaError:
                raise
            except Exception:  # A damaged cache file can fail to unpickle in almost any way.
                shutil.rmtree(folder, ignore_errors=True)
        return _compile(function, signature, None)


def _compile(function: F, signature: tuple[Any, ...], folder: Path | None) -> F:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or "")  # Read once, as the dispatcher is made.
    try:
        kernel: Any = numba.njit(function, cache=folder is not None, nogil=True, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = users_folder
    with without_collecting():
        loaded = folder is not None and _load(kernel, signature)
    if not loaded:
        kernel.compile(signature)
    kernel.disable_compile()
    compiled: F = kernel
    return compiled


def _load(kernel: Any, signature: tuple[Any, ...]) -> bool:
    """From the cache, if it is there. `compile` would first import all that numba can compile, which takes far longer.

    These are numba's private names. If they change, `compile` still finds the cache.
    """
    with global_compiler_lock, suppress(AttributeError, TypeError):
        link_runtime()
        if (found := kernel._cache._load_overload(signature, kernel.targetctx)) is not None:
            kernel.add_overload(found)
            return True
    return False


def link_runtime() -> None:
    """Give LLVM the addresses of what compiled code may call."""
    if not numba.config.DISABLE_JIT:
        rtsys.initialize(numba.core.registry.cpu_target.target_context)
        importlib.import_module("numba.cpython.hashing")


def _cache_folder(name: str, functions: Iterable[Callable[..., Any]]) -> Path | None:
    sources = {Path(inspect.getfile(function)) for function in functions}
    digest = hashlib.sha256(f"{name} {sys.version} {numba.__version__} {np.__version__}".encode())
    digest.update(f"{numba.config.BOUNDSCHECK} {numba.config.OPT!r}".encode())
    try:
        for path in sorted(sources | {sibling for source in sources for sibling in source.parent.glob("*.py")}):
            digest.update(path.read_bytes())
    except OSError:  # Rules typed into a notebook have no file to key on.
        return None
    return cache_root() / digest.hexdigest()[:24]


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
