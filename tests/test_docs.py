"""The manual's snippets run, its links lead somewhere, and its tables are the code's."""

import importlib
import inspect
import itertools
import json
import re
import shlex
from types import SimpleNamespace

import pytest

from helpers import ROOT
from questgym.envs.core.registry import REGISTRY, find
from questgym.envs.core.scenario.content import as_table
from questgym.envs.core.scenario.loading import load_scenario
from questgym.scripts.main import _parser
from questgym.scripts.options import tasks_from
from questgym.train.settings import NativeSettings, PPOSettings

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
GAMES = sorted({entry.game.name for entry in REGISTRY.values() if entry.id.startswith("questgym/")})
MODULES = re.findall(r"^## (.*)", (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), re.MULTILINE)


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]
    return [pytest.param(page, block, id=f"{page.stem}-{i}") for i, (page, block) in enumerate(found)]


def action_table(game):
    """One row for each action, or for each run of them that differ only in their numbers."""
    lines = ["| Actions | Named |", "|---|---|"]
    for _, run in itertools.groupby(enumerate(game.action_names), lambda action: re.sub(r"\d+", "", action[1])):
        actions = list(run)
        ends = dict([actions[0], actions[-1]])
        lines.append(f"| {' to '.join(map(str, ends))} | `{'` to `'.join(ends.values())}` |")
    return "\n".join(lines)


def feature_table(game):
    """One row for each feature, or for each family of numbered ones. Copies of others are left out."""
    rows, inherited = {}, find("combat").game.features if game.name == "expedition" else ()
    for name, feature in game.features.items():
        twins = {name.replace("enemy_", ours, 1) for ours in ("ally_", "own_")} - {name}
        if not twins & game.features.keys() and name not in inherited:
            rows.setdefault((re.sub(r"\d+", "N", name), feature), None)
    lines = [
        f"The observation has {len(game.features)} features.",
        "",
        "| Feature | Meaning | Divided by |",
        "|---|---|---|",
    ]
    return "\n".join(lines + [f"| `{name}` | {feature.meaning} | {feature.scale:g} |" for name, feature in rows])


@pytest.mark.parametrize(("page", "code"), blocks("python"))
def test_python_snippets_run(page, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(code, str(page), "exec"), {"__name__": "snippet"})


@pytest.mark.parametrize(("page", "text"), blocks("toml"))
def test_scenarios_on_a_games_page_load(page, text, tmp_path):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    game = find(page.stem).game
    assert load_scenario(game, tmp_path / "mine.toml") != load_scenario(game, "classic")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / link if link else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(("kind", "table"), [("actions", action_table), ("features", feature_table)])
def test_a_games_page_has_the_codes_own_tables(name, kind, table, request):
    page = ROOT / "docs" / f"{name}.md"
    text = page.read_text(encoding="utf-8")
    before, _, after = re.split(rf"(?<=<!-- {kind} -->\n)(.*?)(?=<!-- end -->)", text, maxsplit=1, flags=re.DOTALL)
    expected = f"{before}{table(find(name).game)}\n{after}"
    if request.config.getoption("--update-golden"):
        page.write_text(expected, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == expected


@pytest.mark.parametrize(("page", "text"), blocks("sh"))
def test_commands_parse_and_name_real_games_scenarios_and_targets(page, text, monkeypatch):
    monkeypatch.chdir(ROOT)
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    for program, *words in (shlex.split(line.partition(" > ")[0], comments=True) for line in lines):
        assert program in ("questgym", "make", "source", "python", "pip", "ray", "cd", "export")
        if program == "cd":  # Its game would stay registered; the example's own test runs these.
            break
        if program == "make":
            assert re.search(rf"^(\w+ )*{words[0]}( \w+)*:", (ROOT / "Makefile").read_text(), re.MULTILINE)
        if program == "questgym" and getattr(options := _parser().parse_args(words), "game", "") not in (
            "",
            None,
            "mine.json",
        ):
            options = SimpleNamespace(**{"scenario": [], "set": [], "opponent": None, "split": None} | vars(options))
            options.scenario = [each for each in options.scenario if each != "mine.toml"]  # The reader's own.
            tasks_from(options)


def test_the_table_of_settings_is_the_codes():
    text = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    rows = re.findall(
        r"^\| (`[^|]*) \| ([\[\d].*?) \|", text[text.index("## Settings") : text.index("## More")], re.MULTILINE
    )
    shown = [zip(re.findall(r"\w+", keys), json.loads(f"[{values}]"), strict=True) for keys, values in rows]
    assert dict(itertools.chain(*shown)) == {
        key: value for key, value in (as_table(NativeSettings()) | as_table(PPOSettings())).items() if key != "inputs"
    }


@pytest.mark.parametrize("name", MODULES)
def test_the_api_reference_has_each_public_name_with_its_true_signature(name):
    module, text = importlib.import_module(name), (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    section = text.partition(f"## {name}\n")[2].partition("\n## ")[0]
    shown = dict(re.findall(r"`(\w+)(\(.*?\))?`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))))
    assert sorted(shown) == sorted(module.__all__)
    for each, listed in shown.items():
        if listed:
            parameters = inspect.signature(getattr(module, each)).parameters.values()
            actual = inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])
            assert re.fullmatch(re.escape(listed).replace(re.escape("..."), r"(<.*?>|\(.*?\))"), str(actual))
