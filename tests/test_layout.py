"""The package is laid out, and its imports run, as the architecture page says."""

import ast
import graphlib
import pkgutil
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import pytest

from helpers import ROOT
from questgym.envs import kit

LAYERS = ["envs", "agents", "train", "scripts"]
SOURCES = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EMBEDS = {"darkest_expedition": "darkest_combat"}
every_game_folder = pytest.mark.parametrize(
    "folder", [path.parent for path in ROOT.glob("envs/*/rules.py")], ids=lambda path: path.name
)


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


def imports_under(folder):
    return {name for path in (ROOT / folder).rglob("*.py") for name in imports_of(path)}


def test_the_core_imports_nothing_else_of_ours():
    ours = {name for name in imports_under("envs/core") if name.partition(".")[0] in LAYERS}
    assert {name for name in ours if not name.startswith("envs.core.")} == set()


@every_game_folder
def test_a_game_imports_no_framework_and_no_shared_code_imports_the_game(folder):
    assert not {name.partition(".")[0] for name in imports_under(folder)} & {"gymnasium", "pettingzoo", "pygame"}
    hosts = [ROOT / "envs" / host for host, guest in EMBEDS.items() if guest == folder.name]
    shared = [path for path in SOURCES if not {folder, *hosts} & set(path.parents)]
    assert [path for path in shared if any(folder.name in name for name in imports_of(path))] == []


@every_game_folder
def test_a_built_in_game_needs_nothing_that_the_kit_lacks_but_devices_for_speed(folder):
    public = {f"envs.kit.{name}" for name in kit.__all__}
    for module in (kit.shapes, kit.theme, kit.widgets):
        public |= {f"{module.__name__.removeprefix('questgym.')}.{name}" for name in module.__all__}
    speed = (
        "envs.core.compile.",
        *(f"envs.core.records.{name}" for name in ("NarrowRecord", "Short", "dtype_of", "reader_of")),
    )
    ours = {name for name in imports_under(folder) if name.startswith("envs.")}
    own = f"envs.{folder.name}.", f"envs.{EMBEDS.get(folder.name)}."
    assert {name for name in ours - public if not name.startswith((*own, *speed))} == set()


@every_game_folder
def test_a_games_rules_do_not_import_its_view(folder):
    rules = [path for path in folder.rglob("*.py") if path.name != "game.py" and path.parent.name != "view"]
    assert [path for path in rules if any(".view." in name for name in imports_of(path))] == []


def test_only_the_compile_folder_knows_numba_and_only_one_file_its_private_names():
    users = {path for path in SOURCES if any(name.startswith(("numba", "llvmlite")) for name in imports_of(path))}
    assert {path.parent for path in users} == {ROOT / "envs/core/compile"}
    assert [path.name for path in users if re.search(r"numba\.(core|cpython)|\._cache", path.read_text())] == [
        "internals.py"
    ]


def test_parsed_arguments_stay_in_their_commands_own_file():
    assert {path.name for path in SOURCES if "Namespace" in path.read_text() and path.parent.name != "commands"} == {
        "options.py"
    }
    between = [name for name in imports_under("scripts") if name.startswith("scripts.commands.")]
    assert [name for name in between if name.count(".") > 2] == []


def test_each_folder_is_small_says_what_it_holds_and_is_listed_for_the_wheel():
    sizes = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 13 and folder.name != "commands"} == {}
    packages = {".".join(["questgym", *path.parent.relative_to(ROOT).parts]) for path in SOURCES}
    assert [name for name in packages if not pkgutil.resolve_name(name).__doc__] == []
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == {"questgym"} | packages


def test_every_library_that_is_imported_is_declared():
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    extras = [
        each for name, extra in PROJECT["project"]["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    declared, owners = set(map(plain, PROJECT["project"]["dependencies"] + extras)), packages_distributions()
    imported = {name.partition(".")[0] for layer in LAYERS for name in imports_under(layer)}
    libraries = imported - {
        *LAYERS,
        *sys.stdlib_module_names,
        "__version__",
        "QuestGymError",
        "QuestGymWarning",
    }
    assert [name for name in libraries if not declared & set(map(plain, owners[name]))] == []


def test_no_modules_import_each_other_in_a_circle():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in SOURCES}
    needs = {
        module: {each for name in imports_of(path) for each in (name, name.rpartition(".")[0]) if each in modules}
        for module, path in modules.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(modules)
