"""The package is laid out, and its imports run, as the architecture page says."""

import ast
import tomllib

import pytest

from helpers import ROOT

LAYERS = ["envs", "agents", "train", "scripts"]
SOURCES = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]


def imports_of(path):
    """Dotted names, with the package's own given from the repository's root."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = path.relative_to(ROOT).parts[: -node.level] if node.level else ()
            yield from (".".join([*base, *filter(None, [node.module]), alias.name]) for alias in node.names)


def test_imports_run_one_way():
    backwards = [
        (str(path), name)
        for path in SOURCES
        for name in imports_of(path)
        if name.partition(".")[0] in ["questgym", *LAYERS[LAYERS.index(path.relative_to(ROOT).parts[0]) + 1 :]]
    ]
    assert backwards == []


@pytest.mark.parametrize("folder", [path.parent for path in ROOT.glob("envs/*/rules.py")], ids=lambda path: path.name)
def test_a_game_imports_no_framework_and_no_shared_code_imports_the_game(folder):
    own = {name.partition(".")[0] for path in folder.glob("*.py") for name in imports_of(path)}
    assert not own & {"gymnasium", "pettingzoo", "pygame"}
    shared = [path for path in SOURCES if path.parent != folder]
    assert [path for path in shared if any(folder.name in name for name in imports_of(path))] == []


def test_every_folder_of_source_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {"questgym"} | {
        ".".join(["questgym", *path.parent.relative_to(ROOT).parts]) for path in SOURCES
    }
