"""The arena as a picture: the ground, the bodies, their blows, and the overlay of squares, contacts and paths."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from ...display.drawing.shapes import Box, Point, around, blend
from ...display.drawing.theme import BLUE, GOLD, GREEN, TEXT, WOOD, mix, shade
from ...kit import widgets
from ..mechanics.crowd import gap_between
from ..mechanics.ground import BRIDGE_HALF, BRIDGE_X, RIVER_HALF
from ..mechanics.pathing import route
from ..state import NO_TARGET, NORTH, SOUTH, TILE, TOWERS, UNIT_KINDS, Arena, Body, Outcome, is_walking
from ..tables import Tables
from . import sprites
from .narration import SIDE_COLOURS
from .places import TURNS, Spot, spot_of

if TYPE_CHECKING:
    from ...kit import Canvas

FIELD = Box(0, 0, 378, 672)
GRASS, WATER = mix(shade(GREEN, 0.66), WOOD, 0.1), shade(BLUE, 0.42)
ARROW_TICKS, HURT_TICKS, GRAVE_TICKS = 5, 12, 10
CONTACT = TILE // 50
_SHOOTS_FROM = TILE  # A blow with more range than this is drawn as an arrow.
_OVERHANG, _LEAST_HEIGHT = 30, 16  # In pixels.


class Camera:
    """Shows in `frame` what is round `focus`, but nothing beyond the arena if it can help it."""

    def __init__(self, focus: Spot = (9, 16), zoom: float = 1, frame: Box = FIELD) -> None:
        self.frame, self.tile = frame, FIELD.width / 18 * zoom
        spare = max(9 - frame.width / 2 / self.tile, 0), max(16 - frame.height / 2 / self.tile, 0)
        self.focus = min(max(focus[0], 9 - spare[0]), 9 + spare[0]), min(max(focus[1], 16 - spare[1]), 16 + spare[1])

    def point(self, spot: Spot) -> Point:
        (x, y), (focus_x, focus_y) = self.frame.centre, self.focus
        return x + (spot[0] - focus_x) * self.tile, y - (spot[1] - focus_y) * self.tile

    def spot(self, point: Point) -> Spot:
        (x, y), (focus_x, focus_y) = self.frame.centre, self.focus
        return focus_x + (point[0] - x) / self.tile, focus_y - (point[1] - y) / self.tile

    def box(self, centre: Spot, width: float, height: float) -> Box:
        return around(self.point(centre), width * self.tile, height * self.tile)


def draw_ground(canvas: "Canvas", camera: Camera) -> None:
    for x in range(18):
        for y in range(32):
            canvas.box(camera.box((x + 0.5, y + 0.5), 1, 1), shade(GRASS, 0.08 * ((x + y) % 2)))
    canvas.box(camera.box((9, 16), 18, 2 * RIVER_HALF / TILE), WATER)
    for i in range(18):
        canvas.box(camera.box((i + 0.5, 15.4 + 0.6 * (i * 2 % 3)), 0.6, 0.07), mix(WATER, TEXT, 0.25))
    for seat in (SOUTH, NORTH):
        middle, width = spot_of(seat, BRIDGE_X, 0)[0], 2 * BRIDGE_HALF / TILE
        canvas.box(camera.box((middle, 16), width, 2.4), shade(WOOD, 0.5))
        for plank in range(6):
            canvas.box(camera.box((middle, 15 + 0.4 * plank), width - 0.1, 0.33), shade(WOOD, 0.1 * (plank % 2)))


class Field:
    """One frame, `progress` of the way through the arena's last tick."""

    def __init__(
        self, canvas: "Canvas", camera: Camera, tables: Tables, arena: Arena, progress: float, has_overlay: bool
    ) -> None:
        self.canvas, self.camera, self.tables, self.arena, self.progress = canvas, camera, tables, arena, progress
        self.now, self.has_overlay = arena.tick - 1 + progress, has_overlay
        self.bodies = [(seat, body) for seat, side in enumerate(arena.sides) for body in side.bodies[: side.count]]
        self.living = [(seat, body) for seat, body in self.bodies if body.hp > 0]

    def draw(self) -> None:
        for seat, body in self.bodies:
            if body.hp == 0:
                self.canvas.sprite(sprites.RUBBLE, self.point(seat, body), self.size(body.kind))
        if self.arena.outcome == Outcome.UNDECIDED:
            self.graves()
        for seat, body in sorted(self.living, key=lambda each: (each[1].serial > 0, self.figure(*each).bottom)):
            self.body(seat, body)
        if self.has_overlay:
            self.overlay()
        for seat, body in self.living:
            self.blow(seat, body)
            self.health(seat, body)
        self.wounds()

    def point(self, seat: int, body: Body) -> Point:
        x, y = blend(body.from_x, body.x, self.progress), blend(body.from_y, body.y, self.progress)
        return self.camera.point(spot_of(seat, x, y))

    def width(self, kind: int) -> float:
        return float(2 * self.tables.kinds[kind].half / TILE * self.camera.tile)

    def height(self, kind: int) -> float:
        """As drawn. A unit's square is too small to show what it is, but the overlay must show the square."""
        if kind >= UNIT_KINDS:
            return self.width(kind)
        return max(0.85 * self.width(kind), _LEAST_HEIGHT) if self.has_overlay else self.width(kind) + _OVERHANG

    def size(self, kind: int) -> float:
        return self.height(kind) / 20

    def square(self, seat: int, body: Body) -> Box:
        return around(self.point(seat, body), self.width(body.kind), self.width(body.kind))

    def figure(self, seat: int, body: Body) -> Box:
        """Where it is drawn: over its square, but not over the arena's edge."""
        (x, y), height = self.point(seat, body), self.height(body.kind)
        room = self.camera.box((9, 16), 18, 32).inset(0 if self.has_overlay else height / 2)
        return around((min(max(x, room.x), room.right), min(max(y, room.y), room.bottom)), height, height)

    def target_of(self, seat: int, body: Body) -> Point | None:
        return (
            None if body.target == NO_TARGET else self.point(1 - seat, self.arena.sides[1 - seat].bodies[body.target])
        )

    def body(self, seat: int, body: Body) -> None:
        at, target = self.figure(seat, body).centre, self.target_of(seat, body)
        flip = bool(body.serial and target and target[0] < at[0] - 4)
        angle = 7 * math.sin(self.now * 0.8 + body.serial) if is_walking(body) else 0
        if body.serial and 0 < body.swing <= 3 and self.tables.kinds[body.kind].reach <= _SHOOTS_FROM:
            angle = -25
        flash = 0.2 if body.hurt_tick > 0 and self.arena.tick - body.hurt_tick < 2 and body.serial > 0 else 0
        if body.serial and self.has_overlay:
            self.canvas.sprite(sprites.PLATES[seat], at, self.width(body.kind) / 20)
        sprite = sprites.BODIES[seat][body.kind]
        self.canvas.sprite(sprite, at, self.size(body.kind), flip=flip, angle=angle, tint=(TEXT, flash))

    def graves(self) -> None:
        for seat, side in enumerate(self.arena.sides):
            for grave in side.graves:
                if grave.tick and (age := (self.now + 1 - grave.tick) / GRAVE_TICKS) < 1:
                    at, sprite = self.camera.point(spot_of(seat, grave.x, grave.y)), sprites.BODIES[seat][grave.kind]
                    self.canvas.sprite(sprite, at, self.size(grave.kind), opacity=0.8 * (1 - age), tint=(TEXT, 0.6))

    def blow(self, seat: int, body: Body) -> None:
        (x, y), target, zoom = self.point(seat, body), self.target_of(seat, body), self.camera.tile / 21
        if target and 0 < body.swing <= ARROW_TICKS and self.tables.kinds[body.kind].reach > _SHOOTS_FROM:
            flown = (ARROW_TICKS - body.swing + self.progress) / ARROW_TICKS
            at = blend(x, target[0], flown), blend(y, target[1], flown)
            self.canvas.sprite(sprites.ARROW, at, zoom, angle=_angle(target[0] - x, target[1] - y))
        if body.hurt_tick and self.now + 1 - body.hurt_tick < HURT_TICKS / 4:
            self.canvas.sprite(sprites.SPARK, (x, y), min(self.size(body.kind), zoom * 0.8))

    def wounds(self) -> None:
        """South's numbers stand to the left and North's to the right. One that would cover another is left out."""
        shown: list[Point] = []
        for seat, body in sorted(self.living, key=lambda each: each[1].hurt_tick):
            if body.hurt_tick and (age := (self.now + 1 - body.hurt_tick) / HURT_TICKS) < 1:
                x, y = self.point(seat, body)
                x, y = x + (2 * seat - 1) * (self.height(body.kind) / 2 + 18), y - 4 - 14 * age
                if all(abs(x - other[0]) > 36 or abs(y - other[1]) > 13 for other in shown):
                    shown.append((x, y))
                    colour, fade = mix(SIDE_COLOURS[seat], TEXT, 0.55), min(3 - 3 * age, 1)
                    self.canvas.text(
                        f"-{body.hurt}", (x, y), 12, colour, style="bold", align="centre", opacity=fade, outlined=True
                    )

    def health(self, seat: int, body: Body) -> None:
        (x, y), share = self.figure(seat, body).centre, body.hp / self.tables.kinds[body.kind].hp
        width, colour = self.height(body.kind), SIDE_COLOURS[seat]
        if not body.serial:
            edge = y + (width / 2 - 2) * TURNS[seat]
            widgets.bar(self.canvas, around((x, edge), max(width - 4, 44), 15), share, colour, str(body.hp))
        elif share < 1:
            widgets.bar(self.canvas, around((x, y - width / 2 - 5), 0.7 * width, 6), share, colour)

    def overlay(self) -> None:
        canvas = self.canvas
        for seat, body in self.living:
            at = self.point(seat, body)
            for corner in self.path(seat, body):
                canvas.line(at, corner, mix(SIDE_COLOURS[seat], GRASS, 0.25))
                at = corner
        for seat, body in self.living:
            canvas.box(self.square(seat, body), TEXT, outline=1, opacity=0.7)
        units = [(seat, body) for seat, body in self.living if body.serial]
        for (seat, unit), (theirs, other) in combinations(units, 2):
            if gap_between(unit, other, 1 if seat == theirs else -1) < CONTACT:
                a, b = self.square(seat, unit), self.square(theirs, other)
                left, right, top, bottom = max(a.x, b.x), min(a.right, b.right), max(a.y, b.y), min(a.bottom, b.bottom)
                width, height = (2, max(bottom - top, 2)) if right - left < bottom - top else (max(right - left, 2), 2)
                canvas.box(around(((left + right) / 2, (top + bottom) / 2), width, height), GOLD)

    def path(self, seat: int, body: Body) -> Iterator[Point]:
        if is_walking(body) and body.target != NO_TARGET:
            target = self.arena.sides[1 - seat].bodies[body.target]
            corners = (
                route(self.tables, self.arena.sides[seat], body) if body.target < TOWERS else [(body.way_x, body.way_y)]
            )
            for x, y in [*corners, (-target.x, -target.y)]:
                yield self.camera.point(spot_of(seat, x, y))


def _angle(dx: float, dy: float) -> float:
    """Of a direction on the screen, anticlockwise from straight up."""
    return math.degrees(math.atan2(-dx, -dy))
