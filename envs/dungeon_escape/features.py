"""What the player knows, field by field. The enemy's immunity is here only once a blow has shown it."""

from typing import Annotated

from ..kit import Feature, Length, Record
from .state import MODIFIERS, WEAPON_TYPES

# The limits on a scenario's parameters, which are also the bounds of the observation.
MAX_HP = 9999
MAX_XP = 1_000_000
MAX_HP_PER_XP = 100
MAX_DIE = 100
MAX_SPACES = 64
MAX_BAG = 99
MAX_STEPS = 100_000

# What parameters are divided by, so that the built-in scenarios' lie near 0..1.
HP_SCALE = 100
XP_SCALE = 20
DAMAGE_SCALE = 20
BAG_SCALE = 5
SPACES_SCALE = 28
ATTACKS_SCALE = 5

LOOK_AHEAD = 6
MOST_ATTACKS = 10


def _count(meaning: str) -> Feature:
    return Feature(meaning, 0, MAX_STEPS + MAX_BAG, BAG_SCALE)


def _distance(meaning: str) -> Feature:
    return Feature(f"Spaces to the next {meaning}; 0 if the board has none", 0, MAX_SPACES, SPACES_SCALE)


class SeenSpace(Record):
    cathedral: Annotated[float, Feature("1 if that space is a Cathedral")]
    graveyard: Annotated[float, Feature("1 if it is a Graveyard")]
    well: Annotated[float, Feature("1 if it is a Well")]
    exit: Annotated[float, Feature("1 if it is the Exit")]


class SeenPlace(Record):
    position: Annotated[float, Feature("The number of his space", 0, MAX_SPACES, SPACES_SCALE)]
    here: SeenSpace
    ahead: Annotated[list[SeenSpace], Length(LOOK_AHEAD)]
    to_cathedral: Annotated[float, _distance("Cathedral")]
    to_graveyard: Annotated[float, _distance("Graveyard")]
    to_well: Annotated[float, _distance("Well")]
    to_exit: Annotated[float, _distance("Exit")]


class SeenWeapon(Record):
    held: Annotated[float, Feature("1 if he has a weapon of this type")]
    modifier: Annotated[float, Feature("The best one's modifier", 0, MODIFIERS, DAMAGE_SCALE)]
    equipped: Annotated[float, Feature("1 if it is equipped")]
    strongest: Annotated[float, Feature("1 in a battle for the best weapon that has not proved immune")]
    works: Annotated[float, Feature("1 if it has hurt this enemy")]
    immune: Annotated[float, Feature("1 if this enemy has proved immune to it")]


class SeenRules(Record):
    max_hp: Annotated[float, Feature("Full HP", 0, MAX_HP, HP_SCALE)]
    exit_xp: Annotated[float, Feature("The XP that the Exit asks", 0, MAX_XP, XP_SCALE)]
    attack_die: Annotated[float, Feature("Sides of his attack's die", 0, MAX_DIE, DAMAGE_SCALE)]
    strike_die: Annotated[float, Feature("Sides of an enemy's die", 0, MAX_DIE, DAMAGE_SCALE)]
    run_chance: Annotated[float, Feature("The chance that running works", 0, 100, 100)]
    small_potion_hp: Annotated[float, Feature("What a small potion heals", 0, MAX_HP, HP_SCALE)]
    large_potion_hp: Annotated[float, Feature("What a large potion heals", 0, MAX_HP, HP_SCALE)]


class Observation(Record):
    hp: Annotated[float, Feature("HP", 0, MAX_HP, HP_SCALE)]
    xp: Annotated[float, Feature("XP", 0, MAX_XP, XP_SCALE)]
    enough_xp: Annotated[float, Feature("1 if he has the XP for the Exit")]
    evil: Annotated[float, Feature("1 if EVIL, 0 if GOOD")]
    explored: Annotated[float, Feature("1 if he has explored since he landed")]
    small_potions: Annotated[float, _count("Small potions in the bag")]
    large_potions: Annotated[float, _count("Large potions in the bag")]
    relics: Annotated[float, _count("Relics in the bag")]
    has_relic: Annotated[float, Feature("1 if he holds a relic")]
    bag_slots: Annotated[float, _count("The bag's size")]
    in_battle: Annotated[float, Feature("1 in a battle")]
    enemy_hp: Annotated[float, Feature("The enemy's HP", 0, MAX_XP * MAX_HP_PER_XP, HP_SCALE)]
    attacks_needed: Annotated[
        float, Feature("Mean blows of the strongest weapon to kill it, up to 10", 0, MOST_ATTACKS, ATTACKS_SCALE)
    ]
    time_used: Annotated[float, Feature("Steps taken, as a share of the limit")]
    weapons: Annotated[list[SeenWeapon], Length(WEAPON_TYPES, "weapon")]
    place: SeenPlace
    rules: SeenRules
