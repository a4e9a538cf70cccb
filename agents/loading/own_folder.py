"""A user's file runs with its own folder's modules and files, whatever else this process has loaded."""

import os
import site
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self

from .sources import Sources

PREFIX = "questgym_agent_"
"""Of the names under which users' modules stay in `sys.modules`, where they shadow nothing."""
_lock = threading.RLock()


class OwnFolder:
    """While it is `entered`, its modules come before any but a library's. For named data, it is the current folder."""

    def __init__(self, folder: Path, sources: Sources) -> None:
        self._folder, self._sources, self._is_entered = str(folder.absolute()), sources, False
        self._names = {path.stem for path in folder.glob("*.py")} | {path.parent.name for path in folder.glob("*/*.py")}
        self._names -= {"__main__", "__init__"}
        self._has_data = any(not path.lower().endswith(".py") for path in sources)
        self.modules, self._added_path = dict[str, ModuleType](), list[str]()

    def __reduce__(self) -> tuple[Any, ...]:
        return OwnFolder, (Path(self._folder), self._sources)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def make_picklable(self, prefix: str) -> None:
        """Pickle finds a class by its module's name, and their own names hold only while it is entered."""
        for name, module in self.modules.items():
            sys.modules[alias := f"{prefix}_{name.replace('.', '_')}"] = module
            for value in vars(module).values():
                if isinstance(value, type | FunctionType) and value.__module__ == name:
                    value.__module__ = alias

    def defines(self, function: FunctionType) -> bool:
        return function.__code__.co_filename.startswith(self._folder + os.sep) and not is_a_library(function.__module__)

    def around(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            with self.entered():
                return method(*arguments, **keywords)

        return call

    @contextmanager
    def entered(self, alone: bool = True) -> Iterator[None]:
        """If `alone`, other threads wait to enter any folder."""
        if self._is_entered:
            yield
            return
        with _lock if alone else nullcontext(), chdir(self._folder) if self._has_data else nullcontext():
            hidden, outer_path, self._is_entered = self._hide_namesakes(), list(sys.path), True
            sys.modules.update(self.modules)
            sys.meta_path.insert(0, self)
            sys.path[:] = inner_path = [*self._added_path, *outer_path, self._folder]  # For processes that it starts.
            count = len(sys.modules)
            try:
                yield
            finally:
                if len(sys.modules) > count:
                    self._claim(list(sys.modules.items())[count:], outer_path, hidden)
                for name in self.modules:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)
                sys.meta_path.remove(self)
                self._restore_path(inner_path, outer_path)
                self._is_entered = False

    def _claim(self, new: list[tuple[str, ModuleType]], outer_path: list[str], hidden: Mapping[str, Any]) -> None:
        """Those that lie in it, unless the program would import the very same."""
        for name, module in new:
            if self._holds(module) and not is_a_library(top := name.partition(".")[0]):
                theirs = None if top in hidden else PathFinder.find_spec(top, outer_path)
                if not (theirs and theirs.origin and theirs.origin == _places(sys.modules.get(top))[0]):
                    self.modules[name] = module

    def _restore_path(self, inner: list[str], outer: list[str]) -> None:
        """What it has added of its own folders is kept for its next turn. A library's additions stay."""
        added = [each for each in sys.path if each not in inner] if sys.path != inner else []
        own = [each for each in added if os.path.abspath(each).startswith(self._folder) and "site-packages" not in each]  # noqa: PTH100
        self._added_path[:0], sys.path[:] = own, [*outer, *(each for each in added if each not in own)]

    def _hide_namesakes(self) -> dict[str, ModuleType]:
        names = [name for name in self.modules if name in sys.modules]
        for name in self._names & sys.modules.keys():
            if not (is_a_library(name) or self._holds(module := sys.modules[name], directly=True)):
                names.append(name)
                names += [each for each in sys.modules if each.startswith(f"{name}.")] if _places(module)[1:] else []
        return {name: sys.modules.pop(name) for name in set(names)}

    def _holds(self, module: ModuleType, directly: bool = False) -> bool:
        if not (place := _places(module)[-1]):
            return False
        return os.path.dirname(place) == self._folder if directly else place.startswith(self._folder + os.sep)  # noqa: PTH120

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names or is_a_library(name):
            return None
        spec = PathFinder.find_spec(name, path or [self._folder])
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin, self.code_of)
        return spec

    def code_of(self, path: str) -> CodeType:
        return compile(self._sources[path] if path in self._sources else Path(path).read_bytes(), path, "exec")


@dataclass
class AtHome:
    """A function that is called in its own folder."""

    __wrapped__: Callable[..., Any]
    folder: OwnFolder

    def __call__(self, *arguments: Any) -> Any:
        with self.folder.entered():
            return self.__wrapped__(*arguments)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code_of: Callable[[str], CodeType]) -> None:
        super().__init__(name, path)
        self._code_of = code_of

    def get_code(self, fullname: str) -> CodeType:
        return self._code_of(self.path)


def _places(module: object) -> list[str]:
    """Its file, and then a package's folders. This runs no code of a lazy module."""
    fields = getattr(module, "__dict__", {})
    return [fields.get("__file__") or "", *(getattr(fields.get("__spec__"), "submodule_search_locations", None) or ())]


def is_a_library(name: str) -> bool:
    """A library wins over a folder's module, so that an entry called random.py or ray.py breaks no other there."""
    return _is_installed(name.partition(".")[0])


@cache
def _is_installed(name: str) -> bool:
    if name in sys.stdlib_module_names or name == "questgym":
        return True
    spec = PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()])
    return bool(spec and spec.origin)
