"""A quest's pictures. Icons are about 40 across, centred on their origin; figures stand on theirs, facing right."""

from ...display.drawing.shapes import Sprite, block, limb, oval, polygon, star
from ...display.drawing.theme import (
    BLOOD,
    BLUE,
    BONE,
    EMBER,
    GOLD,
    GREEN,
    MUTED,
    NIGHT,
    RED,
    SKIN,
    STEEL,
    TEXT,
    VIOLET,
    WOOD,
    Colour,
    shade,
)
from ..state import Alignment, Item, Space, WeaponType

ALIGNMENT_COLOURS = {Alignment.GOOD: BLUE, Alignment.EVIL: RED}
IRON = shade(STEEL, 0.4)


def _potion(colour: Colour, radius: float) -> Sprite:
    return (
        block(STEEL, -4, 0, 8, radius + 2),
        oval(STEEL, 0, -4, radius),
        oval(colour, 0, -4, radius - 1.8),
        oval(TEXT, -radius / 3, radius / 3 - 4, radius / 5),
        block(WOOD, -5, radius + 1, 10, 4),
    )


ITEMS: dict[int, Sprite] = {
    Item.SMALL_POTION: _potion(GREEN, 9),
    Item.LARGE_POTION: _potion(RED, 13.5),
    Item.MAGIC_RELIC: (star(GOLD, 0, 0, 19, 11, 8), polygon(VIOLET, 0, 10, 8, 0, 0, -10, -8, 0), oval(TEXT, -2, 3, 2)),
}

WEAPONS: dict[int, Sprite] = {
    WeaponType.KNIFE: (polygon(TEXT, -5, -1, 13, 13, 7, 2, -1, -5), limb(WOOD, -11, -11, -3, -3, 5)),
    WeaponType.CROSSBOW: (
        limb(MUTED, -11, 14, -3, -3, 1),
        limb(MUTED, 14, -11, -3, -3, 1),
        limb(WOOD, -15, -15, 10, 10, 5),
        polygon(STEEL, -12, 15, 3, 15, 11, 11, 15, 3, 15, -12, 11, 1, 8, 8, 1, 11),
        polygon(TEXT, 10, 14, 18, 18, 14, 10),
    ),
    WeaponType.FLAIL: (
        limb(WOOD, -15, -16, -6, 11, 4.5),
        *(oval(MUTED, x, y, 2.2) for x, y in ((-4, 14), (0, 15), (4, 13), (7, 9), (8, 5))),
        star(STEEL, 9, -5, 11, 6.5, 8),
    ),
    WeaponType.WHIP: (
        limb(EMBER, -9, -4, -5, 11, 2.6),
        limb(EMBER, -5, 11, 5, 16, 2.4),
        limb(EMBER, 5, 16, 13, 10, 2.2),
        limb(EMBER, 13, 10, 6, -2, 2),
        limb(EMBER, 6, -2, 8, -11, 1.7),
        limb(EMBER, 8, -11, 17, -13, 1.3),
        limb(WOOD, -13, -16, -9, -4, 5),
    ),
    WeaponType.MACE: (limb(WOOD, -15, -15, 6, 6, 4.5), star(STEEL, 7, 7, 12, 8, 6), oval(IRON, 7, 7, 4)),
    WeaponType.STAFF: (limb(WOOD, -16, -17, 10, 10, 3.5), oval(GOLD, 11, 11, 7), oval(BLUE, 11, 11, 5)),
    WeaponType.BROAD_SWORD: (
        polygon(TEXT, -10, -4, 9, 15, 18, 18, 15, 9, -4, -10),
        limb(WOOD, -16, -16, -8, -8, 4.5),
        limb(GOLD, -14, -1, -1, -14, 3.5),
    ),
}

SPACES: dict[int, Sprite] = {
    Space.PLAIN: (star(shade(MUTED, 0.45), 0, 0, 7, 2.5, 6),),
    Space.START: (limb(BONE, -9, -17, -9, 16, 3), polygon(GREEN, -8, 16, 15, 8, -8, 0)),
    Space.CATHEDRAL: (
        polygon(BONE, -17, -17, -17, -2, -7, 3, -7, 5, 0, 12, 7, 5, 7, 3, 17, -2, 17, -17),
        block(GOLD, -1, 11, 2, 9),
        block(GOLD, -3.5, 15.5, 7, 2),
        limb(shade(BLUE, 0.4), 0, -13, 0, -7, 8),
        oval(BLUE, 0, 3, 2.5),
    ),
    Space.GRAVEYARD: (
        oval(MUTED, -5, 5, 10),
        block(MUTED, -15, -15, 20, 20),
        block(NIGHT, -6, -5, 2, 14),
        block(NIGHT, -10, 3, 10, 2),
        limb(IRON, 12, -14, 13, 3, 3.5),
        limb(IRON, 8, -2, 17, -3, 3),
        block(shade(GREEN, 0.55), -18, -17, 36, 3),
    ),
    Space.WELL: (
        block(WOOD, -12, -6, 3, 16),
        block(WOOD, 9, -6, 3, 16),
        polygon(shade(VIOLET, 0.2), -17, 8, 0, 18, 17, 8),
        block(IRON, -14, -17, 28, 11),
        oval(STEEL, 0, -6, 14, 4),
        oval(BLUE, 0, -6, 11, 2.6),
    ),
    Space.EXIT: (
        oval(IRON, 0, 4, 14),
        block(IRON, -14, -17, 28, 21),
        oval(GOLD, 0, 4, 10),
        block(GOLD, -10, -17, 20, 21),
    ),
}
GATE: Sprite = (*(block(NIGHT, x, -17, 2, 29) for x in (-6, -1, 4)), *(block(NIGHT, -10, y, 20, 2) for y in (-9, 2)))


