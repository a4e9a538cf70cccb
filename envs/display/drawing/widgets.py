"""Parts that every view has: bars, badges, the log, menus and banners."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..presentation import BACK, Line, Option, Scene
from .shapes import Box, Point, around
from .theme import EDGE, GOLD, GREEN, MUTED, NIGHT, PANEL, RAISED, RED, TEXT, Colour, mix, shade

if TYPE_CHECKING:
    from .canvas import Canvas

__all__ = ["badge", "banner", "bar", "health_colour", "listing", "log", "menu", "menu_and_log", "tooltip"]

_LOG_SIZE, _LOG_ROW = 13, 18.5
_LEAST_PITCH = 26
_MENU_WIDTH = _TOOLTIP_WIDTH = 460


def health_colour(share: float) -> Colour:
    return GREEN if share > 0.5 else GOLD if share > 0.25 else RED


def bar(canvas: "Canvas", box: Box, share: float, colour: Colour, label: str = "", trail: float = 0) -> None:
    """A gauge. `trail` is a greater share that it has just dropped from."""
    canvas.box(box, NIGHT, radius=3)
    inner = box.inset(1.5)
    for fill, paint in ((trail, TEXT), (share, shade(colour, 0.3 if label else 0))):
        if fill > 0:
            canvas.box(inner._replace(width=max(inner.width * min(fill, 1), 1)), paint)
    if label:
        canvas.text(label, box.centre, box.height - 5, style="bold", align="centre", width=inner.width)


def badge(canvas: "Canvas", text: str, centre: Point, colour: Colour, width: float) -> None:
    canvas.box(around(centre, min(canvas.measure(text, 10, "bold") + 12, width), 16), colour, radius=8)
    canvas.text(text, centre, 10, NIGHT, style="bold", align="centre", width=width - 8)


def banner(canvas: "Canvas", box: Box, title: str, detail: str, colour: Colour, opacity: float = 1) -> None:
    x, y = box.centre
    canvas.box(box, NIGHT, radius=10, opacity=0.92 * opacity)
    canvas.box(box, colour, radius=10, outline=2, opacity=opacity)
    width = box.width - 24
    canvas.text(title, (x, y - 11), 26, colour, style="title", align="centre", width=width, opacity=opacity)
    canvas.text(detail, (x, y + 19), 13, align="centre", width=width, opacity=opacity)


def tooltip(canvas: "Canvas", within: Box, beside: Box, title: str, rows: Sequence[str]) -> None:
    """A card of facts about what is in the box `beside`, on whichever side of it has more room."""
    width = max([canvas.measure(title, 13, "bold"), *(canvas.measure(row, 12) for row in rows)]) + 21
    width = min(width, within.width, _TOOLTIP_WIDTH)
    rows = [part for row in rows for part in canvas.wrap(row, 12, width - 20)]
    height = 36 + 17 * len(rows)
    x = beside.right + 6 if beside.centre[0] < within.centre[0] else beside.x - 6 - width
    y = beside.y if beside.y + height < within.bottom else beside.y - height - 6
    box = Box(min(max(x, within.x), within.right - width), max(y, within.y), width, height)
    canvas.box(box, NIGHT, radius=8)
    canvas.box(box, EDGE, radius=8, outline=1.5)
    canvas.text(title, (box.x + 10, box.y + 17), 13, GOLD, style="bold", width=width - 20)
    for i, row in enumerate(rows):
        canvas.text(row, (box.x + 10, box.y + 37 + 17 * i), 12, width=width - 20)


def log(canvas: "Canvas", box: Box, lines: Sequence[Line]) -> None:
    """The latest lines that fit, newest last and brightest."""
    canvas.box(box, PANEL, radius=8)
    inner = box.inset(10)
    room = int(inner.height // _LOG_ROW)
    rows: list[Line] = []
    for age, line in enumerate(reversed(lines)):
        wrapped = canvas.wrap(line.brief or line.text, _LOG_SIZE, inner.width)
        if rows and len(rows) + len(wrapped) > room:
            break
        rows[:0] = [Line(row, mix(line.colour, PANEL, 0.3) if age else line.colour) for row in wrapped]
    for i, row in enumerate(rows[:room]):
        canvas.text(row.text, (inner.x, inner.y + _LOG_ROW * (i + 0.5)), _LOG_SIZE, row.colour, width=inner.width)


def listing(canvas: "Canvas", box: Box, text: str) -> None:
    """Lines of text in a fixed-width font, as large as fits, in the middle of the box."""
    rows = text.expandtabs().splitlines() or [""]
    widest = max(rows, key=len)
    size = int(min(28, box.height / (1.2 * len(rows)), 100 * box.width / max(canvas.measure(widest, 100, "mono"), 1)))
    while size > 1 and canvas.measure(widest, size, "mono") > box.width:  # Small letters are wider for their size.
        size -= 1
    (x, y), width = box.centre, canvas.measure(widest, size, "mono")
    for i, row in enumerate(rows):
        canvas.text(row, (x - width / 2, y + 1.2 * size * (i - (len(rows) - 1) / 2)), size, style="mono")


def menu(canvas: "Canvas", box: Box, scene: Scene) -> None:
    """The scene's menu as rows to click, each with its key."""
    canvas.box(box, PANEL, radius=8)
    if scene.menu is None:
        return
    inner = box.inset(8)
    options = [*scene.menu.options, *([BACK] if scene.can_go_back else [])]
    canvas.text(scene.menu.title, (inner.x + 4, inner.y + 9), 14, GOLD, style="bold", width=inner.width - 8)
    columns = math.ceil(len(options) / ((inner.height - 22) // _LEAST_PITCH))
    rows, width = math.ceil(len(options) / columns), (inner.width + 4) / columns - 4
    pitch = min((inner.height - 22) / rows, 34)
    label_width = min(max(canvas.measure(option.label, 13, "bold") for option in options), width - 44)
    if any(option.detail for option in options):
        label_width = min(label_width, width * 0.66)
    for i, option in enumerate(options):
        row = Box(inner.x + i // rows * (width + 4), inner.y + 25 + i % rows * pitch, width, pitch - 3)
        _option(canvas, row, option, label_width, row.holds(scene.pointer))


def menu_and_log(canvas: "Canvas", box: Box, scene: Scene, lines: Sequence[Line]) -> None:
    """Side by side when a person is playing; otherwise the log has it all."""
    if scene.playing:
        menu(canvas, box._replace(width=_MENU_WIDTH), scene)
    left = _MENU_WIDTH + 8 if scene.playing else 0
    log(canvas, box._replace(x=box.x + left, width=box.width - left), lines)


def _option(canvas: "Canvas", row: Box, option: Option, label_width: float, hovered: bool) -> None:
    y, usable = row.centre[1], option.value is not None
    if usable:
        canvas.box(row, EDGE if hovered else RAISED, radius=5)
        canvas.hotspots.append((row, option))
        canvas.text(str(option.number), (row.x + 16, y), 13, GOLD, style="bold", align="centre")
    faint = mix(MUTED, PANEL, 0.3)
    canvas.text(option.label, (row.x + 32, y), 13, TEXT if usable else faint, style="bold", width=label_width + 1)
    left = row.x + 44 + label_width
    if option.detail:
        canvas.text(option.detail, (left, y), 12, MUTED if usable else faint, width=row.right - left - 6)
