"""The arena's pictures, for each side. Each is centred on its origin, and stays within its square, 20 across."""

from ...display.drawing.shapes import Sprite, block, limb, oval, polygon, star
from ...display.drawing.theme import BONE, GOLD, GREEN, NIGHT, SKIN, STONE, TEXT, WOOD, Colour, mix, shade
from .narration import SIDE_COLOURS

MASONRY = mix(STONE, BONE, 0.42)


def _swordsman(colour: Colour) -> Sprite:
    return (
        oval(shade(colour, 0.6), 0, 0, 8.4),
        polygon(NIGHT, -3.4, -3, -3.4, 6, 0, 10, 3.4, 6, 3.4, -3),
        polygon(TEXT, -2.2, -3, -2.2, 5.6, 0, 8.6, 2.2, 5.6, 2.2, -3),
        limb(GOLD, -4.6, -3.6, 4.6, -3.6, 2.6),
        limb(NIGHT, 0, -5, 0, -7.4, 2.6),
    )


def _archer(colour: Colour) -> Sprite:
    return (
        polygon(mix(colour, TEXT, 0.85), -7.6, -6.4, 7.6, -6.4, 0, 10),
        oval(shade(GREEN, 0.35), 0, -1.6, 3.2),
    )


def _giant(colour: Colour) -> Sprite:
    return (
        *(part for x in (-7, 7) for part in (limb(NIGHT, x, -1, x * 0.8, 4.6, 5), limb(SKIN, x, -1, x * 0.8, 4.6, 4))),
        oval(NIGHT, 0, -2, 9.4, 7.4),
        oval(shade(colour, 0.45), 0, -2, 8.8, 6.8),
        limb(shade(WOOD, 0.1), -5.5, 2, 4.5, -7, 2),
        oval(NIGHT, 0, 1, 5),
        oval(SKIN, 0, 1, 4.5),
        polygon(shade(WOOD, 0.3), -4.4, 0.6, -3, -2.6, 0, -3.6, 3, -2.6, 4.4, 0.6, 0, -0.6),
        *(oval(NIGHT, x, 2.8, 0.7) for x in (-1.8, 1.8)),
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
    (block(NIGHT, -10, -10, 20, 20), block(shade(colour, 0.12), -9.4, -9.4, 18.8, 18.8)) for colour in SIDE_COLOURS
]
"""The square that a unit stands on, which is what collides."""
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
