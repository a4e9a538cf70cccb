"""Each class's figure. They face right, stand on their origin and are about 150 tall."""

from ...display.drawing.shapes import Shape, Sprite, block, limb, oval, polygon, star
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

IRON = shade(STEEL, 0.42)
DARK_IRON = shade(STEEL, 0.62)
OLD_BONE = shade(BONE, 0.3)


def _legs(colour: Colour, boots: Colour, width: float) -> Sprite:
    return (
        limb(shade(colour, 0.25), -6, 60, -13, 32, width),
        limb(shade(colour, 0.25), -13, 32, -20, 7, width),
        limb(shade(boots, 0.25), -21, 4, -10, 4, 8),
        limb(colour, 5, 60, 15, 34, width),
        limb(colour, 15, 34, 13, 7, width),
        limb(boots, 12, 4, 24, 4, 8),
    )


def _skull(x: float, y: float) -> Sprite:
    return (
        oval(BONE, x, y, 13, 12.5),
        block(BONE, x - 3, y - 17, 14, 10),
        oval(NIGHT, x + 1, y - 1, 3.8),
        oval(NIGHT, x + 9.5, y - 1, 2.8, 3.6),
        oval(RED, x + 1.5, y - 1, 1.5),
        oval(RED, x + 9.5, y - 1, 1.3),
        polygon(NIGHT, x + 6, y - 5, x + 4, y - 9, x + 8, y - 9),
        *(block(NIGHT, x + tooth, y - 16, 1, 4) for tooth in (0, 3.5, 7)),
    )


def _blade(colour: Colour, x1: float, y1: float, x2: float, y2: float) -> Shape:
    return polygon(colour, x1 - 3.5, y1, x2 - 4.5, y2 - 10, x2, y2, x2 + 2.5, y2 - 11, x1 + 3.5, y1)


CRUSADER: Sprite = (
    polygon(shade(BLUE, 0.58), -10, 114, -24, 104, -38, 22, -26, 28, -16, 18, 0, 60),
    *_legs(IRON, DARK_IRON, 13),
    polygon(IRON, -19, 110, 19, 110, 15, 62, -15, 62),
    polygon(TEXT, -13, 108, 14, 108, 12, 70, 17, 36, 2, 41, -14, 36, -11, 70),
    block(shade(BLUE, 0.2), -2, 74, 6, 30),
    block(shade(BLUE, 0.2), -9, 91, 20, 6),
    block(WOOD, -14, 64, 28, 6),
    block(GOLD, -2, 63, 7, 8),
    polygon(STEEL, -11, 111, -12, 134, -6, 142, 9, 142, 15, 134, 15, 114, 9, 109),
    block(GOLD, 6, 111, 3.5, 31),
    block(NIGHT, -2, 127, 17, 3.5),
    polygon(BLUE, 0, 142, -3, 153, -15, 154, -26, 141, -14, 145, -7, 140),
    limb(IRON, 16, 103, 24, 84, 10),
    limb(STEEL, 24, 84, 34, 84, 9),
    _blade(TEXT, 35, 92, 42, 160),
    limb(GOLD, 26, 93, 45, 91, 4),
    limb(WOOD, 34, 76, 35, 90, 4),
    oval(IRON, 35, 84, 5.5),
    oval(STEEL, 17, 106, 9, 7),
    limb(IRON, -19, 103, -23, 76, 10),
    oval(STEEL, -18, 106, 10, 8),
    oval(STEEL, -22, 71, 5.5),
)

VESTAL: Sprite = (
    oval(shade(GOLD, 0.15), -1, 126, 21),
    oval(shade(GOLD, 0.7), -1, 126, 18),
    polygon(shade(BONE, 0.22), -14, 104, 14, 104, 14, 68, 26, 0, -28, 0, -14, 68),
    polygon(shade(BLUE, 0.45), -4, 68, 9, 68, 15, 0, -6, 0),
    block(shade(GOLD, 0.2), -27, 0, 53, 4),
    polygon(STEEL, -12, 102, 13, 102, 14, 86, 10, 70, -10, 70, -13, 86),
    star(GOLD, 2, 86, 7, 3, 8),
    block(WOOD, -13, 65, 27, 5),
    polygon(BONE, -19, 98, -15, 126, -4, 141, 10, 134, 16, 120, 15, 100, 0, 95),
    oval(shade(WOOD, 0.5), 5, 119, 9, 12),
    oval(SKIN, 6.5, 117, 7, 9.5),
    block(NIGHT, 4, 118, 2.5, 2),
    block(NIGHT, 10, 118, 2.2, 2),
    limb(shade(BONE, 0.1), 14, 96, 28, 78, 10),
    limb(WOOD, 30, 62, 37, 112, 4),
    star(STEEL, 38, 117, 13, 7.5, 8),
    oval(GOLD, 38, 117, 4),
    oval(SKIN, 32, 78, 4.5),
    limb(shade(BONE, 0.1), -15, 96, -22, 74, 10),
    polygon(BLOOD, -34, 78, -16, 82, -11, 58, -29, 54),
    star(GOLD, -22.5, 68, 6, 2, 4),
)

