"""A scenario as the rules read it: fixed-size tables of integers."""

from typing import Annotated

from ..kit import Length, Record, rule
from .features import MAX_SPACES, SeenPlace, SeenRules, SeenWeapon
from .state import ITEMS, MODIFIERS, NOTHING, POTIONS, Enemy, Proof

ENEMY, ITEM, WEAPON = EVENTS = range(3)
NO_LIMIT = 0
PROOFS = len(Proof)


class Tables(Record):
    spaces: int
    board: Annotated[list[int], Length(MAX_SPACES)]
    start: int
    max_hp: int
    first_xp: int
    first_alignment: int
    knife_modifier: int
    travel_die: int
    attack_die: int
    run_chance: int
    max_xp: int
    shrine_percent: int
    well_xp: int
    exit_xp: int
    event_weights: Annotated[list[int], Length(len(EVENTS))]
    item_weights: Annotated[list[int], Length(ITEMS)]
    potion_hp: Annotated[list[int], Length(POTIONS)]
    bag_slots: int
    bag_growth: int
    most_of_each: int
    last_type: int  # Of the weapons that can be found.
    least_modifier: int
    most_modifier: int
    enemy_hp_per_xp: int
    strike_die: int
    kill_xp_percent: int
    step_cost: int
    max_steps: int
    no_enemy: Enemy
    # The same as they appear in an observation, ready to be copied.
    places: Annotated[list[SeenPlace], Length(MAX_SPACES)]
    weapons: Annotated[list[SeenWeapon], Length((MODIFIERS + 1) * PROOFS)]
    seen: SeenRules


@rule
def weapon_view(best: int, proof: int) -> int:
    """The place in `Tables.weapons` of a type with that best modifier, or none, and that proof."""
    return (best - NOTHING) * PROOFS + proof
