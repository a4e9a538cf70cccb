"""A guess at how a quest will end, for the planner."""

import math

from ..kit import POINT, large_rule, rule
from .mechanics.rider import can_escape
from .observation import strongest_type
from .state import POTIONS, RELIC, WEAPON_TYPES, Quest, in_battle
from .tables import Tables

# The log odds of a good ending, from a fit to the scripted player's quests on deadly.
PER_LOG_BLOWS = 1.12
PER_LOG_WEAPON = 0.18
ONE_RELIC, TWO_RELICS = 0.12, 0.43
CAN_ESCAPE, PER_LAP_TO_EXIT = 0.45, -0.4
PER_LOG_SPARE_XP = -0.14
IN_BATTLE = -0.1
BASE = -2.2


@large_rule
def outlook(quest: Quest, tables: Tables, seat: int) -> int:
    weapon = 0
    for weapon_type in range(WEAPON_TYPES):
        weapon = max(weapon, quest.best[weapon_type])
    log_odds = BASE + PER_LOG_BLOWS * math.log(1 + blows_left(quest, tables)) + IN_BATTLE * in_battle(quest)
    log_odds += PER_LOG_WEAPON * math.log(1 + weapon / tables.attack_die)
    log_odds += PER_LOG_SPARE_XP * math.log(max(quest.xp / max(tables.exit_xp, 1), 1.0))
    log_odds += TWO_RELICS if quest.bag[RELIC] > 1 else ONE_RELIC * quest.bag[RELIC]
    if can_escape(quest, tables):
        log_odds += CAN_ESCAPE + PER_LAP_TO_EXIT * float(tables.places[quest.position].to_exit)
    return int(POINT * math.tanh(log_odds / 2))


@rule
def blows_left(quest: Quest, tables: Tables) -> float:
    """How many mean blows he can take, with his potions, once he has killed or fled any enemy."""
    blow = (tables.strike_die + 1) / 2
    blows = quest.hp / blow
    if in_battle(quest):
        fighting = quest.enemy.hp / (quest.best[strongest_type(quest)] + (tables.attack_die + 1) / 2) - 0.5
        blows = max(blows - min(max(fighting, 0.0), 100 / max(tables.run_chance, 1) - 1), 0.0)
    for potion in range(POTIONS):
        blows += quest.bag[potion] * tables.potion_hp[potion] / blow
    return blows
