"""The one palette of all games."""

__all__ = [
    "BLOOD",
    "BLUE",
    "BONE",
    "EDGE",
    "EMBER",
    "GOLD",
    "GREEN",
    "MUTED",
    "NIGHT",
    "PANEL",
    "RAISED",
    "RED",
    "SKIN",
    "STEEL",
    "STONE",
    "TEXT",
    "VIOLET",
    "WOOD",
    "Colour",
    "mix",
    "shade",
]

Colour = tuple[int, int, int]

NIGHT = (16, 15, 22)
PANEL = (28, 27, 38)
RAISED = (44, 42, 58)
EDGE = (72, 68, 92)
STONE = (52, 48, 62)
TEXT = (236, 230, 218)
MUTED = (158, 152, 168)
GOLD = (242, 190, 76)
EMBER = (240, 128, 52)
RED = (232, 84, 76)
BLOOD = (140, 36, 44)
GREEN = (112, 200, 116)
BLUE = (104, 168, 240)
VIOLET = (184, 132, 240)
STEEL = (168, 180, 198)
BONE = (222, 212, 184)
WOOD = (122, 84, 54)
SKIN = (226, 178, 142)

ACCENTS = (TEXT, MUTED, GOLD, EMBER, RED, GREEN, BLUE, VIOLET, STEEL, BONE, WOOD, SKIN)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """`share` of the way from the first colour to the second."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def shade(colour: Colour, darkness: float) -> Colour:
    return mix(colour, NIGHT, darkness)
