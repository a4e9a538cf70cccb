"""A scenario as the rules read it: fixed-size tables of integers."""

from typing import Annotated

from ..core.records import Length, Record
from .features import MAX_SPACES, SeenPlace, SeenRules
from .state import ITEMS, POTIONS, Enemy

ENEMY, ITEM, WEAPON = EVENTS = range(3)
NO_LIMIT = 0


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
    seen: SeenRules
