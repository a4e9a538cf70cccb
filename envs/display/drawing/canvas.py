"""Anti-aliased drawing in a view's own coordinates, at any scale. It needs no display."""

import copy
import math
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import matplotlib
import numpy as np
import pygame
from numpy.typing import NDArray

from .shapes import Box, Point, Sprite
from .theme import NIGHT, TEXT, Colour, mix

Style = Literal["plain", "bold", "title", "mono"]
Align = Literal["left", "centre", "right"]

_FONT_FILES = {
    "plain": "DejaVuSans.ttf",
    "bold": "DejaVuSans-Bold.ttf",
    "title": "DejaVuSerif-Bold.ttf",
    "mono": "DejaVuSansMono.ttf",
}
ANCHORS = {"left": 0, "centre": 0.5, "right": 1}
_OVERSAMPLING = 3
_TURN_STEP = 7.5
_SMALLEST_SHARE = 0.75


class Canvas:
    """What a view draws on. The origin is the top left, and y runs down."""

    def __init__(self, size: tuple[int, int], scale: float = 1.0) -> None:
        self.scale = scale
        self.surface = pygame.Surface((round(size[0] * scale), round(size[1] * scale)), depth=32)
        self.hotspots: list[tuple[Box, Any]] = []
        self._backdrops: dict[Hashable, pygame.Surface] = {}

    def pixels(self, size: tuple[int, int] | None = None) -> NDArray[np.uint8]:
        """As drawn, or stretched to a width and a height."""
        width, height = size = size or self.surface.size
        surface = self.surface if size == self.surface.size else pygame.transform.smoothscale(self.surface, size)
        return np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(height, width, 3).copy()

    def part(self, box: Box) -> "Canvas":
        """A canvas for just that box of this one, with its origin in the box's corner."""
        part, area = copy.copy(self), pygame.Rect([round(each * self.scale) for each in box])
        part.surface = self.surface.subsurface(area.clip(self.surface.get_rect()))
        return part

    def backdrop(self, key: Hashable, draw: Callable[["Canvas"], None]) -> None:
        """Start a frame from what `draw` draws, which is remembered under `key`."""
        self.hotspots = []
        if key in self._backdrops:
            self.surface.blit(self._backdrops[key])
        else:
            self.surface.fill(NIGHT)
            draw(self)
            self._backdrops[key] = self.surface.copy()

    def box(self, box: Box, colour: Colour, radius: float = 0, outline: float = 0, opacity: float = 1) -> None:
        left, top, right, bottom = (round(edge * self.scale) for edge in (box.x, box.y, box.right, box.bottom))
        if right <= left or bottom <= top:
            return
        if radius == outline == 0 and opacity == 1:
            self.surface.fill(colour, pygame.Rect(left, top, right - left, bottom - top).clip(self.surface.get_rect()))
        else:
            image = _box_image((right - left, bottom - top), colour, radius * self.scale, outline * self.scale)
            self._stamp(image, (left, top), opacity)

    def sprite(
        self,
        sprite: Sprite,
        at: Point,
        size: float = 1,
        *,
        flip: bool = False,
        angle: float = 0,
        opacity: float = 1,
        tint: tuple[Colour, float] = (TEXT, 0),
    ) -> None:
        """Draw with the sprite's origin `at`, mirrored if `flip`, turned `angle` degrees anticlockwise, tinted."""
        pose = round(size * self.scale, 2), flip, round(angle / _TURN_STEP) * _TURN_STEP % 360
        image, (x, y) = _sprite_image(sprite, *pose, tint[0], round(tint[1] * 5) / 5)
        self._stamp(image, (round(at[0] * self.scale - x), round(at[1] * self.scale - y)), opacity)

    def line(self, start: Point, end: Point, colour: Colour) -> None:
        pygame.draw.aaline(self.surface, colour, pygame.Vector2(start) * self.scale, pygame.Vector2(end) * self.scale)

    def text(
        self,
        text: str,
        at: Point,
        size: float = 14,
        colour: Colour = TEXT,
        *,
        style: Style = "plain",
        align: Align = "left",
        width: float | None = None,
        opacity: float = 1,
        outlined: bool = False,
    ) -> None:
        """Draw one line, centred on `at`'s height. To fit a `width` it is set smaller, and then shortened."""
        points = round(size * self.scale)
        if width is not None:
            text, points = _fit(text, points, style, width * self.scale)
        self._write(text, at, points, colour, style, align, opacity, outlined)

    def _write(
        self,
        text: str,
        at: Point,
        points: int,
        colour: Colour,
        style: Style,
        align: Align,
        opacity: float,
        outlined: bool,
    ) -> None:
        image = _text_image(text, points, style, colour, outlined)
        x = at[0] * self.scale - image.get_width() * ANCHORS[align]
        if align == "centre":
            x = max(min(x, self.surface.get_width() - image.get_width() - 2), 2)
        self._stamp(image, (round(x), round(at[1] * self.scale - image.get_height() / 2)), opacity)

    def measure(self, text: str, size: float, style: Style = "plain") -> float:
        return _width(text, round(size * self.scale), style) / self.scale

    def wrap(self, text: str, size: float, width: float) -> tuple[str, ...]:
        return _wrap(text, round(size * self.scale), width * self.scale)

    def _stamp(self, image: pygame.Surface, corner: tuple[int, int], opacity: float) -> None:
        if opacity < 1:
            image = image.copy()
            image.set_alpha(round(255 * max(opacity, 0)))
        self.surface.blit(image, corner)


