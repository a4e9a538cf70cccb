"""Writing the player's observation and the mask of legal actions."""

from ..core.game import Mask
from ..core.jit import rule
from ..core.records import copy_record
from .features import ATTACKS_SCALE, BAG_SCALE, DAMAGE_SCALE, HP_SCALE, MOST_ATTACKS, XP_SCALE, Observation
from .state import (
    ATTACK,
    DRINK,
    EXPLORE,
    KNIFE,
    POTIONS,
    RELIC,
    RUN,
    TRAVEL,
    WEAPON_TYPES,
    Alignment,
    Item,
    Proof,
    Quest,
    Space,
    WeaponType,
    holds,
    in_battle,
)
from .tables import NO_LIMIT, Tables

ACTION_NAMES = (
    "travel",
    "explore",
    "run",
    *(f"drink_{Item(potion).name.lower()}" for potion in range(POTIONS)),
    *(f"attack_{weapon_type.name.lower()}" for weapon_type in WeaponType),
)


@rule
def observe(quest: Quest, tables: Tables, seat: int, seen: Observation) -> None:
    seen.hp = quest.hp / HP_SCALE
    seen.xp = quest.xp / XP_SCALE
    seen.enough_xp = quest.xp >= tables.exit_xp
    seen.evil = quest.alignment == Alignment.EVIL
    seen.explored = quest.explored
    seen.small_potions = quest.bag[Item.SMALL_POTION.value] / BAG_SCALE
    seen.large_potions = quest.bag[Item.LARGE_POTION.value] / BAG_SCALE
    seen.relics = quest.bag[RELIC] / BAG_SCALE
    seen.has_relic = quest.bag[RELIC] > 0
    seen.bag_slots = quest.bag_slots / BAG_SCALE
    seen.in_battle = in_battle(quest)
    seen.enemy_hp = quest.enemy.hp / HP_SCALE
    seen.time_used = 0 if tables.max_steps == NO_LIMIT else quest.steps / tables.max_steps
    strongest = strongest_type(quest)
    mean_blow = quest.best[strongest] + (tables.attack_die + 1) / 2
    seen.attacks_needed = min(quest.enemy.hp / mean_blow, MOST_ATTACKS) / ATTACKS_SCALE
    for weapon_type in range(WEAPON_TYPES):
        weapon = seen.weapons[weapon_type]
        weapon.held = holds(quest, weapon_type)
        weapon.modifier = max(quest.best[weapon_type], 0) / DAMAGE_SCALE
        weapon.equipped = quest.equipped == weapon_type
        weapon.strongest = weapon_type == strongest and in_battle(quest)
        weapon.works = quest.enemy.proofs[weapon_type] == Proof.WORKS
        weapon.immune = quest.enemy.proofs[weapon_type] == Proof.IMMUNE
    copy_record(seen.place, tables.places[quest.position])
    copy_record(seen.rules, tables.seen)


@rule
def strongest_type(quest: Quest) -> int:
    strongest = KNIFE
    for weapon_type in range(WEAPON_TYPES):
        if quest.best[weapon_type] > quest.best[strongest] and quest.enemy.proofs[weapon_type] != Proof.IMMUNE:
            strongest = weapon_type
    return strongest


@rule
def mask(quest: Quest, tables: Tables, seat: int, legal: Mask) -> None:
    for potion in range(POTIONS):
        legal[DRINK + potion] = quest.bag[potion] > 0
    if in_battle(quest):
        legal[RUN] = True
        for weapon_type in range(WEAPON_TYPES):
            legal[ATTACK + weapon_type] = holds(quest, weapon_type)
    else:
        legal[TRAVEL] = True
        legal[EXPLORE] = not quest.explored and tables.board[quest.position] != Space.EXIT
