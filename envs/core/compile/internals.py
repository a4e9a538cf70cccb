"""Every private name of numba's that is used. All but the last only save time, and are done without if they go."""

import hashlib
import importlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

_GONE = (AttributeError, ImportError, TypeError)


def known_options(**options: bool) -> dict[str, bool]:
    """Those of some undocumented options of `jit` that this numba still has."""
    with suppress(*_GONE):
        from numba.core.cpu import CPUTargetOptions

        return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}
    return {}


def link_runtime() -> bool:
    """Give LLVM the addresses of what compiled code may call, as compiling would. Returns whether that was done."""
    with suppress(*_GONE):
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        if not numba.config.DISABLE_JIT:
            rtsys.initialize(cpu_target.target_context)
            importlib.import_module("numba.cpython.hashing")
            return True
    return False


def key_by_folder(kernel: Any, folder: Path) -> None:
    """The folder's name stands for all the code. numba's own key has a pickle of the closure, which is not stable."""
    with suppress(*_GONE):
        from numba.core.caching import IndexDataCacheFile

        kernel._cache._cache_file = IndexDataCacheFile(str(folder), "kernel", 0)
        kernel._cache._index_key = lambda signature, codegen: (signature, codegen.magic_tuple())


def load_cached(kernel: Any, signature: tuple[Any, ...]) -> bool:
    """Returns whether it was there. `compile` finds it too, but first imports all that numba can compile."""
    with suppress(*_GONE):
        from numba.core.compiler_lock import global_compiler_lock

        with global_compiler_lock:
            if link_runtime() and (found := kernel._cache._load_overload(signature, kernel.targetctx)) is not None:
                kernel.add_overload(found)
                return True
    return False


def name_records_by_layout() -> None:
    """numba's symbols number records in the order that a process meets them.

    Two games that share a rule, and were compiled in different processes, could then have one symbol for different
    code, and one game would call the other's once both were loaded from the cache.
    """

    def mangling_args(record: Any) -> tuple[str, tuple[int]]:
        return "Record", (int.from_bytes(hashlib.sha256(record.name.encode()).digest()[:8]),)

    numba.types.Record.mangling_args = property(mangling_args)
