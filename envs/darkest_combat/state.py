"""The state of a battle, the actions that change it and the events that tell of it."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from ..core.compile.decorators import index
from ..core.records import NarrowRecord, Short
from ..kit import Dice, Length, Record, rule

HEROES, MONSTERS = 0, 1
RANKS = 4
ALL_RANKS = (1 << RANKS) - 1  # A bit for each.
UNITS = 2 * RANKS
SKILL_SLOTS = 4
MOVE_SLOT = SKILL_SLOTS
PASS = RANKS * (MOVE_SLOT + 1)
NO_UNIT = -1
DOSE_TURNS = 3
AFFLICTING_STRESS, FAILING_STRESS, STRESS_AFTER_FAILING = 100, 200, 150


class Outcome(IntEnum):
    UNDECIDED = 0
    HEROES_WIN = 1
    MONSTERS_WIN = 2
    OUT_OF_ROUNDS = 3


class Happened(IntEnum):
    """The kinds of event, with what each one's `amount` holds."""

    BATTLE_BEGUN = 0
    ROUND_ENDED = 1
    BATTLE_ENDED = 2
    # Each of these opens a turn.
    SKILL_USED = 3  # The slot.
    TURN_LOST_TO_STUN = 4
    PASSED = 5
    TURN_WASTED = 6
    SUFFERED = 7  # The damage of bleed and blight, before a turn.
    # And these are what came of it.
    MISSED = 8
    HIT = 9  # The damage.
    CRITICAL_HIT = 10  # The damage.
    REACHED_DEATHS_DOOR = 11
    DEATH_BLOW_RESISTED = 12
    DIED = 13
    STUNNED = 14
    STUN_RESISTED = 15
    HEALED = 16  # The HP gained.
    LEFT_DEATHS_DOOR = 17
    BUFFED = 18  # The prot.
    MOVED = 19  # The new rank.
    BLED = 20  # The dose.
    BLEED_RESISTED = 21
    BLIGHTED = 22  # The dose.
    BLIGHT_RESISTED = 23
    SHOVE_RESISTED = 24
    CURED = 25
    STRESSED = 26  # The change.
    AFFLICTED = 27
    HEART_FAILED = 28


class Bonus(NarrowRecord):
    """What one unit has over the figures of its class."""

    hp: Short
    damage: Short
    prot: Short
    speed: Short


class Unit(NarrowRecord):
    id: Short  # Its place in Battle.units, which never changes.
    team: Short
    kind: Short  # Its place in Tables.classes.
    rank: Short  # 1 at the front; 0 when dead.
    bonus: Bonus
    hp: int
    stunned: bool
    buff_prot: int
    buff_rounds: int
    stress: int
    afflicted: bool
    bleed: Annotated[list[int], Length(DOSE_TURNS)]  # The damage due at the start of each of its next turns.
    blight: Annotated[list[int], Length(DOSE_TURNS)]


class Team(NarrowRecord):
    living: int
    line: Annotated[list[int], Length(RANKS)]  # The ids of the living, front first.


class Battle(Record):
    dice: Dice
    units: Annotated[list[Unit], Length(UNITS)]  # Heroes, then monsters.
    teams: Annotated[list[Team], Length(2)]
    initiative: Annotated[list[np.int32], Length(UNITS)]  # By id: speed plus this round's die.
    order: int  # This round's ids, as `mechanics/turn_order.py` keeps them.
    order_length: int
    turn: int  # The place in the order of the unit that is acting.
    rounds: int
    outcome: int


@rule
def action_of(slot: int, rank: int) -> int:
    return RANKS * slot + rank - 1


@rule
def slot_and_rank(action: int) -> tuple[int, int]:
    return action // RANKS, action % RANKS + 1


@rule
def team_of(battle: Battle, team: int) -> Team:
    return battle.teams[index(team)]


@rule
def unit_at(battle: Battle, team: int, rank: int) -> Unit:
    return battle.units[index(team_of(battle, team).line[place_of(rank)])]


@rule
def place_of(rank: int) -> int:
    """In a list by rank."""
    return index(rank - 1)


@rule
def is_alive(unit: Unit) -> bool:
    return unit.rank > 0


@rule
def at_deaths_door(unit: Unit) -> bool:
    return is_alive(unit) & (unit.hp == 0)


@rule
def is_ailing(unit: Unit) -> bool:
    return unit.bleed[0] + unit.blight[0] > 0


@rule
def has_bonus(unit: Unit) -> bool:
    return unit.bonus.hp | unit.bonus.damage | unit.bonus.prot | unit.bonus.speed != 0


@rule
def rival_of(team: int) -> int:
    return 1 - team
