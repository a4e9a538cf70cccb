"""A user's file runs with its own folder's modules and files, whatever else this process has loaded."""

import ast
import os
import site
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from modulefinder import ModuleFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Self

Sources = Mapping[str, bytes]
"""By absolute path: the code that a file needs, and with no bytes, the data beside it that it names."""
_lock = threading.RLock()


@dataclass(frozen=True)
class Snapshot:
    """The spec of a file, with its code as it was. An edit in mid-run then changes nothing."""

    spec: str
    sources: Sources

    def __fspath__(self) -> str:
        return self.spec


def needed_by(source: Path) -> set[Path]:
    """The code that it imports from its own folder, and any file or folder there whose name that code spells out."""
    folder, finder = source.parent, ModuleFinder([str(source.parent)])
    try:
        finder.run_script(str(source))
        sources = {Path(path) for module in finder.modules.values() if (path := vars(module)["__file__"])}
        nodes = [node for path in sources if path.suffix == ".py" for node in ast.walk(ast.parse(path.read_bytes()))]
    except (SyntaxError, ValueError, OSError, AttributeError):  # Loading it will say what is wrong.
        return {source}
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    named = (folder / text for text in texts if ".." not in text and not os.path.isabs(text))  # noqa: PTH117
    return sources | set(filter(os.path.exists, named)) - {folder}


def sources_of(path: Path) -> Sources:
    readable = (each for each in needed_by(path) if os.access(each, os.R_OK))
    return {str(each): each.read_bytes() if each.suffix.lower() == ".py" else b"" for each in readable}


class OwnFolder:
    """While it is `entered`, its modules come before any but a library's. For named data, it is the current folder."""

    def __init__(self, folder: Path, sources: Sources) -> None:
        self._folder, self._sources, self._is_entered = str(folder.absolute()), sources, False
        self._names = {path.stem for path in folder.glob("*.py")} | {path.parent.name for path in folder.glob("*/*.py")}
        self._names -= {"__main__", "__init__"}
        self._has_data = any(not path.lower().endswith(".py") for path in sources)
        self._modules: dict[str, ModuleType] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return OwnFolder, (Path(self._folder), self._sources)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def defines(self, function: Any) -> bool:
        module = function.__module__
        return bool(module in self._modules or module.startswith("questgym_agent_"))

    def around(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            with self.entered():
                return method(*arguments, **keywords)

        return call

    @contextmanager
    def entered(self) -> Iterator[None]:
        if self._is_entered:
            yield
            return
        with _lock, chdir(self._folder) if self._has_data else nullcontext():
            hidden, self._is_entered = self._hide_namesakes(), True
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            sys.path.append(self._folder)  # For the processes that it starts.
            count = len(sys.modules)
            try:
                yield
            finally:
                new = list(sys.modules.items())[count:] if len(sys.modules) > count else ()
                self._modules |= {name: it for name, it in new if self._holds(it) and not is_a_library(name)}
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)
                sys.meta_path.remove(self)
                if self._folder in sys.path:
                    del sys.path[-1 - sys.path[::-1].index(self._folder)]
                self._is_entered = False

    def _hide_namesakes(self) -> dict[str, ModuleType]:
        names = [name for name in self._modules if name in sys.modules]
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
