"""A match as a picture: the field, and beside it the clock, both sides' elixir, the cards and the log."""

import math
from typing import TYPE_CHECKING

from ...display.drawing.shapes import Box, around, phase
from ...display.drawing.theme import EDGE, GOLD, MUTED, NIGHT, PANEL, RAISED, TEXT, VIOLET, Colour
from ...kit import Scene, plural, widgets
from ..build_tables import build_tables
from ..rules import tower_hp, towers_standing
from ..scenario import Scenario
from ..state import (
    KIND_KEYS,
    NORTH,
    PLACES,
    SOUTH,
    TICKS_PER_SECOND,
    TOWERS,
    UNIT_KINDS,
    WAIT,
    Arena,
    Happened,
    Outcome,
)
from . import sprites
from .controls import DROP_SPOTS, Hand, nearest_place
from .field import FIELD, Camera, Field, draw_ground
from .glossary import describe_kind
from .narration import SIDE_COLOURS, clock, verdict
from .places import SIDE_NAMES
from .scenes import SetPiece

if TYPE_CHECKING:
    from ...kit import Canvas

WIDTH, HEIGHT = 624, 672
_CAPTION_HEIGHT = 60
_WINNERS_COLOURS: dict[int, Colour] = {Outcome.SOUTH_WINS: SIDE_COLOURS[SOUTH], Outcome.NORTH_WINS: SIDE_COLOURS[NORTH]}
_LEGEND = "White squares collide, gold edges touch, and lines are paths."


