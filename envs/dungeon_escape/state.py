"""The state of a quest, the actions that change it and the events that tell of it."""

from enum import IntEnum
from functools import lru_cache
from typing import Annotated

import numpy as np

from ..core.records import NarrowRecord
from ..kit import Dice, Length, rule, title_of


class Alignment(IntEnum):
    GOOD = 0
    EVIL = 1


class WeaponType(IntEnum):
    KNIFE = 0
    CROSSBOW = 1
    FLAIL = 2
    WHIP = 3
    MACE = 4
    STAFF = 5
    BROAD_SWORD = 6


class Item(IntEnum):
    SMALL_POTION = 0
    LARGE_POTION = 1
    MAGIC_RELIC = 2


class Space(IntEnum):
    PLAIN = 0
    START = 1
    CATHEDRAL = 2
    GRAVEYARD = 3
    WELL = 4
    EXIT = 5


class Proof(IntEnum):
    """What blows have shown about this enemy and one type of weapon."""

    UNTRIED = 0
    WORKS = 1
    IMMUNE = 2


class Outcome(IntEnum):
    UNDECIDED = 0
    ESCAPED = 1
    DEAD = 2
    OUT_OF_STEPS = 3


class Happened(IntEnum):
    """The kinds of event, with what each one's `target` and `amount` hold."""

    BEGUN = 0
    RODE = 1  # The space left; the die.
    EXPLORED = 2
    DRANK = 3  # The potion; the HP gained.
    ATTACKED = 4  # The type; the damage.
    RAN = 5  # The item lost, or NOTHING.
    FAILED_TO_RUN = 6
    WASTED = 7
    STRUCK = 8  # The damage.
    MET_ENEMY = 9
    SLEW_ENEMY = 10  # The enemy's full HP; the XP gained.
    FOUND_ITEM = 11  # The item; the slots by which the bag grew.
    FOUND_WEAPON = 12  # The type; the modifier.
    BLESSED = 13  # The HP gained.
    CURSED = 14  # The HP lost.
    REFLECTED = 15  # The XP gained.
    EXIT_STAYED_SHUT = 16
    ENDED = 17
    LEFT_ITEM = 18  # The item.


WEAPON_TYPES, ITEMS, POTIONS = len(WeaponType), len(Item), 2
KNIFE, RELIC = WeaponType.KNIFE.value, Item.MAGIC_RELIC.value
FOUND_TYPES = WEAPON_TYPES - 1  # All but the Knife.
MODIFIERS = 100
MOST_ALIKE = int(np.iinfo(np.int16).max)
LATEST_FINDS = 14
NOTHING = -1

# Actions. DRINK + a potion drinks it, and ATTACK + a type attacks with it.
TRAVEL, EXPLORE, RUN, DRINK = 0, 1, 2, 3
ATTACK = DRINK + POTIONS


class Enemy(NarrowRecord):
    """All zeros when there is no battle."""

    hp: int
    full_hp: int
    immunity: int  # Hidden from the player.
    proofs: Annotated[list[int], Length(WEAPON_TYPES)]


class Quest(NarrowRecord):
    dice: Dice
    hp: int
    xp: int
    position: int
    alignment: int
    explored: bool  # Since he last landed.
    equipped: int  # The type of the weapon in his hand.
    equipped_modifier: int
    best: Annotated[list[int], Length(WEAPON_TYPES)]  # The best modifier of each type, or NOTHING.
    bag: Annotated[list[int], Length(ITEMS)]  # How many of each item.
    bag_slots: int
    enemy: Enemy
    travel_roll: int  # The last roll of each die, or 0.
    attack_roll: int
    strike_roll: int
    last_damage: int  # Of his last attack.
    steps: int
    outcome: int
    # His weapons, each as type * MODIFIERS + modifier. New ones wait in a short list, since the counts are so long
    # that a large batch would have to fetch them from memory.
    finds: int
    found: Annotated[list[np.int16], Length(LATEST_FINDS)]
    collection: Annotated[list[np.int16], Length(WEAPON_TYPES * MODIFIERS)]  # How many of each, besides those.


@rule
def in_battle(quest: Quest) -> bool:
    return quest.enemy.hp > 0


@rule
def items_held(quest: Quest) -> int:
    count = 0
    for item in range(ITEMS):
        count += quest.bag[item]
    return count


@rule
def holds(quest: Quest, weapon_type: int) -> bool:
    return quest.best[weapon_type] != NOTHING


@lru_cache(None, typed=True)
def name_of(member: IntEnum) -> str:
    """Of a weapon type or an item."""
    return title_of(member.name.lower())
