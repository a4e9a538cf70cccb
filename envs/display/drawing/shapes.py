"""Geometry for views: boxes, the shapes that sprites are made of, and easing."""

import math
from typing import NamedTuple

from .theme import Colour

__all__ = ["Box", "Point", "Shape", "Sprite", "around", "blend", "block", "limb", "oval", "phase", "polygon", "star"]

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, margin: float) -> "Box":
        return Box(self.x + margin, self.y + margin, self.width - 2 * margin, self.height - 2 * margin)

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom


def around(centre: Point, width: float, height: float) -> Box:
    return Box(centre[0] - width / 2, centre[1] - height / 2, width, height)


class Shape(NamedTuple):
    """A filled polygon of a sprite, whose y runs upwards from its origin."""

    colour: Colour
    points: tuple[Point, ...]


Sprite = tuple[Shape, ...]


def polygon(colour: Colour, *coordinates: float) -> Shape:
    return Shape(colour, tuple(zip(coordinates[::2], coordinates[1::2], strict=True)))


def block(colour: Colour, x: float, y: float, width: float, height: float) -> Shape:
    return polygon(colour, x, y, x + width, y, x + width, y + height, x, y + height)


def oval(colour: Colour, x: float, y: float, radius: float, height: float | None = None) -> Shape:
    angles = [math.tau * i / 32 for i in range(32)]
    return Shape(colour, tuple((x + radius * math.cos(a), y + (height or radius) * math.sin(a)) for a in angles))


def limb(colour: Colour, x1: float, y1: float, x2: float, y2: float, width: float) -> Shape:
    """A thick line with round ends."""
    heading = math.atan2(y2 - y1, x2 - x1)
    ends = ((x2, y2, heading - math.pi / 2), (x1, y1, heading + math.pi / 2))
    arcs = [(x, y, first + math.pi * i / 6) for x, y, first in ends for i in range(7)]
    return Shape(colour, tuple((x + width / 2 * math.cos(a), y + width / 2 * math.sin(a)) for x, y, a in arcs))


def star(colour: Colour, x: float, y: float, outer: float, inner: float, points: int = 5) -> Shape:
    corners = [(inner if i % 2 else outer, math.pi * i / points) for i in range(2 * points)]
    return Shape(colour, tuple((x + radius * math.sin(a), y + radius * math.cos(a)) for radius, a in corners))


def phase(progress: float, start: float, end: float) -> float:
    """0 until `start`, 1 from `end`, and a smooth rise between."""
    share = min(max((progress - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def blend(first: float, second: float, share: float) -> float:
    return first + (second - first) * share
