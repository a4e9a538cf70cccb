"""The names that a game is built from, yours or a built-in one. `examples/pig.py` is a whole game."""

from typing import TYPE_CHECKING, Any

from .core.compile.decorators import large_rule, rule
from .core.compile.intrinsics import copy_record
from .core.dice import Dice, chance, is_scripted, roll, roll_between, roll_weighted, swap_dice
from .core.errors import QuestGymError, brief, unknown
from .core.events import Event, Log, note
from .core.features import Feature, Prefix, ratio, unscaled
from .core.files import check_format, read_bytes, write_bytes
from .core.game import ANY_LEGAL, POINT, WASTED, BlindBot, ExactState, Game, Mask, Mind, Policy, Result, Rules, Solving
from .core.records import Length, Record, blank
from .core.scenario.content import (
    AsKey,
    Between,
    Content,
    Key,
    MultipleOf,
    Name,
    Ordered,
    as_table,
    content,
    key_of,
    title_of,
)
from .display.drawing import shapes, theme, widgets
from .display.glossary import Glossary
from .display.match import Match
from .display.presentation import (
    Beat,
    Click,
    Controller,
    Line,
    Menu,
    Narrator,
    Option,
    Presentation,
    Scene,
    View,
    plural,
)
from .display.screens.screen import Quit, Screen

if TYPE_CHECKING:
    from .display.drawing.canvas import Canvas

__all__ = [
    "ANY_LEGAL",
    "POINT",
    "WASTED",
    "AsKey",
    "Beat",
    "Between",
    "BlindBot",
    "Canvas",
    "Click",
    "Content",
    "Controller",
    "Dice",
    "Event",
    "ExactState",
    "Feature",
    "Game",
    "Glossary",
    "Key",
    "Length",
    "Line",
    "Log",
    "Mask",
    "Match",
    "Menu",
    "Mind",
    "MultipleOf",
    "Name",
    "Narrator",
    "Option",
    "Ordered",
    "Policy",
    "Prefix",
    "Presentation",
    "QuestGymError",
    "Quit",
    "Record",
    "Result",
    "Rules",
    "Scene",
    "Screen",
    "Solving",
    "View",
    "as_table",
    "blank",
    "brief",
    "chance",
    "check_format",
    "content",
    "copy_record",
    "is_scripted",
    "key_of",
    "large_rule",
    "note",
    "plural",
    "ratio",
    "read_bytes",
    "roll",
    "roll_between",
    "roll_weighted",
    "rule",
    "shapes",
    "swap_dice",
    "theme",
    "title_of",
    "unknown",
    "unscaled",
    "widgets",
    "write_bytes",
]


def __getattr__(name: str) -> Any:
    if name != "Canvas":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .display.drawing.canvas import Canvas  # It loads pygame, which only drawing needs.

    return Canvas