HAND = (20, 112)


def _rider(cloak: Colour) -> Sprite:
    horse, far = shade(BONE, 0.12), shade(BONE, 0.42)
    return (
        polygon(shade(WOOD, 0.2), -36, 60, -52, 52, -56, 22, -46, 34, -40, 50),
        *(limb(far, *leg, 6) for leg in ((-20, 40, -16, 20), (-16, 20, -18, 3), (26, 42, 40, 30), (40, 30, 36, 14))),
        *(limb(horse, *leg, 7) for leg in ((-28, 44, -35, 22), (-35, 22, -34, 3), (20, 42, 21, 3))),
        oval(horse, -3, 50, 37, 16),
        polygon(shade(WOOD, 0.2), 10, 64, 24, 90, 38, 98, 30, 70),
        polygon(horse, 14, 60, 30, 88, 37, 101, 41, 92, 58, 74, 53, 68, 41, 74, 33, 46),
        oval(NIGHT, 43, 84, 1.8),
        polygon(shade(cloak, 0.35), -4, 100, -14, 96, -38, 64, -8, 62),
        block(BLOOD, -16, 48, 26, 18),
        limb(IRON, -2, 68, 8, 54, 9),
        limb(IRON, 8, 54, 5, 36, 8),
        polygon(cloak, -11, 98, 7, 98, 6, 66, -11, 66),
        oval(SKIN, 0, 107, 8),
        polygon(STEEL, -9, 102, -9, 112, -1, 119, 9, 111, -2, 110, -3, 102),
        block(NIGHT, 4, 106, 2, 2),
        limb(shade(cloak, 0.15), 2, 92, 15, 95, 7),
        limb(shade(cloak, 0.15), 15, 95, 19, 109, 6),
        oval(SKIN, *HAND, 3.5),
    )


RIDERS: dict[int, Sprite] = {alignment: _rider(colour) for alignment, colour in ALIGNMENT_COLOURS.items()}

_FUR, _HIDE = shade(MUTED, 0.3), shade(GREEN, 0.5)
ENEMIES: dict[str, Sprite] = {
    "rat": (
        limb(SKIN, -28, 12, -46, 8, 3),
        limb(SKIN, -46, 8, -54, 24, 2),
        *(limb(SKIN, x, 3, x + 9, 2, 4) for x in (-18, 8)),
        oval(_FUR, -4, 20, 28, 18),
        polygon(_FUR, 12, 34, 28, 34, 46, 18, 18, 10),
        oval(SKIN, 19, 38, 7),
        oval(RED, 31, 26, 2.4),
        oval(SKIN, 46, 18, 2.6),
    ),
    "slime": (
        oval(shade(GREEN, 0.4), 0, 8, 44, 8),
        oval(shade(GREEN, 0.2), 0, 30, 36, 30),
        oval(GREEN, -12, 44, 9, 6),
        *(part for x in (8, 24) for part in (oval(TEXT, x, 36, 6), oval(NIGHT, x + 2, 35, 3))),
        oval(shade(GREEN, 0.75), 16, 19, 11, 5),
    ),
    "wraith": (
        polygon(shade(VIOLET, 0.45), -34, 6, -24, 64, -12, 102, 6, 112, 22, 98, 22, 56, 20, 10, 10, 22, 0, 6, -12, 22),
        oval(NIGHT, 9, 90, 11, 13),
        *(oval(BLUE, x, 92, 2.6) for x in (5, 14)),
        limb(shade(VIOLET, 0.25), 4, 68, 34, 62, 11),
        *(limb(BONE, 38, 62, 50, y, 2.4) for y in (54, 62, 70)),
    ),
    "troll": (
        *(limb(shade(_HIDE, 0.2), x, 36, x * 1.4, 8, 17) for x in (-13, 13)),
        oval(_HIDE, -2, 68, 35, 36),
        polygon(WOOD, -29, 46, 27, 46, 22, 24, 0, 30, -24, 24),
        oval(shade(GREEN, 0.35), 16, 102, 17, 15),
        *(oval(GOLD, x, 106, 2.6) for x in (16, 27)),
        *(polygon(TEXT, x, 92, x + 2, 102, x + 5, 92) for x in (13, 24)),
        polygon(WOOD, 40, 46, 44, 104, 54, 114, 64, 102, 47, 45),
        limb(shade(GREEN, 0.35), 8, 78, 42, 54, 15),
    ),
}
