"""The scripted way to play a quest. It reads only the observation and the mask."""

import math

from ..kit import Mask, Mind, large_rule, rule, unscaled
from .features import BAG_SCALE, DAMAGE_SCALE, HP_SCALE, XP_SCALE, Observation
from .state import ATTACK, DRINK, EXPLORE, RUN, TRAVEL, WEAPON_TYPES, Item

SMALL, LARGE = DRINK + Item.SMALL_POTION.value, DRINK + Item.LARGE_POTION.value

# The scripted player's thresholds. HP is counted in enemy blows survived.
DRINK_BELOW = 4.0
PRAY_BELOW = 8.0
SEEK_RELIC_ABOVE = 3.0
SEEK_FIGHT_ABOVE = 10.0
SEEK_FIGHT_FROM_XP = 4.0
# A battle's choices are weighed in steps.
RISK_COST = 30.0
RELIC_COST = 20.0
ITEM_COST = 0.5
KILL_WORTH = 1.0


@large_rule
def play_by_script(seen: Observation, mask: Mask, mind: Mind) -> int:
    blows_left = unscaled(seen.hp, HP_SCALE) / ((unscaled(seen.rules.strike_die, DAMAGE_SCALE) + 1) / 2)
    return fight_or_run(seen, blows_left) if seen.in_battle else ride_or_explore(seen, mask, blows_left)


@rule
def ride_or_explore(seen: Observation, mask: Mask, blows_left: float) -> int:
    missing = unscaled(seen.rules.max_hp, 1) - unscaled(seen.hp, 1)
    if blows_left < DRINK_BELOW and mask[LARGE] and 2 * missing > seen.rules.large_potion_hp > 0:
        return LARGE
    if blows_left < DRINK_BELOW and mask[SMALL] and 2 * missing > seen.rules.small_potion_hp > 0:
        return SMALL
    here = seen.place.here
    if here.cathedral or here.graveyard:
        favoured = here.graveyard if seen.evil else here.cathedral
        worth_it = favoured > 0 and missing > 0 and blows_left < PRAY_BELOW
    elif here.well:
        worth_it = not seen.enough_xp
    else:
        wants_fight = not seen.enough_xp and unscaled(seen.xp, XP_SCALE) >= SEEK_FIGHT_FROM_XP
        wants_relic = not seen.has_relic
        worth_it = (wants_relic and blows_left > SEEK_RELIC_ABOVE) or (wants_fight and blows_left > SEEK_FIGHT_ABOVE)
    return EXPLORE if worth_it and mask[EXPLORE] else TRAVEL


@rule
def fight_or_run(seen: Observation, blows_left: float) -> int:
    best = 0
    for weapon_type in range(WEAPON_TYPES):
        if seen.weapons[weapon_type].strongest:
            best = weapon_type
    if seen.rules.run_chance == 0:
        return ATTACK + best
    damage = (
        unscaled(seen.weapons[best].modifier, DAMAGE_SCALE) + (unscaled(seen.rules.attack_die, DAMAGE_SCALE) + 1) / 2
    )
    attacks = float(math.ceil(unscaled(seen.enemy_hp, HP_SCALE) / damage - 1e-4))
    xp_worth = 0.0 if seen.enough_xp else KILL_WORTH * unscaled(seen.xp, XP_SCALE)
    fighting = cost_of(attacks, blows_left) - (xp_worth if attacks - 1 < blows_left else 0.0)
    items = unscaled(seen.small_potions, BAG_SCALE) + unscaled(seen.large_potions, BAG_SCALE)
    only_relic = round(unscaled(seen.relics, BAG_SCALE)) == 1
    loss = RELIC_COST / (items + 1) if only_relic else 0.0
    running = cost_of(1 / unscaled(seen.rules.run_chance, 1), blows_left) + loss + (ITEM_COST if items else 0.0)
    return ATTACK + best if fighting <= running else RUN


@rule
def cost_of(rounds: float, blows_left: float) -> float:
    """Each round takes a step, and each but the last takes a share of what HP is left."""
    return rounds + RISK_COST * (rounds - 1) / max(blows_left, 0.1)