def _oversampled(size: tuple[int, int], colour: Colour, draw: Callable[[pygame.Surface], object]) -> pygame.Surface:
    large = pygame.Surface((size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*colour, 0))  # Edges are averaged with this colour, though it is transparent.
    draw(large)
    return pygame.transform.smoothscale(large, size)


@lru_cache(maxsize=512)
def _box_image(size: tuple[int, int], colour: Colour, radius: float, outline: float) -> pygame.Surface:
    width, corner = round(outline * _OVERSAMPLING), round(radius * _OVERSAMPLING)
    return _oversampled(size, colour, lambda large: pygame.draw.rect(large, colour, large.get_rect(), width, corner))


@lru_cache(maxsize=1024)
def _sprite_image(
    sprite: Sprite, scale: float, flip: bool, angle: float, tint: Colour, share: float
) -> tuple[pygame.Surface, Point]:
    """The picture, and where its origin is."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    outlines = [
        np.array(shape.points) @ np.array([[cos, sin], [-sin, cos]]) * (-scale if flip else scale, -scale)
        for shape in sprite
    ]
    low, high = np.floor(np.vstack(outlines).min(0)) - 1, np.ceil(np.vstack(outlines).max(0)) + 1

    def draw(large: pygame.Surface) -> None:
        for shape, outline in zip(sprite, outlines, strict=True):
            pygame.draw.polygon(large, mix(shape.colour, tint, share), ((outline - low) * _OVERSAMPLING).tolist())

    return _oversampled((int(high[0] - low[0]), int(high[1] - low[1])), NIGHT, draw), (-low[0], -low[1])


@lru_cache(maxsize=64)
def _open_font(points: int, style: Style) -> pygame.font.Font:
    """DejaVu, which comes with matplotlib, so that frames are alike on every machine."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", _FONT_FILES[style])
    return pygame.font.Font(path if path.exists() else None, max(points, 1))


def _font(points: int, style: Style) -> pygame.font.Font:
    pygame.font.init()
    try:
        _open_font(points, style).get_height()
    except pygame.error:  # A host program has called pygame.quit() since the font was opened.
        _open_font.cache_clear()
    return _open_font(points, style)


@lru_cache(maxsize=2048)
def _width(text: str, points: int, style: Style) -> int:
    return _font(points, style).size(text)[0]


def _fit(text: str, points: int, style: Style, width: float) -> tuple[str, int]:
    smallest = points * _SMALLEST_SHARE
    while _width(text, points, style) > width and len(text) > 1:
        if points - 1 >= smallest:
            points -= 1
        else:
            text = text[:-2].rstrip() + "\u2026"
    return text, points


@lru_cache(maxsize=256)
def _wrap(text: str, points: int, width: float) -> tuple[str, ...]:
    first, *words = text.split(" ")
    rows = [first]
    for word in words:
        if _width(f"{rows[-1]} {word}", points, "plain") <= width:
            rows[-1] += f" {word}"
        else:
            rows.append(f"   {word}")
    return tuple(rows)


@lru_cache(maxsize=256)
def _text_image(text: str, points: int, style: Style, colour: Colour, outlined: bool) -> pygame.Surface:
    if _width(text, points, style) == 0:
        return pygame.Surface((0, 0))
    image = _font(points, style).render(text, True, colour)
    if not outlined:
        return image
    dark = _font(points, style).render(text, True, NIGHT)
    framed = pygame.Surface((image.get_width() + 4, image.get_height() + 4), pygame.SRCALPHA)
    framed.blits([(dark, (x, y)) for x in (0, 2, 4) for y in (0, 2, 4)])
    framed.blit(image, (2, 2))
    return framed
