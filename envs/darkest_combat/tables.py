"""A scenario as the rules read it: fixed-size tables of integers."""

from enum import IntEnum
from typing import Annotated

from ..core.compile.decorators import index
from ..kit import Length, Record, rule
from .features import SeenSkills, SeenUnit
from .state import RANKS, SKILL_SLOTS, Unit

MAX_CLASSES = 32
SPLIT_PARTS = 5
PERCENT = 100
"""Chances are kept in hundredths of a percent, so that a crit modifier of 6.5 is exact."""


class Aim(IntEnum):
    NOTHING = 0  # An empty slot.
    ENEMY = 1
    SELF = 2
    ALLY = 3
    TEAM = 4


class Skill(Record):
    aim: int
    from_ranks: int  # A bit for each rank.
    target_ranks: int
    damage_mod: int
    accuracy: int
    crit_mod: int
    stuns: bool
    stun_base: int
    sweep: bool
    bleed: int
    blight: int
    shove: int
    stress: int
    cure: bool
    advance: int
    heal_min: int
    heal_max: int
    buff_prot: int
    buff_rounds: int


class Stats(Record):
    max_hp: int
    dodge: int
    prot: int
    speed: int
    accuracy_mod: int
    crit: int
    damage_min: int
    damage_max: int
    death_blow_resist: int
    stun_resist: int
    bleed_resist: int
    blight_resist: int
    shove_resist: int
    skills: Annotated[list[Skill], Length(SKILL_SLOTS)]
    # By the user's rank, a bit for each action that would be legal if both lines were full.
    on_enemies: Annotated[list[int], Length(RANKS)]
    on_allies: Annotated[list[int], Length(RANKS)]
    power: int  # Roughly what its best attack deals in a turn, in hundredths, for the outlook.
    # The same stats as they appear in an observation, ready to be copied.
    seen: SeenUnit
    seen_skills: SeenSkills


class Split(IntEnum):
    ALL = 0
    TRAIN = 1
    TEST = 2


class Pool(Record):
    """The classes that may start in one rank."""

    count: int
    kinds: Annotated[list[int], Length(MAX_CLASSES)]


class LineUp(Record):
    count: int
    pools: Annotated[list[Pool], Length(RANKS)]


class Tables(Record):
    classes: Annotated[list[Stats], Length(MAX_CLASSES)]
    line_ups: Annotated[list[LineUp], Length(2)]
    class_count: int
    split: int
    max_rounds: int
    # These three are set by a game that holds battles: see `embedding.py`.
    embedded: bool
    dread: int  # The stress that the end of a round gives every hero, from this round on.
    dread_round: int
    no_unit: SeenUnit
    no_skills: SeenSkills


@rule
def stats_of(tables: Tables, unit: Unit) -> Stats:
    return tables.classes[index(unit.kind)]


@rule
def max_hp_of(tables: Tables, unit: Unit) -> int:
    return stats_of(tables, unit).max_hp + unit.bonus.hp


@rule
def speed_of(tables: Tables, unit: Unit) -> int:
    return stats_of(tables, unit).speed + unit.bonus.speed


@rule
def damage_range(tables: Tables, unit: Unit) -> tuple[int, int]:
    stats = stats_of(tables, unit)
    return stats.damage_min + unit.bonus.damage, stats.damage_max + unit.bonus.damage


@rule
def has_rank(ranks: int, rank: int) -> bool:
    return (ranks >> (rank - 1)) & 1 == 1
