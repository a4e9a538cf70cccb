"""Reports, in real browsers."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsers import PHONE, only_in_chromium
from helpers import run_python
from questgym.agents import TextAgent, review

DUEL, NAME = "questgym/DarkestCombatDuel-v0", "<script>alert(1)<img src=x onerror=alert(1)>"
BOT = "def act(obs, mask):\n    return mask.argmax()"
OFF_THE_SCREEN = """[...document.querySelectorAll('td, img')]
    .filter(it => it.getBoundingClientRect().right > innerWidth).map(it => it.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def tournament(tmp_path_factory):
    """What it printed, its page, and the folder of its bots, which is not the current one."""
    here, bots = tmp_path_factory.mktemp("here"), tmp_path_factory.mktemp("o'brien")
    (bots / f"{NAME}.py").write_text(BOT)
    (bots / "broken.py").write_text("def act(obs, mask):\n    return 1 / 0")
    (bots / "mine.toml").write_text('extends = "duel"\nclasses.crusader.name = "</script><script>alert(1)"')
    words = ["tournament", DUEL, str(bots), "random", "--scenario", str(bots / "mine.toml"), "--episodes", "3"]
    printed = run_python(f"""
import os
from questgym.scripts.main import main
os.chdir({str(here)!r})
main({[*words, "--report", "t.html"]!r})
""")
    return printed.stdout, (here / "t.html").read_text(encoding="utf-8"), bots


def test_a_report_leads_with_the_terminals_answer_fits_a_phone_and_keeps_names_as_text(visit, tournament):
    printed, html, _ = tournament
    page = visit(html, viewport=PHONE)
    expect(page.locator("h1 + p")).to_have_text(printed.splitlines()[0])
    page.locator("canvas").first.press("End")
    assert NAME in page.locator("body").inner_text()
    expect(page.locator(".narration").first).to_contain_text("</script><script>alert(1) uses")
    assert page.evaluate(OFF_THE_SCREEN) == []
    assert page.evaluate("[document.scripts.length, document.documentElement.scrollWidth <= innerWidth]") == [1, True]
    assert page.locator(".plot").first.evaluate("it => it.naturalWidth") < 450


@only_in_chromium
def test_it_follows_the_readers_colours_and_shows_no_folder_of_the_authors(visit, tournament):
    _, html, bots = tournament
    pages = [visit(html, color_scheme=scheme) for scheme in ("light", "dark")]
    assert len({page.evaluate("getComputedStyle(document.body).backgroundColor") for page in pages}) == 2
    assert bots.parent.name not in html + pages[0].locator("questgym-player").first.get_attribute("aria-label")
    expect(pages[0].locator("body")).to_contain_text("broken.py")


def test_a_path_below_the_current_folder_still_works_and_a_rare_action_is_not_zero(command):
    Path("bots").mkdir()
    rare = "import itertools\nn = itertools.count()\n"
    Path("bots/rare.py").write_text(f"{rare}def act(obs, mask):\n    return mask.argmax() if next(n) else 20")
    command("evaluate", DUEL, Path("bots/rare.py").absolute(), "--episodes", 400, "--report", "r.html")
    html = Path("r.html").read_text(encoding="utf-8")
    assert ("<span>bots/rare.py</span>" in html, "<b>&lt;0.1%</b>" in html, "<b>0.0%</b>" in html) == (
        True,
        True,
        False,
    )


def test_the_scorecards_fit_a_phone(visit, command):
    _, printed, _ = command("benchmark", "--report", "b.html")
    page = visit(Path("b.html").read_text(encoding="utf-8"), viewport=PHONE)
    expect(page.locator("h1 + p")).to_have_text(printed.splitlines()[0])
    assert page.evaluate(OFF_THE_SCREEN) == []


def test_a_models_reply_stands_beside_the_verdict_as_text(visit):
    reply = f"{NAME}</blockquote>\n<move>3</move>"
    page = visit(review(TextAgent(lambda chats: [reply]), DUEL).as_html(), "#step=2", viewport=PHONE)
    assert page.locator(".reply").inner_text() == reply
    expect(page.locator(".verdict")).to_contain_text("Chosen: Bulwark of Faith")