class View:
    has_overlay = True

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._tables, self.size = scenario, build_tables(scenario), (WIDTH, HEIGHT)

    def __reduce__(self) -> tuple[object, ...]:
        return View, (self._scenario,)

    def draw(self, canvas: "Canvas", scene: Scene) -> None:
        arena: Arena = scene.state
        piece = scene.attached if isinstance(scene.attached, SetPiece) else None
        hand = scene.attached if isinstance(scene.attached, Hand) else None
        camera = (
            Camera(piece.focus, piece.zoom, Box(0, 0, self.size[0], HEIGHT - _CAPTION_HEIGHT)) if piece else Camera()
        )
        ticking = scene.beat is not None and scene.beat.events[0].kind == Happened.TICKED
        canvas.backdrop((camera.focus, camera.tile), lambda canvas: draw_ground(canvas, camera))
        field = Field(canvas, camera, self._tables, arena, scene.progress if ticking else 1, scene.overlay)
        field.draw()
        if hand and arena.outcome == Outcome.UNDECIDED:
            self._aim(field, hand, scene)
        if arena.outcome != Outcome.UNDECIDED and not (ticking and scene.progress < 1):
            box, colour = around(camera.frame.centre, 320, 76), _WINNERS_COLOURS.get(arena.outcome, MUTED)
            widgets.banner(canvas, box, *verdict(arena), colour, phase(scene.progress, 0, 0.5))
        if piece:
            self._caption(canvas, scene, piece)
        else:
            self._sidebar(canvas, scene, hand)
            self._tooltip(field, scene)

    def _tooltip(self, field: Field, scene: Scene) -> None:
        """For a card; or, unless a person is aiming there, for a body in the field."""
        things = [(box, kind) for box, kind in field.canvas.hotspots if isinstance(kind, int)]
        if FIELD.holds(scene.pointer) and not scene.playing:
            things = [(field.figure(seat, body), body.kind) for seat, body in field.living]
        for box, kind in [each for each in things if each[0].holds(scene.pointer)][-1:]:
            within = Box(4, 4, self.size[0] - 8, (HEIGHT if FIELD.holds(box.centre) else box.y) - 4)
            widgets.tooltip(field.canvas, within, box, *describe_kind(self._scenario, kind))

    def _caption(self, canvas: "Canvas", scene: Scene, piece: SetPiece) -> None:
        box = Box(0, HEIGHT - _CAPTION_HEIGHT, self.size[0], _CAPTION_HEIGHT)
        canvas.box(box, NIGHT)
        canvas.text(piece.shows, (12, box.y + 19), 14, GOLD, width=box.width - 24)
        canvas.text(_LEGEND if scene.overlay else "", (12, box.y + 42), 12, MUTED)
        canvas.text(_seconds(scene.state), (box.right - 12, box.y + 42), 15, style="bold", align="right")

    def _aim(self, field: Field, hand: Hand, scene: Scene) -> None:
        """The places to drop on, the unit under the pointer, and one that is waiting for its elixir."""
        canvas, camera = field.canvas, field.camera
        canvas.hotspots.append((FIELD, camera.spot))
        ghosts = [] if hand.order == WAIT else [(*divmod(hand.order - 1, PLACES), 0.5 + 0.3 * math.sin(field.now / 2))]
        if not hand.sandbox:
            for spot in DROP_SPOTS:
                canvas.sprite(sprites.DOT, camera.point(spot), opacity=0.4)
            if FIELD.holds(scene.pointer):
                ghosts.append((hand.kind, nearest_place(camera.spot(scene.pointer)), 0.5))
        landing = hand.landing if field.arena.tick <= hand.landing_tick else []
        for seat, kind, spot in [*landing, *hand.drops]:  # A paused sandbox has yet to show them.
            canvas.sprite(sprites.BODIES[seat][kind], camera.point(spot), field.size(kind), opacity=0.6)
        for kind, place, opacity in ghosts:
            at, width = camera.point(DROP_SPOTS[place]), field.height(kind) + 8
            canvas.box(around(at, width, width), GOLD, radius=6, outline=1.5, opacity=opacity)
            canvas.sprite(sprites.BODIES[SOUTH][kind], at, field.size(kind), opacity=opacity)

    def _sidebar(self, canvas: "Canvas", scene: Scene, hand: Hand | None) -> None:
        arena: Arena = scene.state
        canvas.box(Box(FIELD.right, 0, self.size[0] - FIELD.right, HEIGHT), NIGHT)
        bar = Box(FIELD.right + 8, 8, self.size[0] - FIELD.right - 16, HEIGHT - 16)
        canvas.text("Crash Loyal", (bar.x + 4, 24), 19, GOLD, style="title")
        time = _seconds(arena) if arena.sandbox else f"{clock(arena.tick)}/{clock(self._tables.match_ticks)}"
        canvas.text(time, (bar.right - 4, 24), 16, style="bold", align="right", width=bar.width - 140)
        canvas.text(scene.caption, (bar.x + 4, 50), 12, MUTED, width=bar.width - 8)
        self._side(canvas, arena, NORTH, bar._replace(y=66, height=68))
        bottom = bar.bottom - (164 if hand else 0)
        self._side(canvas, arena, SOUTH, bar._replace(y=bottom - 68, height=68))
        log = bar._replace(y=142, height=bottom - 68 - 150 - (36 if scene.overlay else 0))
        widgets.log(canvas, log, scene.log)
        for i, row in enumerate(canvas.wrap(_LEGEND, 12, log.width - 8) if scene.overlay else ()):
            canvas.text(row.strip(), (log.x + 4, log.bottom + 14 + 16 * i), 12, MUTED)
        if hand:
            self._cards(canvas, arena, hand, bar._replace(y=bottom + 8, height=84), scene)

    def _side(self, canvas: "Canvas", arena: Arena, seat: int, box: Box) -> None:
        side, tables = arena.sides[seat], self._tables
        canvas.box(box, PANEL, radius=8)
        canvas.text(SIDE_NAMES[seat], (box.x + 12, box.y + 18), 17, SIDE_COLOURS[seat], style="title")
        towers = f"{plural(towers_standing(side), 'tower')}, {tower_hp(side)} HP"
        canvas.text(towers, (box.right - 10, box.y + 18), 12, align="right")
        gauge = Box(box.x + 10, box.y + 37, box.width - 20, 22)
        if arena.sandbox:
            canvas.text(plural(side.count - TOWERS, "unit"), (gauge.x + 2, gauge.centre[1]), 13, MUTED)
        else:
            label = f"Elixir {side.elixir // tables.ticks_per_elixir}"
            widgets.bar(canvas, gauge, side.elixir / tables.max_elixir, VIOLET, label)

    def _cards(self, canvas: "Canvas", arena: Arena, hand: Hand, box: Box, scene: Scene) -> None:
        for kind in range(UNIT_KINDS):
            card = box._replace(x=box.x + kind * (box.width + 8) / 3, width=(box.width - 16) / 3)
            cost, (x, _) = self._tables.kinds[kind].cost, card.centre
            opacity = 1 if hand.sandbox or arena.sides[SOUTH].elixir >= cost else 0.4
            canvas.box(card, EDGE if card.holds(scene.pointer) else RAISED, radius=8)
            canvas.sprite(sprites.BODIES[SOUTH][kind], (x, card.y + 43), (1.6, 1.6, 2.1)[kind], opacity=opacity)
            canvas.text(
                KIND_KEYS[kind].title(),
                (x, card.bottom - 12),
                12,
                width=card.width - 4,
                align="centre",
                opacity=opacity,
            )
            canvas.text(str(kind + 1), (card.x + 9, card.y + 14), 13, GOLD, style="bold")
            if not hand.sandbox:
                widgets.badge(
                    canvas, str(cost // self._tables.ticks_per_elixir), (card.right - 17, card.y + 14), VIOLET, 30
                )
            if kind == hand.kind:
                canvas.box(card, GOLD, radius=8, outline=2)
            canvas.hotspots.append((card, kind))
        rows = (
            ("Left click drops for South, right click for North.", "Hold shift for an archer, or control for a giant.")
            if hand.sandbox
            else (
                "Pick a card (1, 2, 3), then click on your half.",
                "It drops as soon as you can pay; right click cancels.",
            )
        )
        lines = [
            (line, colour)
            for row, colour in zip(rows, (TEXT, MUTED), strict=True)
            for line in canvas.wrap(row, 12, box.width - 4)
        ]
        for i, (line, colour) in enumerate(lines):
            canvas.text(line.strip(), (box.x + 4, box.bottom + 14 + 17 * i), 12, colour)


def _seconds(arena: Arena) -> str:
    return f"{arena.tick / TICKS_PER_SECOND:.1f} s"
