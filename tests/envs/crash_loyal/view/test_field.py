"""What a person sees of a match: figures that can be told apart, and places in words."""

from itertools import combinations

import pytest

from helpers import open_batch
from questgym.envs.crash_loyal import rules
from questgym.envs.crash_loyal.state import ARCHER, GIANT, NORTH, SOUTH, SWORDSMAN
from questgym.envs.crash_loyal.view.drawing import View
from questgym.envs.crash_loyal.view.field import FIELD
from questgym.envs.crash_loyal.view.places import in_words, own_frame
from questgym.envs.display.drawing.canvas import Canvas
from questgym.envs.display.match import Match
from questgym.envs.display.player.reel import Reel
from questgym.envs.display.presentation import Scene


def new_match():
    match = Match(open_batch("questgym/CrashLoyal-v1", 1, opponent="idle"), Reel("", ""))
    match.begin(0)
    return match


def silhouette(kind, spot):
    match = new_match()
    view = View(match.scenario)
    view.draw(canvas := Canvas(view.size), Scene(match.state))
    before = canvas.pixels()
    rules.drop(match.state, match.tables, SOUTH, kind, *own_frame(SOUTH, spot))
    view.draw(canvas, Scene(match.state))
    return (canvas.pixels() != before).any(axis=2)[:, : int(FIELD.width)]


def test_units_are_large_and_differ_in_outline():
    shapes = [silhouette(kind, (9, 11)) for kind in (SWORDSMAN, ARCHER, GIANT)]
    assert min(each.any(axis=1).sum() for each in shapes) >= 36
    assert max((a & b).sum() / (a | b).sum() for a, b in combinations(shapes, 2)) < 0.75


def test_a_figure_at_the_back_edge_is_not_cut_off():
    assert silhouette(ARCHER, (1.5, 0.5)).sum() > 0.93 * silhouette(ARCHER, (9, 11)).sum()


@pytest.mark.parametrize(
    ("seat", "spot", "words"),
    [
        (SOUTH, (3.5, 4.5), "behind its west tower"),
        (NORTH, (3.5, 8.5), "in front of South's west tower"),
        (NORTH, (11.5, 27.5), "beside its king"),
        (SOUTH, (14.5, 20.5), "in North's east midfield"),
        (SOUTH, (14.5, 16), "on the east bridge"),
        (NORTH, (6.5, 18), "by the river"),
    ],
)
def test_a_place_is_named_by_its_nearest_landmark(seat, spot, words):
    assert in_words(seat, spot) == words


def test_the_window_gives_a_place_in_words_and_the_text_keeps_its_coordinates(monkeypatch):
    match, written = new_match(), []
    match.step(match.batch.game.action_names.index("giant_row_5_column_2"))
    assert match.screen.lines[-1].text == "0:00 South drops giant #1 at (3.5, 14.0)."
    monkeypatch.setattr(Canvas, "text", lambda _, text, *more, **options: written.append(text.strip()))
    view = View(match.scenario)
    view.draw(Canvas(view.size), Scene(match.state, match.screen.lines))
    assert "South drops giant #1 by the west bridge." in " ".join(written)
