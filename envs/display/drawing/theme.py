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


# For pages: each colour by its name in CSS, on a dark ground and on a light one.
_ON_A_PAGE = {
    "night": (NIGHT, (246, 244, 239)),
    "panel": (PANEL, (255, 255, 255)),
    "raised": (RAISED, (232, 229, 222)),
    "edge": (EDGE, (186, 181, 192)),
    "text": (TEXT, (32, 30, 40)),
    "muted": (MUTED, (96, 91, 108)),
    "gold": (GOLD, (168, 112, 0)),
    "ember": (EMBER, (204, 92, 16)),
    "red": (RED, (198, 44, 40)),
    "green": (GREEN, (36, 134, 60)),
    "blue": (BLUE, (34, 108, 200)),
    "violet": (VIOLET, (130, 72, 200)),
    "steel": (STEEL, (100, 116, 140)),
}


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


CSS_VARIABLES = {css(dark): f"var(--{name})" for name, (dark, _) in _ON_A_PAGE.items()}


def style_sheet(selector: str = ":root") -> str:
    """Sets those variables as the reader prefers, and light for print."""
    dark, light = ("".join(f"--{name}:{css(both[i])};" for name, both in _ON_A_PAGE.items()) for i in range(2))
    return (
        f"{selector}{{color-scheme:light;{light}}}"
        f"@media screen and (prefers-color-scheme:dark){{{selector}{{color-scheme:dark;{dark}}}}}"
    )


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """`share` of the way from the first colour to the second."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


def shade(colour: Colour, darkness: float) -> Colour:
    return mix(colour, NIGHT, darkness)
