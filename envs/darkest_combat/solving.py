"""What the solver may leave out of a battle, and its pause before each round."""

from ..kit import Log, Solving, rule
from .mechanics.turn_order import acting_unit, clear_order, id_in_order, insert
from .rules import begin_round, find_next_decision
from .state import RANKS, UNITS, Battle, is_ailing, is_alive
from .tables import MAX_CLASSES, Tables

_BEFORE_THE_FIRST_TURN = _UNLIKE_ANY_OTHER = -1


@rule
def forget(battle: Battle, tables: Tables) -> None:
    """The dead, the turns that have been taken, and the rolls that gave the order."""
    waiting = count = 0
    for place in range(max(battle.turn, 0), battle.order_length):
        if is_alive(battle.units[id_in_order(battle, place)]):
            waiting, count = waiting * UNITS + id_in_order(battle, place), count + 1
    turn = min(battle.turn, 0)
    clear_order(battle)
    battle.turn = turn
    for _ in range(count):
        insert(battle, 0, waiting % UNITS)
        waiting //= UNITS
    for i in range(UNITS):
        unit, team = battle.units[i], battle.teams[i // RANKS]
        if not is_alive(unit):
            unit.hp = unit.buff_prot = unit.buff_rounds = unit.stress = 0
            unit.afflicted = False
        if i % RANKS >= team.living:
            team.line[i % RANKS] = 0


@rule
def pause(battle: Battle, tables: Tables) -> int:
    """Before a round there is no order, and the odds of each one depend only on the classes of the living."""
    if battle.order_length > 0:
        return _UNLIKE_ANY_OTHER if battle.turn == _BEFORE_THE_FIRST_TURN else 0
    number = 0
    for unit in battle.units:
        number = number * (MAX_CLASSES + 1) + (unit.kind + 1 if is_alive(unit) else 0)
    return number


@rule
def resume(battle: Battle, tables: Tables, log: Log) -> None:
    """If the first turn cannot simply be taken, it is paused for again, so that only the order is rolled here."""
    if battle.order_length > 0:
        find_next_decision(battle, tables, log)
        return
    begin_round(battle, tables)
    if is_ailing(acting_unit(battle)) or acting_unit(battle).stunned:
        battle.turn = _BEFORE_THE_FIRST_TURN


SOLVING = Solving(
    forget=forget,
    clock=("rounds", "max_rounds"),
    pause=pause,
    resume=resume,
    scenarios=("duel",),
    advice="take away heroes or monsters, or lower their hp",
)