BONE_SOLDIER: Sprite = (
    *_legs(BONE, OLD_BONE, 5),
    limb(OLD_BONE, -10, 102, -22, 84, 4.5),
    limb(OLD_BONE, -22, 84, -17, 66, 4),
    limb(BONE, 0, 62, 3, 112, 5),
    *(limb(BONE, 2 - reach, y + 1, 3 + reach, y - 1, 3.4) for y, reach in ((103, 13), (96, 13), (89, 11), (82, 8))),
    polygon(BLOOD, -13, 68, 13, 68, 16, 46, 9, 52, 4, 40, -2, 51, -10, 42, -15, 52),
    block(WOOD, -13, 65, 26, 4),
    *_skull(5, 125),
    polygon(shade(EMBER, 0.5), -10, 127, -6, 138, 4, 142, 15, 138, 21, 130, 4, 131),
    limb(BONE, 14, 102, 22, 84, 4.5),
    limb(BONE, 22, 84, 34, 88, 4),
    polygon(IRON, 32, 94, 34, 116, 40, 134, 50, 144, 46, 128, 42, 118, 44, 114, 39, 93),
    limb(WOOD, 29, 95, 42, 92, 3.5),
    oval(BONE, 35, 87, 4),
)

BONE_DEFENDER: Sprite = (
    *_legs(OLD_BONE, DARK_IRON, 8),
    limb(WOOD, -31, 58, -33, 138, 4.5),
    polygon(STEEL, -33, 134, -46, 143, -51, 127, -46, 111, -33, 121),
    polygon(DARK_IRON, -22, 110, 18, 110, 15, 66, 19, 44, -19, 44, -16, 66),
    *(block(IRON, -17, y, 33, 3) for y in (50, 60, 76, 88)),
    limb(OLD_BONE, -20, 102, -31, 84, 6),
    oval(BONE, -31, 83, 4.5),
    oval(IRON, -19, 107, 12, 9),
    *_skull(1, 124),
    polygon(BONE, -10, 134, -21, 140, -20, 155, -15, 143, -5, 140),
    polygon(BONE, 11, 134, 21, 140, 21, 155, 16, 143, 6, 140),
    polygon(IRON, -14, 112, -14, 132, -7, 141, 9, 141, 16, 129, -5, 128, -6, 113),
    polygon(IRON, 3, 108, 24, 113, 45, 108, 45, 50, 24, 18, 3, 50),
    polygon(shade(WOOD, 0.2), 7, 104, 24, 108, 41, 104, 41, 52, 24, 25, 7, 52),
    polygon(shade(EMBER, 0.25), 7, 78, 24, 62, 41, 78, 41, 66, 24, 50, 7, 66),
    oval(STEEL, 24, 86, 5.5),
)

ADVENTURER: Sprite = (
    polygon(shade(VIOLET, 0.62), -8, 112, -22, 102, -32, 30, -8, 40),
    *_legs(WOOD, shade(WOOD, 0.4), 11),
    polygon(shade(BLUE, 0.4), -16, 108, 16, 108, 12, 68, 17, 46, -17, 46, -12, 68),
    block(shade(WOOD, 0.3), -13, 64, 26, 6),
    oval(SKIN, 3, 122, 11, 13),
    polygon(shade(WOOD, 0.3), -10, 114, -11, 130, -2, 138, 12, 134, 15, 127, 0, 128, -3, 116),
    block(NIGHT, 8, 122, 2.5, 2.5),
    limb(shade(BLUE, 0.3), 14, 102, 30, 82, 9),
    _blade(STEEL, 33, 88, 41, 136),
    limb(GOLD, 26, 89, 41, 87, 3.5),
    oval(SKIN, 32, 81, 5),
)

