"""A guess at how a battle will end, for the planner: a race between the monsters' damage and the heroes' HP."""

import math

from ..kit import POINT, large_rule, rule
from .state import DOSE_TURNS, HEROES, MONSTERS, Battle, Unit, unit_at
from .tables import Tables, stats_of

# The log odds of a win. They come from a fit to the scripted player's battles, made more cautious.
PER_LOG_HARM = -1.8
PER_LOG_HP = 1.75
PER_HERO = 0.6
BASE = -1.1
DEATHS_DOOR_HP = 20
COST_OF_WORK = 0.01


@large_rule
def outlook(battle: Battle, tables: Tables, team: int) -> int:
    heroes, hp, pace = battle.teams[HEROES].living, 0.0, 1.0
    for rank in range(1, heroes + 1):
        hp += unit_at(battle, HEROES, rank).hp + DEATHS_DOOR_HP
        pace += power(tables, unit_at(battle, HEROES, rank))
    work = harm = 0.0  # The rounds that killing the monsters takes, and what they deal meanwhile.
    for rank in range(1, battle.teams[MONSTERS].living + 1):
        monster = unit_at(battle, MONSTERS, rank)
        rounds, damage = toughness(tables, monster) / pace, power(tables, monster)
        work += rounds
        harm += (rounds - monster.stunned) * damage
        for other_rank in range(1, rank):  # Of any two, one deals damage while the other is being killed.
            other = unit_at(battle, MONSTERS, other_rank)
            harm += min(rounds * power(tables, other), toughness(tables, other) / pace * damage)
    log_odds = PER_LOG_HARM * math.log(max(harm, 0.0) + 1) + PER_LOG_HP * math.log(hp) + PER_HERO * heroes + BASE
    worth = int(POINT * (math.tanh(log_odds / 2) - COST_OF_WORK * min(work, tables.max_rounds)))
    return worth if team == HEROES else -worth


@rule
def power(tables: Tables, unit: Unit) -> float:
    return stats_of(tables, unit).power / 100


@rule
def toughness(tables: Tables, unit: Unit) -> float:
    """The damage that must be aimed at it."""
    due = 0
    for turn in range(DOSE_TURNS):
        due += unit.bleed[turn] + unit.blight[turn]
    return max(unit.hp - due, 0) * 100 / max(100 - stats_of(tables, unit).prot, 10) + 2
