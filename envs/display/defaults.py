"""The narrator, view and controls of a game that has none of its own."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.batch.batch import Batch
from ..core.batch.kernels import Observations
from ..core.events import ACTED, STARTED, Event
from ..core.game import POINT, WASTED, Game, Mask, Result
from ..core.records import dtype_of
from .drawing import widgets
from .drawing.shapes import Box
from .drawing.theme import GOLD, MUTED, PANEL
from .presentation import Beat, Line, Menu, Narrator, Option, Scene, presentation_of

if TYPE_CHECKING:
    from .drawing.canvas import Canvas

_SECONDS = 0.6
_COLUMNS = 80
_DIGITS = 9
_ENDINGS = {Result.WON: "a win", Result.LOST: "a loss", Result.DRAWN: "a draw", Result.TIMED_OUT: "out of time"}
_LEAST_WIDTH, _HEADER, _FOOTER, _MARGIN = 720, 40, 176, 8


def describe_features(game: Game, seen: Observations) -> str:
    pairs = zip(game.features.items(), seen.tolist(), strict=True)
    return textwrap.fill("  ".join(f"{name}={value * each.scale:g}" for (name, each), value in pairs), _COLUMNS)


def seat_if_for_two(game: Game, seat: int) -> tuple[int, ...]:
    return (seat,) if len(game.seats) > 1 else ()


class DefaultNarrator:
    """Tells of the core's events, so it needs none from the game. It runs the rules uncompiled."""

    def __init__(self, batch: Batch, row: int, seat: int) -> None:
        self._batch, self._row, self._seat = batch, row, seat

    def beats(self, events: Sequence[Event[Any]]) -> list[Beat]:
        beats, actions = [], []
        for event in events:
            if event.kind == ACTED:
                actions.append(event)
                continue
            lines = [self._opening(event) if event.kind == STARTED else self._step(actions, event)]
            beats.append(Beat([*actions, event], [*lines, *self._ending(event.state)], _SECONDS, shows_state=True))
            actions = []
        return beats

    def status(self, state: Any) -> str:
        game, tables = self._batch.game, self._batch.tables_of(self._row)
        if describe := presentation_of(game).describe:
            return describe(state, tables, *seat_if_for_two(game, self._seat))
        seen = np.zeros(len(game.features), np.float32)
        game.rules.observe(state, tables, self._seat, seen.view(dtype_of(game.observation))[0])
        return describe_features(game, seen)

    def _opening(self, event: Event[Any]) -> Line:
        scores = self._scores(event.state)
        return Line(f"The game begins{f': {self._rewards(scores)}' if scores.any() else '.'}", MUTED)

    def _step(self, actions: Sequence[Event[Any]], stepped: Event[Any]) -> Line:
        names = self._batch.game.action_names
        played = [
            self._of(each.actor, "(illegal)" if each.amount == WASTED else names[each.amount]) for each in actions
        ]
        earned = self._scores(stepped.state) - self._scores((actions or [stepped])[0].state)
        return Line(f"> {', '.join(played)}: {self._rewards(earned)}")

    def _ending(self, state: Any) -> list[Line]:
        result = self._batch.game.rules.result(state, self._batch.tables_of(self._row), 0)
        if result == Result.PLAYING:
            return []
        whose = f" for {self._batch.game.seats[0]}" * (len(self._batch.game.seats) > 1)
        return [Line(f"Result: {_ENDINGS[result]}{whose}, with a return of {self._scores(state)[0]:g}.", GOLD)]

    def _scores(self, state: Any) -> Any:
        game, tables = self._batch.game, self._batch.tables_of(self._row)
        return np.array([game.rules.score(state, tables, seat) for seat in range(len(game.seats))]) / POINT

    def _rewards(self, rewards: Sequence[float]) -> str:
        return "reward " + ", ".join(self._of(seat, f"{round(each, 6):g}") for seat, each in enumerate(rewards))

    def _of(self, seat: int, text: str) -> str:
        seats = self._batch.game.seats
        return f"{seats[seat]} {text}" if len(seats) > 1 else text


class DefaultView:
    def __init__(self, batch: Batch, row: int, narrator: Narrator) -> None:
        self._batch, self._row, self._narrator = batch, row, narrator
        width, height = presentation_of(batch.game).size
        self.size = max(width, _LEAST_WIDTH) + 2 * _MARGIN, _HEADER + height + _FOOTER + 2 * _MARGIN
        self._picture = Box((self.size[0] - width) / 2, _HEADER, width, height)

    def draw(self, canvas: "Canvas", scene: Scene) -> None:
        game, width = self._batch.game, self.size[0] - 2 * _MARGIN
        canvas.backdrop(
            DefaultView, lambda canvas: canvas.box(self._picture._replace(x=_MARGIN, width=width), PANEL, 8)
        )
        canvas.text(game.title, (2 * _MARGIN, _HEADER / 2), 20, GOLD, style="title", width=width / 2 - 2 * _MARGIN)
        canvas.text(scene.caption, (width, _HEADER / 2), 13, MUTED, align="right", width=width / 2)
        if scene.state is not None and (draw := presentation_of(game).draw):
            draw(canvas.part(self._picture), scene.state, self._batch.tables_of(self._row), *seat_if_for_two(game, 0))
        elif scene.state is not None:
            widgets.listing(canvas, self._picture.inset(2 * _MARGIN), self._narrator.status(scene.state))
        widgets.menu_and_log(canvas, Box(_MARGIN, self._picture.bottom + _MARGIN, width, _FOOTER), scene, scene.log)


def action_menu(names: Sequence[str], mask: Mask) -> Menu:
    """Among a few actions each keeps its key. Many are shown only when legal, in menus that a digit can pick from."""
    if len(names) > _DIGITS:
        return _nested(names, np.flatnonzero(mask).tolist())
    options = [Option(i + 1, name, *(("", i) if mask[i] else ("illegal", None))) for i, name in enumerate(names)]
    return Menu("Choose an action:", options)


def _nested(names: Sequence[str], actions: Sequence[int]) -> Menu:
    size = math.ceil(len(actions) / _DIGITS)
    options = [
        Option(number, f"{names[part[0]]} to {names[part[-1]]}", value=_nested(names, part))
        if len(part) > 1
        else Option(number, names[part[0]], value=part[0])
        for number, part in enumerate((actions[i : i + size] for i in range(0, len(actions), size)), 1)
    ]
    return Menu("Choose an action:", options)
