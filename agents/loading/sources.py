"""The code and data that a user's file needs from its own folder, found without running it."""

import ast
import os
from collections.abc import Mapping
from dataclasses import dataclass
from modulefinder import ModuleFinder
from pathlib import Path

Sources = Mapping[str, bytes]
"""By absolute path: the code that a file needs, and with no bytes, the data beside it that it may open."""


@dataclass(frozen=True)
class Snapshot:
    """The spec of a file, with its code as it was. An edit in mid-run then changes nothing."""

    spec: str
    sources: Sources

    def __fspath__(self) -> str:
        return self.spec


def needed_by(source: Path) -> set[Path]:
    """The code that it imports from its own folder, and any file or folder there whose name that code spells out."""
    return _needed(source, *_code_and_texts(source))


def _needed(source: Path, code: set[Path], texts: set[str]) -> set[Path]:
    named = (source.parent / text for text in texts if ".." not in text and not os.path.isabs(text))  # noqa: PTH117
    return code | set(filter(os.path.exists, named)) - {source.parent}


def sources_of(source: Path) -> Sources:
    """Its data may also be named by an ending alone, as in `f"{level}.json"`."""
    code, texts = _code_and_texts(source)
    endings = tuple(text.lstrip("*") for text in texts if text.lstrip("*")[:-1].startswith("."))
    by_ending = {it for it in source.parent.iterdir() if it.name.endswith(endings) and it.suffix != ".py"}
    readable = (each for each in _needed(source, code, texts) | by_ending if os.access(each, os.R_OK))
    return {str(each): each.read_bytes() if each.suffix.lower() == ".py" else b"" for each in readable}


def _code_and_texts(source: Path) -> tuple[set[Path], set[str]]:
    finder = ModuleFinder([str(source.parent)])
    try:
        finder.run_script(str(source))
        code = {Path(path) for module in finder.modules.values() if (path := vars(module)["__file__"])}
        nodes = [node for path in code if path.suffix == ".py" for node in ast.walk(ast.parse(path.read_bytes()))]
    except (SyntaxError, ValueError, OSError, AttributeError):  # Loading it will say what is wrong.
        return {source}, set()
    return code, {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
