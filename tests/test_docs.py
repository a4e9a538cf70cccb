"""The manual's snippets run, its links lead somewhere, and its tables of features are the code's."""

import re

import pytest

from helpers import ROOT
from questgym.envs.core.scenarios import load_scenario
from questgym.envs.registry import REGISTRY, find

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GAMES = sorted({entry.name for entry in REGISTRY.values() if entry.id.startswith("questgym/")})


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]
    return [pytest.param(page, block, id=f"{page.stem}-{i}") for i, (page, block) in enumerate(found)]


def feature_table(game):
    """One row for each feature, or for each family of numbered ones. The enemy's copies are left out."""
    rows = {}
    for name, feature in game.features.items():
        twins = {name.replace("enemy_", ours, 1) for ours in ("ally_", "own_")} - {name}
        if not twins & game.features.keys():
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
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("name", GAMES)
def test_a_games_page_lists_its_features(name, request):
    page = ROOT / "docs" / f"{name}.md"
    text = page.read_text(encoding="utf-8")
    before, _, after = re.split(r"(?<=<!-- features -->\n)(.*)(?=<!-- end -->)", text, flags=re.DOTALL)
    expected = f"{before}{feature_table(find(name).game)}\n{after}"
    if request.config.getoption("--update-golden"):
        page.write_text(expected, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == expected
