"""The names that a game of your own is built from. `examples/pig.py` is a whole one."""

from .core.compile.decorators import rule
from .core.dice import Dice, roll, roll_between
from .core.events import Log
from .core.features import Feature
from .core.game import ANY_LEGAL, POINT, WASTED, Game, Mask, Mind, Policy, Result, Rules
from .core.records import Length, Record, blank
from .core.scenario.content import Between, Content, content

__all__ = [
    "ANY_LEGAL",
    "POINT",
    "WASTED",
    "Between",
    "Content",
    "Dice",
    "Feature",
    "Game",
    "Length",
    "Log",
    "Mask",
    "Mind",
    "Policy",
    "Record",
    "Result",
    "Rules",
    "blank",
    "content",
    "roll",
    "roll_between",
    "rule",
]
