"""The arena's pictures, for each side. Each is centred on its origin and about 20 high. Units face right."""

from ...display.drawing.shapes import Shape, Sprite, block, limb, oval, polygon, star
from ...display.drawing.theme import BONE, GOLD, NIGHT, SKIN, STEEL, STONE, TEXT, WOOD, Colour, mix, shade
from .narration import SIDE_COLOURS

MASONRY = mix(STONE, BONE, 0.42)


def _outlined(*shapes: Shape) -> Sprite:
    """So that a figure stands out from those behind it."""
    shifts = ((0.6, 0), (-0.6, 0), (0, 0.6), (0, -0.6))
    edge = (Shape(NIGHT, tuple((x + dx, y + dy) for x, y in each.points)) for each in shapes for dx, dy in shifts)
    return (*edge, *shapes)


def _swordsman(colour: Colour) -> Sprite:
    """Square and steely, with a shield and a tall white blade."""
    return _outlined(
        *(block(STEEL, x, -10, 2.6, 6) for x in (-3.4, 0.6)),
        block(shade(colour, 0.25), -4, -5.5, 7.8, 8),
        polygon(STEEL, -3, 2, 3, 2, 3, 6.6, 1.6, 8, -1.6, 8, -3, 6.6),
        block(NIGHT, -0.8, 4.4, 3.8, 1.2),
        limb(colour, -3, 8.6, 0.4, 8.8, 2.2),
        polygon(TEXT, 4.8, -1, 4.8, 9, 6.1, 11.4, 7.4, 9, 7.4, -1),
        block(GOLD, 3.4, -2, 5.4, 1.4),
        block(SKIN, 3.8, -4.2, 3.2, 2.2),
        polygon(TEXT, -8.2, 2.8, 0.4, 2.8, 0.4, -3.6, -3.9, -7.8, -8.2, -3.6),
        polygon(colour, -7.4, 2, -0.4, 2, -0.4, -3.3, -3.9, -6.7, -7.4, -3.3),
    )


def _archer(colour: Colour) -> Sprite:
    """A slim, pointed cloak behind a wide golden bow."""
    return _outlined(
        *(block(WOOD, x, -10, 1.6, 4) for x in (-4.6, -1.8)),
        polygon(colour, -7.4, -7, 1.4, -7, -1, 2.6, -4, 2.6),
        polygon(colour, -5.4, 2, -0.4, 2, 0.2, 5.6, -5.4, 10.4),
        oval(SKIN, -1.4, 4, 1.9),
        limb(SKIN, -1, 0, 6, 0, 1.5),
        block(BONE, 2.4, -8, 0.5, 16),
        polygon(GOLD, 2, 9, 6, 6.4, 8.4, 2.4, 8.4, -2.4, 6, -6.4, 2, -9, 4.8, -5.4, 6.4, -2, 6.4, 2, 4.8, 5.4),
    )


def _giant(colour: Colour) -> Sprite:
    return _outlined(
        *(limb(WOOD, x, -4, x, -8.2, 3.4) for x in (-2.4, 2.4)),
        *(part for x in (-1, 1) for part in (limb(SKIN, 5 * x, 3, 7 * x, -2, 3.2), oval(SKIN, 7 * x, -3.2, 2.2))),
        polygon(colour, -4.6, -5.6, 4.6, -5.6, 5.6, 3.6, 3.4, 5.4, -3.4, 5.4, -5.6, 3.6),
        block(shade(WOOD, 0.3), -4.8, -3.6, 9.6, 1.6),
        block(GOLD, -0.4, -3.8, 2, 2),
        oval(shade(WOOD, 0.2), 0.6, 4.8, 2.9),
        oval(SKIN, 0.6, 7.2, 2.7, 2.4),
        *(oval(NIGHT, x, 7.2, 0.45) for x in (0.2, 2.1)),
    )


def _keep(colour: Colour) -> Sprite:
    return (
        block(NIGHT, -10, -10, 20, 20),
        block(shade(MASONRY, 0.3), -9.6, -9.6, 19.2, 19.2),
        *(block(MASONRY, x, y, 3.6, 3.6) for x in (-9.6, -4.4, 0.8, 6) for y in (-9.6, -4.4, 0.8, 6)),
        block(shade(colour, 0.7), -7, -7, 14, 14),
        block(shade(colour, 0.35), -6.2, -6.2, 12.4, 12.4),
    )


def _princess(colour: Colour) -> Sprite:
    return (*_keep(colour), oval(colour, 0, 0, 4.6), star(TEXT, 0, 0, 4, 1.6, 4))


def _king(colour: Colour) -> Sprite:
    return (*_keep(colour), polygon(GOLD, -4, -3, 4, -3, 4.8, 3, 2.2, 0.4, 0, 4, -2.2, 0.4, -4.8, 3))


BODIES = [[draw(colour) for draw in (_swordsman, _archer, _giant, _princess, _king)] for colour in SIDE_COLOURS]
PLATES = [
    (block(NIGHT, -10, -10, 20, 20), block(shade(colour, 0.55), -9.4, -9.4, 18.8, 18.8)) for colour in SIDE_COLOURS
]
"""What collides, shown under a unit in the overlay."""
RUBBLE: Sprite = (
    oval(shade(STONE, 0.1), 0, 0, 9),
    *(
        star(shade(MASONRY, 0.3), x, y, size, size * 0.8, 3)
        for x, y, size in ((-4, 3, 3), (3, 4, 2), (4, -3, 3), (-3, -5, 2))
    ),
)
ARROW: Sprite = (limb(TEXT, 0, -7, 0, 4, 1.4), polygon(GOLD, -2.6, 3, 2.6, 3, 0, 9))
SPARK: Sprite = (star(GOLD, 0, 0, 8, 3, 6), star(TEXT, 0, 0, 4.5, 2, 6))
DOT: Sprite = (oval(TEXT, 0, 0, 2.4),)
