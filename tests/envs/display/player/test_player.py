"""The pages, in a real browser: the one that `QUESTGYM_BROWSER` names, or else any Chromium on the path."""

import base64
import io
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from helpers import every_game, open_batch
from questgym.agents import load_agent, review
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.match import Match
from questgym.envs.display.player.page import pack, player_page
from questgym.envs.display.player.reel import Reel

DUEL = "questgym/DarkestCombatDuel-v0"
NAMED = os.environ.get("QUESTGYM_BROWSER")
BROWSER = next(
    filter(None, map(shutil.which, [NAMED] if NAMED else ["chromium", "chromium-browser", "google-chrome"])), None
)


@pytest.fixture(scope="module")
def browser():
    if not (BROWSER or NAMED):
        pytest.skip("there is no Chromium; install one, or name it in QUESTGYM_BROWSER")
    assert BROWSER, f"there is no {NAMED}"
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens some HTML. The test fails if that logs anything, raises, or asks for any other file."""
    faults, contexts = [], []

    def open_page(html, **options):
        (path := tmp_path / "page.html").write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "data:")) or faults.append(request.url)
        )
        page.goto(path.as_uri())
        page.wait_for_function("!document.querySelector('questgym-player:not([ready])')")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def story():
    return review("random", DUEL, 1)


@pytest.fixture(scope="module")
def html(story):
    return story.as_html()


def picture(page, which=0):
    return page.locator("canvas").nth(which).evaluate("canvas => canvas.toDataURL()")


def reel_of(env_id, frames, scenario=None):
    reel = Reel("A title", "a caption", frames)
    Match(open_batch(env_id, 1, scenario=scenario), reel).watch(load_agent("random", env_id).actor, 0)
    return reel


@every_game
def test_the_browser_draws_what_pygame_does(visit, env_id):
    reel = reel_of(env_id, 50, {"extends": "classic", "seconds": 20} if "Crash" in env_id else None)
    reel.moments, reel.decisions = [each._replace(decisions=0) for each in reel.moments[:: len(reel.moments) // 4]], []
    page, canvas, frames = visit(player_page(reel, pack(reel))), Canvas(reel.view.size), []
    for moment in reel.moments:
        reel.view.draw(canvas, moment.scene)
        theirs = Image.open(io.BytesIO(base64.b64decode(picture(page).partition(",")[2]))).convert("RGB")
        frames.append(
            [
                np.array(each.resize((120, 80), Image.Resampling.BOX), int)
                for each in (Image.fromarray(canvas.pixels()), theirs)
            ]
        )
        page.keyboard.press("ArrowRight")
    for i, (_, theirs) in enumerate(frames):
        distances = [np.abs(ours - theirs).mean() for ours, _ in frames]
        assert (np.argmin(distances), min(distances) < 4.5) == (i, True)  # Of 255. Fonts and edges differ.


def test_a_reel_keeps_every_decision_and_a_bounded_number_of_other_moments():
    reel = reel_of("questgym/DarkestCombat-v0", 40)
    assert 20 <= len(reel.moments) - len(reel.decisions) - 1 <= 40
    assert [each.seconds for each in reel.moments] == sorted(each.seconds for each in reel.moments)


def test_the_keys_and_the_buttons_move_the_picture(visit, html):
    page = visit(html)
    seen = [picture(page)]
    for move in ("ArrowRight", "ArrowRight", "End"):
        page.keyboard.press(move)
        seen.append(picture(page))
    assert len(set(seen)) == 4
    page.keyboard.press("Home")
    for button, expected in (("Step", 1), ("Step", 2), ("Back", 1), ("Back", 0)):
        page.get_by_role("button", name=button, exact=True).click()
        assert picture(page) == seen[expected]
    page.locator(".scrubber").fill(page.locator(".scrubber").get_attribute("max"))
    assert picture(page) == seen[-1]


def test_it_plays_pauses_and_changes_speed(visit, html):
    page = visit(html)
    page.clock.install()
    page.clock.pause_at(2e9)

    def run(*keys):
        for key in keys:
            page.keyboard.press(key)
        page.clock.run_for(1000)
        return int(page.locator(".scrubber").input_value())

    plain = run("Space")
    assert run("Space") == plain > 10
    assert run("Home", "ArrowUp", "Space") == pytest.approx(2 * plain, abs=4)


def test_a_mistake_is_marked_on_the_curve_and_a_click_goes_there(visit, story, html):
    page, first = visit(html), min(story.mistakes, key=lambda each: each.step)
    expect(page.locator("circle.mistake")).to_have_count(len(story.mistakes))
    page.locator("circle.mistake").last.click()
    expect(page.locator(".when")).to_contain_text(f"Step {max(each.step for each in story.mistakes)} of")
    page.keyboard.press("m")
    expect(page.locator(".verdict")).to_contain_text(f"lost {first.loss:.3f}. Better: {first.labels[first.best]}")
    expect(page.locator("tr")).to_have_count(len(first.labels) + 1)


def test_two_players_in_a_notebook_each_take_their_own_keys(visit, story):
    page = visit(story._repr_html_() * 2)
    before = picture(page)
    page.locator("questgym-player").last.press("End")
    assert picture(page) == before != picture(page, 1)


def test_a_report_fits_a_phone_follows_its_colours_and_keeps_names_as_text(visit, command):
    name = "<script>alert(1)<img src=x onerror=alert(1)>"
    Path(f"{name}.py").write_text("def act(obs, mask):\n    return mask.argmax()")
    renamed = "--set", "classes.crusader.name=</script><script>alert(1)"
    command("tournament", DUEL, f"{name}.py", "random", *renamed, "--episodes", 3, "--report", "t.html")
    command("watch", DUEL, f"{name}.py", *renamed, "--out", "w.html")
    grounds = set()
    for file, scheme in (("t.html", "light"), ("w.html", "dark")):
        page = visit(
            Path(file).read_text(encoding="utf-8"), viewport={"width": 360, "height": 700}, color_scheme=scheme
        )
        page.locator("questgym-player").first.press("End")
        assert name in page.locator("body").inner_text()
        expect(page.locator(".narration").first).to_contain_text("</script><script>alert(1) uses")
        assert page.evaluate("[document.scripts.length, document.documentElement.scrollWidth]") == [1, 360]
        grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
