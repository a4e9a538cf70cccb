"""A canvas that notes each call, for `player.js` to repeat. What a view draws on its `surface` directly is lost."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from ..drawing.canvas import ANCHORS, Align, Canvas, Style
from ..drawing.shapes import Box, Point, Sprite
from ..drawing.theme import NIGHT, TEXT, Colour, css

_css = lru_cache(maxsize=1024)(css)


class Tape:
    """Frames repeat most of their calls, so each distinct one is kept once, and a frame is a list of their numbers."""

    def __init__(self) -> None:
        self.calls: dict[tuple[Any, ...], int] = {}
        self.sprites: dict[Sprite, int] = {}
        self.backdrops: dict[Hashable, int] = {}
        self.frame: list[int] = []
        self.area: Box | None = None

    def number(self, *call: Any) -> int:
        return self.calls.setdefault(call, len(self.calls))

    def take_frame(self) -> list[int]:
        frame, self.frame, self.area = self.frame, [], None
        return frame

    def as_table(self) -> dict[str, Any]:
        sprites = [
            [[css(shape.colour), [_near(each, 100) for point in shape.points for each in point]] for shape in sprite]
            for sprite in self.sprites
        ]
        return {"calls": list(self.calls), "sprites": sprites}


class Recorder(Canvas):
    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__(size)
        self.tape, self._area = Tape(), Box(0, 0, *size)

    def part(self, box: Box) -> Canvas:
        part: Any = super().part(box)
        part._area = Box(*part.surface.get_abs_offset(), *part.surface.size)
        return part  # type: ignore[no-any-return]

    def backdrop(self, key: Hashable, draw: Callable[[Canvas], None]) -> None:
        tape, self.hotspots = self.tape, []
        if key not in tape.backdrops:
            begun = tape.take_frame()
            self.box(Box(0, 0, *self.surface.size), NIGHT)
            draw(self)
            tape.backdrops[key], tape.frame = tape.number("all", *tape.take_frame()), begun
        tape.frame.append(tape.backdrops[key])
        tape.area = None

    def box(self, box: Box, colour: Colour, radius: float = 0, outline: float = 0, opacity: float = 1) -> None:
        if box.width > 0 and box.height > 0 and opacity > 0:
            self._note("box", *map(_near, box), _css(colour), _near(radius), _near(outline), _near(opacity, 20))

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
        number, pose = self.tape.sprites.setdefault(sprite, len(self.tape.sprites)), (int(flip), round(angle / 5) * 5)
        paint = _near(opacity, 20), _css(tint[0]), _near(tint[1], 5)
        self._note("sprite", number, _near(at[0]), _near(at[1]), _near(size, 100), *pose, *paint)

    def line(self, start: Point, end: Point, colour: Colour) -> None:
        self._note("line", *map(_near, (*start, *end)), _css(colour))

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
        """With its width in our font, which a browser's own must keep within."""
        x, width = at[0], self.measure(text, points, style)
        if align == "centre":
            x = max(min(x, self._area.width - width / 2 - 2), width / 2 + 2)
        look = points, style, _css(colour), _near(opacity, 20), int(outlined)
        self._note("text", text, _near(x), _near(at[1]), ANCHORS[align], round(width), *look)

    def _note(self, *call: Any) -> None:
        tape = self.tape
        if tape.area != self._area:
            tape.area = self._area
            tape.frame.append(tape.number("area", *self._area))
        tape.frame.append(tape.number(*call))


def _near(number: float, parts: int = 2) -> float:
    """To the nearest such part of 1, and whole if it can be, since JSON writes that shorter."""
    count = round(float(number) * parts)
    return count / parts if count % parts else count // parts
