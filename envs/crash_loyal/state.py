"""The state of a match, the actions that change it and the events that tell of it.

Lengths are thousandths of a tile, from the middle of the arena. Each side keeps its bodies in its own frame, in which
it plays upwards from negative y; the other side's frame is that turned by 180 degrees. Both sides therefore run the
same code on the same numbers, and no rounding or tie can favour one.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from ..core.records import NarrowRecord, Short
from ..kit import Dice, Length, Record, rule

TILE = 1000
TICKS_PER_SECOND = 20
TICKS_PER_STEP = 10
SOUTH, NORTH = 0, 1

SWORDSMAN, ARCHER, GIANT, PRINCESS, KING = KINDS = range(5)
UNIT_KINDS = 3
KIND_KEYS = ("swordsman", "archer", "giant", "princess", "king")

KING_TOWER, LEFT_TOWER, RIGHT_TOWER = range(TOWERS := 3)
MAX_UNITS = 40
NO_TARGET = -1
CORNERS = 32
GRAVES = 4

WAIT = 0
DROP_XS = tuple(round(TILE * (x - 9)) for x in (1.5, 3.5, 6.5, 11.5, 14.5, 16.5))
DROP_YS = tuple(round(TILE * (y - 16)) for y in (0.5, 4.5, 8.5, 11.5, 14))
COLUMNS, ROWS = len(DROP_XS), len(DROP_YS)
PLACES = COLUMNS * ROWS


class Outcome(IntEnum):
    UNDECIDED = 0
    SOUTH_WINS = 1
    NORTH_WINS = 2
    DRAW = 3


class Happened(IntEnum):
    """The kinds of event. `actor` is a side, and `target` a place among its bodies."""

    TICKED = 0
    BEGUN = 1
    DROPPED = 2
    WASTED = 3
    BESIEGED = 4  # That body has begun on the tower in `amount`.
    FELL = 5
    ENDED = 6


Flag = Annotated[bool, np.int16]


class Body(NarrowRecord):
    """A tower or a unit."""

    hp: int
    hurt: int  # The damage of the last tick in which it took any.
    hurt_tick: int
    dropped_tick: int
    x: Short
    y: Short
    half: Short  # Half the side of its square.
    kind: Short
    target: Short  # A place among the other side's bodies.
    locked: Flag  # It has begun a blow on that target.
    swing: Short  # Ticks until the blow lands; 0 if none is under way.
    in_range: Flag
    leeway: Short  # How much its distance from any enemy must change before it could choose another target.
    serial: Short  # Its place in its side's order of dropping, from 1.
    # Walking.
    from_x: Short  # Where it began this tick.
    from_y: Short
    step_x: Short  # The step that it tried this tick, which is also its heading.
    step_y: Short
    way_x: Short  # The point that it is walking to.
    way_y: Short
    plan_ticks: Short  # How much longer that point holds; at 0 it plans again.
    beyond: int  # The rest of its walk from there.
    # Colliding.
    veer: Short  # The way that it is going round what blocks it: 1 keeps that on its left, -1 on its right.
    veer_ticks: Short
    slide_x: Short  # What it will add to its next step, to that end.
    slide_y: Short
    deadlock_ticks: Short  # How long it has been held up on a bridge.
    balked: Short  # How far it has dropped back in its queue, for being unable to move.
    v0_flags: Short


class Grave(NarrowRecord):
    """Where a body fell, so that a view can show it."""

    x: int
    y: int
    kind: int
    tick: int


class Side(Record):
    elixir: int  # In ticks' worth.
    count: int  # Of bodies.
    dropped: int
    walls: int  # A bit for each obstacle that stands.
    buried: int
    bodies: Annotated[list[Body], Length(TOWERS + MAX_UNITS)]  # Its towers, fallen or not, then its units as dropped.
    graves: Annotated[list[Grave], Length(GRAVES)]


class Arena(Record):
    dice: Dice  # Never rolled: the rules have no chance.
    tick: int
    outcome: int
    sandbox: bool  # No clock, and a step is one tick.
    sides: Annotated[list[Side], Length(2)]


@rule
def action_of(kind: int, row: int, column: int) -> int:
    return 1 + PLACES * kind + COLUMNS * row + column


@rule
def kind_row_column(action: int) -> tuple[int, int, int]:
    return (action - 1) // PLACES, (action - 1) % PLACES // COLUMNS, (action - 1) % COLUMNS


@rule
def is_full(side: Side) -> bool:
    return side.count == TOWERS + MAX_UNITS


@rule
def is_walking(unit: Body) -> bool:
    return unit.step_x != 0 or unit.step_y != 0


@rule
def sign(value: int) -> int:
    return 1 if value > 0 else -1 if value < 0 else 0