FIEND: Sprite = (
    polygon(
        shade(VIOLET, 0.6), -34, 0, -28, 70, -16, 112, 6, 128, 26, 112, 26, 70, 32, 0, 18, 10, 6, 0, -8, 10, -20, 0
    ),
    polygon(BONE, -6, 120, -16, 146, 4, 126),
    polygon(BONE, 14, 122, 28, 146, 23, 115),
    oval(NIGHT, 11, 104, 12, 13),
    oval(EMBER, 7, 106, 2.6),
    oval(EMBER, 17, 106, 2.6),
    limb(shade(VIOLET, 0.45), 8, 80, 34, 68, 11),
    *(polygon(BONE, 36, y + 3, 50, y - 3, 36, y - 2) for y in (62, 68, 74)),
)


def _robe(colour: Colour) -> Sprite:
    return (
        polygon(colour, -15, 108, 15, 108, 14, 68, 25, 0, -27, 0, -14, 68),
        polygon(shade(colour, 0.3), -3, 66, 7, 66, 13, 0, -7, 0),
    )


def _face(x: float, y: float) -> Sprite:
    return oval(SKIN, x, y, 10, 12), block(NIGHT, x + 4, y + 1, 2.5, 2.5)


def _arm(colour: Colour, hand: Colour, x: float, y: float) -> Sprite:
    return limb(colour, 12, 100, x - 4, y + 2, 9), oval(hand, x, y, 4.5)


HIGHWAYMAN: Sprite = (
    *_legs(DARK_IRON, shade(WOOD, 0.4), 10),
    polygon(shade(WOOD, 0.15), -17, 108, 15, 108, 12, 66, 6, 34, -30, 28, -14, 68),
    *_face(3, 122),
    polygon(RED, -9, 108, -8, 120, 14, 119, 9, 103),
    polygon(RED, -8, 116, -28, 108, -22, 118),
    polygon(DARK_IRON, -20, 130, -9, 143, 11, 143, 25, 130, 3, 128),
    limb(WOOD, 33, 92, 36, 102, 5),
    limb(STEEL, 35, 103, 52, 105, 4),
    *_arm(WOOD, SKIN, 33, 96),
    polygon(TEXT, -24, 70, -40, 50, -20, 66),
)

PLAGUE_DOCTOR: Sprite = (
    *_robe(shade(GREEN, 0.65)),
    block(WOOD, -14, 64, 28, 5),
    *(oval(GREEN, x, 58, 4, 5) for x in (-9, 1, 10)),
    polygon(shade(GREEN, 0.75), -17, 102, -13, 130, 0, 140, 13, 130, 14, 104),
    polygon(BONE, 3, 130, 18, 126, 38, 106, 16, 112, 3, 113),
    oval(NIGHT, 10, 123, 3.6),
    oval(GOLD, 10, 123, 2),
    *_arm(shade(GREEN, 0.55), DARK_IRON, 31, 76),
    oval(GREEN, 36, 85, 7),
    block(BONE, 34, 91, 4, 6),
)

JESTER: Sprite = (
    *_legs(shade(RED, 0.2), GOLD, 8),
    polygon(BONE, -13, 106, 13, 106, 10, 68, 17, 50, 6, 56, 0, 46, -6, 56, -17, 50, -10, 68),
    polygon(shade(RED, 0.2), 0, 106, 13, 106, 10, 68, 17, 50, 6, 56, 0, 46),
    oval(WOOD, -22, 76, 12, 15),
    limb(WOOD, -24, 88, -31, 118, 4),
    oval(TEXT, 3, 119, 10, 12),
    *(block(NIGHT, x, 119, 3, 3) for x in (2, 8)),
    polygon(RED, -8, 124, -16, 140, -28, 136, -14, 150, 2, 134, 16, 152, 31, 140, 18, 141, 13, 125),
    *(oval(GOLD, x, y, 3.5) for x, y in ((-29, 134), (32, 138))),
    polygon(STEEL, 33, 88, 34, 108, 48, 116, 39, 104, 37, 88),
    *_arm(BONE, TEXT, 34, 85),
)

BONE_COURTIER: Sprite = (
    *_robe(shade(VIOLET, 0.45)),
    star(TEXT, 2, 106, 17, 12, 10),
    *_skull(3, 126),
    polygon(shade(VIOLET, 0.3), -14, 132, -10, 144, 14, 144, 19, 134),
    polygon(GOLD, -8, 142, -28, 156, -16, 140),
    *_arm(shade(VIOLET, 0.3), BONE, 34, 98),
    polygon(GOLD, 29, 100, 35, 104, 35, 110, 28, 121, 45, 121, 38, 110, 38, 104, 43, 100),
    oval(RED, 36.5, 121, 8, 2.5),
)

