"""Writing the player's observation and the mask of legal actions."""

from ..core.compile.decorators import index
from ..kit import Mask, copy_record, ratio, rule
from .features import ATTACKS_SCALE, BAG_SCALE, HP_SCALE, MOST_ATTACKS, XP_SCALE, Observation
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
from .tables import NO_LIMIT, Tables, weapon_view

ACTION_NAMES = (
    "travel",
    "explore",
    "run",
    *(f"drink_{Item(potion).name.lower()}" for potion in range(POTIONS)),
    *(f"attack_{weapon_type.name.lower()}" for weapon_type in WeaponType),
)


@rule
def observe(quest: Quest, tables: Tables, seat: int, seen: Observation) -> None:
    seen.hp = ratio(quest.hp, HP_SCALE)
    seen.xp = ratio(quest.xp, XP_SCALE)
    seen.enough_xp = quest.xp >= tables.exit_xp
    seen.evil = quest.alignment == Alignment.EVIL
    seen.explored = quest.explored
    seen.small_potions = ratio(quest.bag[Item.SMALL_POTION.value], BAG_SCALE)
    seen.large_potions = ratio(quest.bag[Item.LARGE_POTION.value], BAG_SCALE)
    seen.relics = ratio(quest.bag[RELIC], BAG_SCALE)
    seen.has_relic = quest.bag[RELIC] > 0
    seen.bag_slots = ratio(quest.bag_slots, BAG_SCALE)
    seen.in_battle = in_battle(quest)
    seen.enemy_hp = quest.enemy.hp * (1 / HP_SCALE)
    seen.time_used = 0 if tables.max_steps == NO_LIMIT else ratio(quest.steps, tables.max_steps)
    strongest = strongest_type(quest)
    mean_blow = quest.best[index(strongest)] + (tables.attack_die + 1) / 2
    seen.attacks_needed = min(quest.enemy.hp / mean_blow, MOST_ATTACKS) / ATTACKS_SCALE
    for weapon_type in range(WEAPON_TYPES):
        view = weapon_view(quest.best[weapon_type], quest.enemy.proofs[weapon_type])
        copy_record(seen.weapons[weapon_type], tables.weapons[index(view)])
    seen.weapons[index(quest.equipped)].equipped = 1
    seen.weapons[index(strongest)].strongest = in_battle(quest)
    copy_record(seen.place, tables.places[index(quest.position)])
    copy_record(seen.rules, tables.seen)


@rule
def strongest_type(quest: Quest) -> int:
    strongest, modifier = KNIFE, quest.best[KNIFE]
    for weapon_type in range(WEAPON_TYPES):
        if (quest.best[weapon_type] > modifier) & (quest.enemy.proofs[weapon_type] != Proof.IMMUNE):
            strongest, modifier = weapon_type, quest.best[weapon_type]
    return strongest


@rule
def mask(quest: Quest, tables: Tables, seat: int, legal: Mask) -> None:
    for potion in range(POTIONS):
        legal[DRINK + potion] = quest.bag[potion] > 0
    fighting = in_battle(quest)
    legal[RUN] = fighting
    for weapon_type in range(WEAPON_TYPES):
        legal[ATTACK + weapon_type] = fighting & holds(quest, weapon_type)
    legal[TRAVEL] = not fighting
    legal[EXPLORE] = (not fighting) & (not quest.explored) & (tables.board[index(quest.position)] != Space.EXIT)
