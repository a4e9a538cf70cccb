"""What stands in the corridor. Each stands on its origin."""

from ...display.drawing.shapes import Sprite, block, limb, oval, polygon, star
from ...display.drawing.theme import BLOOD, BLUE, BONE, EMBER, GOLD, NIGHT, STEEL, STONE, TEXT, WOOD, mix, shade
from ..scenario import Prize

_MARBLE, _SHADED = mix(STONE, BONE, 0.45), mix(STONE, BONE, 0.22)
_CLAY = mix(WOOD, EMBER, 0.35)


def _candle(x: float, height: float) -> Sprite:
    top = 72 + height
    return block(BONE, x - 4, 72, 8, height), polygon(GOLD, x - 4, top + 5, x, top + 17, x + 4, top + 5, x, top + 1)


ALTAR: Sprite = (
    block(_SHADED, -66, 0, 132, 12),
    block(_MARBLE, -52, 12, 104, 48),
    block(_SHADED, -62, 60, 124, 12),
    polygon(BLOOD, -22, 72, 22, 72, 22, 32, 0, 20, -22, 32),
    star(GOLD, 0, 48, 11, 4, 4),
    *_candle(-46, 26),
    *_candle(-32, 15),
    *_candle(42, 21),
)
URN: Sprite = (
    block(_SHADED, -38, 0, 76, 14),
    *(limb(shade(_CLAY, 0.3), side * 18, 108, side * 44, 100, 6) for side in (-1, 1)),
    *(limb(shade(_CLAY, 0.3), side * 44, 100, side * 36, 72, 6) for side in (-1, 1)),
    polygon(shade(_CLAY, 0.3), -20, 14, 20, 14, 10, 28, -10, 28),
    oval(_CLAY, 0, 62, 38, 40),
    polygon(_CLAY, -15, 94, 15, 94, 22, 118, -22, 118),
    block(shade(_CLAY, 0.55), -37, 56, 74, 14),
    *(star(GOLD, x, 63, 5, 2.5, 4) for x in (-24, -8, 8, 24)),
    polygon(shade(_CLAY, 0.3), -25, 118, 25, 118, 6, 130, -6, 130),
    oval(GOLD, 0, 133, 5),
)
FOUNTAIN: Sprite = (
    block(_SHADED, -9, 30, 18, 56),
    *(limb(BLUE, side * 34, 92, side * 48, 36, 4) for side in (-1, 1)),
    *(limb(BLUE, 0, 128, side * 20, 98, 3) for side in (-1, 1)),
    limb(mix(BLUE, TEXT, 0.4), 0, 96, 0, 130, 5),
    polygon(_MARBLE, -38, 98, 38, 98, 20, 80, -20, 80),
    oval(BLUE, 0, 36, 66, 7),
    polygon(_MARBLE, -74, 35, 74, 35, 60, 0, -60, 0),
    block(_SHADED, -76, 28, 152, 7),
)
STATUE: Sprite = (
    block(_SHADED, -44, 0, 88, 12),
    block(_MARBLE, -34, 12, 68, 24),
    *(polygon(_SHADED, 0, 110, side * 40, 160, side * 56, 128, side * 46, 62, side * 20, 84) for side in (-1, 1)),
    polygon(_MARBLE, -27, 36, 27, 36, 17, 122, -17, 122),
    oval(_MARBLE, 0, 134, 16, 19),
    oval(shade(STONE, 0.4), 0, 131, 9, 12),
    block(STEEL, -2.5, 40, 5, 56),
    block(STEEL, -13, 92, 26, 4),
    oval(_SHADED, 0, 102, 7),
)
CURIOS = (ALTAR, URN, FOUNTAIN, STATUE)

LOGS: Sprite = (
    limb(shade(WOOD, 0.25), -34, 5, 30, 20, 11),
    limb(WOOD, 34, 5, -30, 20, 11),
    oval(mix(WOOD, BONE, 0.5), 35, 5, 4.5),
)
HEARTH: Sprite = (*LOGS, *(oval(_SHADED, x, 2, 11, 7) for x in (-50, -28, 0, 28, 50)))
FLAME: Sprite = (
    polygon(EMBER, -20, 0, -30, 22, -18, 50, -11, 38, 0, 84, 13, 46, 21, 58, 30, 22, 20, 0),
    polygon(GOLD, -11, 0, -15, 18, -1, 50, 14, 20, 11, 0),
)
TENT: Sprite = (
    polygon(shade(BONE, 0.5), -82, 0, 0, 108, 82, 0),
    polygon(shade(BONE, 0.38), -82, 0, 0, 108, 0, 0),
    polygon(NIGHT, -26, 0, 0, 72, 26, 0),
)
DOORWAY: Sprite = (
    oval(_SHADED, 0, 72, 68, 58),
    block(_SHADED, -68, 0, 136, 72),
    oval(NIGHT, 0, 72, 61, 51),
    block(NIGHT, -61, 0, 122, 72),
)
CHEST: Sprite = (
    polygon(shade(WOOD, 0.45), -48, 44, 48, 44, 42, 82, -42, 82),
    oval(GOLD, 0, 44, 40, 9),
    block(WOOD, -50, 0, 100, 44),
    *(block(shade(STEEL, 0.4), x, 0, 9, 44) for x in (-40, 31)),
    block(GOLD, -6, 26, 12, 14),
)
_BLADE: Sprite = (
    polygon(STEEL, -4, 12, 4, 12, 4, 34, 0, 42, -4, 34),
    block(GOLD, -11, 9, 22, 4),
    block(WOOD, -2.5, 0, 5, 9),
)
_SHIELD: Sprite = (
    polygon(STEEL, -16, 38, 16, 38, 16, 16, 0, 0, -16, 16),
    polygon(shade(BLUE, 0.3), -12, 34, 12, 34, 12, 18, 0, 6, -12, 18),
)
_FEATHER: Sprite = (
    polygon(TEXT, -8, 8, -9, 22, 0, 35, 14, 41, 12, 25, 4, 13),
    limb(shade(BONE, 0.4), -12, 1, 8, 33, 2),
)
WOODPILE: Sprite = tuple(
    shape
    for x, y in ((-10, 10), (10, 10), (0, 27))
    for shape in (oval(WOOD, x, y, 10), oval(mix(WOOD, BONE, 0.55), x, y, 6.5))
)


def token_of(prize: Prize) -> Sprite:
    return _BLADE if prize.damage else _SHIELD if prize.prot else _FEATHER if prize.speed else WOODPILE