BONE_ARBALEST: Sprite = (
    *_legs(BONE, OLD_BONE, 5),
    limb(WOOD, -20, 74, -14, 116, 9),
    *(limb(TEXT, x, 116, x + 2, 128, 2) for x in (-17, -13)),
    polygon(IRON, -13, 108, 14, 108, 11, 66, 14, 48, -14, 48, -10, 66),
    *_skull(4, 124),
    polygon(IRON, -20, 128, -8, 140, 14, 140, 26, 128),
    limb(WOOD, 0, 88, 46, 92, 6),
    polygon(STEEL, 34, 116, 44, 104, 47, 92, 45, 80, 37, 68, 41, 82, 42, 92, 40, 103),
    limb(MUTED, 34, 116, 20, 90, 1),
    limb(MUTED, 37, 68, 20, 90, 1),
    oval(BONE, 22, 86, 4),
)

CULTIST_BRAWLER: Sprite = (
    *_legs(SKIN, DARK_IRON, 11),
    polygon(SKIN, -21, 108, 21, 108, 13, 64, -13, 64),
    limb(BLOOD, -14, 104, 10, 70, 4),
    polygon(BLOOD, -15, 68, 15, 68, 19, 34, -19, 34),
    limb(SKIN, -19, 102, -27, 72, 11),
    oval(DARK_IRON, 3, 122, 13, 15),
    star(GOLD, 3, 128, 20, 10, 7),
    oval(DARK_IRON, 3, 122, 12, 14),
    block(RED, 4, 122, 11, 3),
    *_arm(SKIN, IRON, 32, 84),
    *(polygon(STEEL, 33, y + 2, 54, y + 4, 33, y - 2) for y in (79, 85, 91)),
)

CULTIST_ACOLYTE: Sprite = (
    *_robe(BLOOD),
    block(GOLD, -13, 66, 26, 3),
    polygon(shade(BLOOD, 0.3), -17, 102, -12, 130, -2, 154, 12, 130, 15, 102),
    oval(GOLD, 5, 119, 8, 11),
    *(block(NIGHT, x, 120, 3, 2) for x in (2, 8)),
    limb(WOOD, 33, 0, 36, 132, 3.5),
    star(VIOLET, 36, 140, 13, 6, 6),
    oval(NIGHT, 36, 140, 3.5),
    *_arm(BLOOD, SKIN, 34, 84),
)

SPITTER: Sprite = (
    *(
        part
        for knee, foot in ((-34, -46), (-16, -24), (14, 20), (32, 44))
        for part in (limb(shade(GREEN, 0.6), 0, 34, knee, 58, 4), limb(shade(GREEN, 0.6), knee, 58, foot, 2, 3.5))
    ),
    oval(shade(GREEN, 0.4), -16, 48, 26, 24),
    star(GOLD, -18, 52, 11, 4, 4),
    oval(shade(GREEN, 0.55), 18, 36, 15, 13),
    *(oval(RED, x, y, 2.4) for x, y in ((20, 41), (27, 40), (24, 35))),
    *(polygon(BONE, x, 27, x + 3, 14, x + 6, 27) for x in (18, 25)),
)

BRIGAND_CUTTHROAT: Sprite = (
    *_legs(shade(WOOD, 0.3), DARK_IRON, 11),
    polygon(shade(GREEN, 0.6), -17, 106, 17, 106, 13, 64, 15, 48, -15, 48, -13, 64),
    limb(WOOD, -14, 102, 12, 66, 5),
    polygon(shade(GREEN, 0.5), -18, 102, -22, 130, -2, 138, 14, 128, 16, 104),
    *_face(5, 117),
    polygon(DARK_IRON, -4, 115, 16, 115, 12, 103, -1, 103),
    polygon(STEEL, -26, 70, -30, 44, -21, 69),
    limb(shade(GREEN, 0.55), -16, 100, -24, 74, 9),
    polygon(STEEL, 34, 81, 54, 88, 35, 75),
    *_arm(shade(GREEN, 0.55), SKIN, 32, 78),
)

_BY_CLASS = {
    "crusader": CRUSADER,
    "vestal": VESTAL,
    "highwayman": HIGHWAYMAN,
    "plague_doctor": PLAGUE_DOCTOR,
    "jester": JESTER,
    "bone_soldier": BONE_SOLDIER,
    "bone_defender": BONE_DEFENDER,
    "bone_courtier": BONE_COURTIER,
    "bone_arbalest": BONE_ARBALEST,
    "cultist_brawler": CULTIST_BRAWLER,
    "cultist_acolyte": CULTIST_ACOLYTE,
    "spitter": SPITTER,
    "brigand_cutthroat": BRIGAND_CUTTHROAT,
}


def silhouette(class_key: str, is_hero: bool) -> Sprite:
    return _BY_CLASS.get(class_key, ADVENTURER if is_hero else FIEND)
