"""The player, in real browsers."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from browsers import PHONE, only_in_chromium
from helpers import every_game, open_batch
from questgym.agents import TextAgent, load_agent, review
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.match import Match
from questgym.envs.display.player.page import pack, player_element, player_page, player_script
from questgym.envs.display.player.reel import Reel

DUEL = "questgym/DarkestCombatDuel-v0"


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


@only_in_chromium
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
        page.keyboard.press("l")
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
    for move in ("ArrowRight", "l", "End"):
        page.locator("canvas").press(move)
        seen.append(picture(page))
    assert len(set(seen)) == 4
    for key in ("Home", "l"):
        page.keyboard.press(key)
    for button, expected in (("Step", 1), ("Step", 2), ("Back", 1), ("Back", 0)):
        page.get_by_role("button", name=button, exact=True).click()
        assert picture(page) == seen[expected]
    page.locator(".scrubber").fill(page.locator(".scrubber").get_attribute("max"))
    assert picture(page) == seen[-1]


@only_in_chromium
def test_it_plays_pauses_and_changes_speed(visit, html):
    page = visit(html)
    page.clock.install()
    page.clock.pause_at(2e9)

    def run(*keys):
        for key in keys:
            page.locator("canvas").press(key)
        page.clock.run_for(1000)
        return int(page.locator(".scrubber").input_value())

    plain = run("Home", "Space")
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


@only_in_chromium
@pytest.mark.parametrize(
    ("gap", "fields", "verdict"),
    [
        (1.282, {"loss_error": 0.1, "offered_again_at": 2}, "It is 1.282 ± 0.10 below BEST, but step 2 can make up"),
        (0.4, {"loss_error": 0.2}, "It is 0.400 ± 0.20 below BEST, which may be noise."),
        (0.004, {}, "It is 0.004 below BEST, which is slight."),
        (0.0002, {}, "A best move."),
    ],
)
def test_a_verdict_gives_the_gap_that_its_table_shows(visit, story, gap, fields, verdict):
    first = story.decisions[0]
    best = next(each for each in first.labels if each != first.action)
    values = dict.fromkeys(first.labels, 0.0) | {best: gap}
    first = replace(first, values=values, value=0.0, loss=gap, is_mistake=False, **fields)
    page = visit(replace(story, decisions=[first, *story.decisions[1:]]).as_html())
    expect(page.locator(".verdict")).to_contain_text(verdict.replace("BEST", first.labels[best]))


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 900}])
def test_a_long_unread_reply_has_room_starts_at_its_top_and_is_valued_in_the_table(visit, viewport):
    story = review(TextAgent(lambda chats: ["Let me think. " * 400]), DUEL)
    page, first = visit(story.as_html(), viewport=viewport), story.decisions[0]
    expect(page.locator(".verdict")).to_contain_text(f"an unread reply. The turn was wasted. It is {first.loss:.3f}")
    expect(page.locator("tr.taken")).to_contain_text(f"{abs(first.value):.3f}")
    assert page.locator(".reply").bounding_box()["height"] > 300
    assert page.locator(".reply").evaluate("box => { box.scrollTop = 50; return box.scrollTop }") > 0
    page.keyboard.press("l")
    assert page.locator(".reply").evaluate("box => box.scrollTop") == 0


def test_two_players_in_a_notebook_each_take_their_own_keys(visit, story):
    page = visit(story._repr_html_() * 2)
    before = picture(page)
    page.locator("canvas").last.press("l")
    assert picture(page) == before != picture(page, 1)


def test_it_leaves_space_and_the_arrows_to_the_controls_and_the_page_and_says_its_keys(visit, html):
    page = visit(html, viewport={"width": 700, "height": 400})
    expect(page.get_by_role("group", name="Player: Darkest Combat")).to_contain_text("K plays or pauses")
    page.keyboard.press("ArrowDown")
    page.wait_for_function("scrollY > 0")
    page.get_by_role("button", name="Step", exact=True).press("Space")
    expect(page.locator(".when")).to_contain_text("Step 2 of")
    expect(page.locator(".play")).to_have_text("Play")
    page.get_by_label("Speed").press("ArrowDown")
    expect(page.get_by_label("Speed")).to_have_value("2")


def test_on_a_phone_the_worst_mistake_its_picture_and_its_verdict_are_on_the_first_screen(visit, story, html):
    page, worst = visit(html, viewport=PHONE), story.mistakes[0]
    page.locator(".mistakes button").first.click()
    expect(page.locator(".summary")).to_contain_text(f"at step {worst.step}, lost {worst.loss:.3f}")
    expect(page.locator(".verdict")).to_contain_text(f"lost {worst.loss:.3f}")
    for part in (".summary", ".mistakes", "canvas", ".verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("scrollY") == 0


def test_a_moment_has_a_link(visit, html):
    page = visit(html, "#step=3+2")
    expect(page.locator(".when")).to_contain_text("Step 3 of")
    page.keyboard.press("l")
    page.wait_for_function("location.hash === '#step=4'")
    page.reload()
    expect(page.locator(".when")).to_contain_text("Step 4 of")
    expect(visit(html, "#step=9999").locator(".when")).to_contain_text("Step 1 of")


def test_a_page_may_open_it_at_a_step(visit, story):
    page = visit(player_element(story.packed(False), step=3) + player_script())
    expect(page.locator(".when")).to_contain_text("Step 3 of")


def test_a_new_decision_shows_the_top_of_its_actions(visit):
    reel = reel_of("questgym/DarkestCombat-v0", 10)
    page = visit(player_page(reel, pack(reel)), viewport=PHONE)
    page.locator(".actions").evaluate("list => { list.style.flex = '0 0 30px'; list.scrollTop = 20 }")
    assert page.locator(".actions").evaluate("list => list.scrollTop") > 0
    page.keyboard.press("l")
    assert page.locator(".actions").evaluate("list => list.scrollTop") == 0


@only_in_chromium
def test_in_print_the_curve_fits_and_the_verdict_shows(visit, story, html):
    page = visit(html, f"#step={story.mistakes[0].step}")
    page.emulate_media(media="print")
    expect(page.locator(".verdict")).to_be_visible()
    expect(page.locator(".verdict")).to_contain_text("Better:")
    edges = "svg => { svg.style.width = '200px'; return [svg.querySelector('.curve'), svg].map(RIGHT) }"
    curve, frame = page.locator("svg").evaluate(edges.replace("RIGHT", "it => it.getBoundingClientRect().right"))
    assert curve <= frame
