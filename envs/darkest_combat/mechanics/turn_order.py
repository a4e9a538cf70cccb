"""Who acts when in a round.

`Battle.order` is a list of ids packed into one integer, since shifting an array for each newcomer made a step an eighth
slower. Only `id_in_order` and `insert` know that.
"""

import numpy as np

from ...kit import roll, rule
from ..state import UNITS, Battle, Unit

NO_TOTAL = -1000
_ID_BITS = 3


@rule
def clear_order(battle: Battle) -> None:
    battle.turn = battle.order = battle.order_length = 0
    for i in range(UNITS):
        battle.initiative[i] = np.int32(NO_TOTAL)


@rule
def join_order(battle: Battle, unit_id: int, total: int) -> None:
    """Highest initiative first. Taking any place among its equals with the same chance leaves ties in uniform order."""
    faster = equal = 0
    for other in range(UNITS):
        faster += int(battle.initiative[other]) > total
        equal += int(battle.initiative[other]) == total
    battle.initiative[unit_id] = np.int32(total)
    insert(battle, faster + (roll(battle.dice, equal + 1) if equal else 0), unit_id)


@rule
def acting_unit(battle: Battle) -> Unit:
    return unit_in_order(battle, battle.turn)


@rule
def unit_in_order(battle: Battle, place: int) -> Unit:
    return battle.units[id_in_order(battle, place)]


@rule
def id_in_order(battle: Battle, place: int) -> int:
    return battle.order >> _ID_BITS * place & UNITS - 1


@rule
def insert(battle: Battle, place: int, unit_id: int) -> None:
    cut = _ID_BITS * place
    before, after = battle.order & (1 << cut) - 1, battle.order >> cut
    battle.order = before | (unit_id | after << _ID_BITS) << cut
    battle.order_length += 1
