"""The state of an expedition, the actions that change it and the events that tell of it."""

from enum import IntEnum
from typing import Annotated

from ..darkest_combat.state import PASS, RANKS, Battle
from ..kit import Dice, Length, Record

DOORS = 3
CURIO_KINDS = 4
UNTRIED = 0

# A battle's actions keep their numbers, and these follow them.
LEAVE, TOUCH, PRESS_ON, CAMP, FIRST_DOOR = range(PASS + 1, PASS + 6)
FIRST_BEARER = FIRST_DOOR + DOORS


class Stage(IntEnum):
    """What the party must decide. They come round in this order."""

    CURIO = 0
    CAMP = 1
    DOORS = 2
    BATTLE = 3
    TRINKET = 4
    VICTORY = 5


class Befell(IntEnum):
    """The kinds of event, with what each one's `amount` holds. Those of a battle have the lower numbers."""

    SET_OUT = 100
    FOUND_CURIO = 101
    LEFT_CURIO = 102
    TOUCHED_CURIO = 103  # The effect. What came of it follows, as a battle's events.
    REACHED_CAMP = 104
    PRESSED_ON = 105
    CAMPED = 106  # What came of it follows.
    REACHED_DOORS = 107
    OPENED_DOOR = 108
    CLEARED_ROOM = 109
    WORE_TRINKET = 110  # The `target` wears it.
    EXPEDITION_ENDED = 111


class Door(Record):
    kinds: Annotated[list[int], Length(RANKS)]  # The classes of its monsters, front first.
    prize: int  # Its place in Tables.prizes.


class Expedition(Record):
    dice: Dice
    battle: Battle  # The party stands here between battles too.
    stage: int
    cleared: int  # Rooms.
    firewood: int
    curio: int  # The kind in this corridor.
    just_touched: bool
    opened: int  # The last door.
    # By kind of curio: UNTRIED, or 1 for the best effect to 4 for the worst. Dealing each at its first touch has the
    # same odds as dealing all four at the start, and leaves no secret in the state for an agent to read.
    effects: Annotated[list[int], Length(CURIO_KINDS)]
    doors: Annotated[list[Door], Length(DOORS)]
