"""The rules of a battle: rounds, turns and the result. What a skill does is in `mechanics/`."""

from ..kit import POINT, WASTED, Dice, Log, Result, is_scripted, large_rule, note, roll, roll_between, rule
from .mechanics.ranks import move
from .mechanics.skills import use_skill
from .mechanics.turn_order import acting_unit, clear_order, id_in_order, join_order
from .mechanics.wounds import stress_heroes, suffer
from .state import (
    MONSTERS,
    MOVE_SLOT,
    NO_UNIT,
    PASS,
    RANKS,
    UNITS,
    Battle,
    Happened,
    Outcome,
    Unit,
    is_ailing,
    is_alive,
    rival_of,
    slot_and_rank,
    unit_at,
)
from .tables import SPLIT_PARTS, Pool, Split, Tables, max_hp_of, speed_of

INITIATIVE_DIE = 8
ROUND_COST = POINT // 100


@large_rule
def start(battle: Battle, tables: Tables, log: Log) -> None:
    muster(battle, tables, 2)
    begin(battle, tables, log)


@rule
def begin(battle: Battle, tables: Tables, log: Log) -> None:
    """With both lines as they stand."""
    battle.outcome = Outcome.UNDECIDED
    if not pauses(battle, tables):
        begin_round(battle, tables)
    note(log, battle, Happened.BATTLE_BEGUN, NO_UNIT, NO_UNIT, 0)


@rule
def step(battle: Battle, tables: Tables, actions: list[int], log: Log) -> None:
    play(battle, tables, actions[acting_unit(battle).team], log)


@rule
def play(battle: Battle, tables: Tables, action: int, log: Log) -> None:
    take_turn(battle, tables, acting_unit(battle), action, log)
    find_next_decision(battle, tables, log)
    if battle.outcome != Outcome.UNDECIDED:
        note(log, battle, Happened.BATTLE_ENDED, NO_UNIT, NO_UNIT, 0)


@rule
def muster(battle: Battle, tables: Tables, teams: int) -> None:
    """The heroes alone, or both teams."""
    held_out = draw_classes(battle, tables, teams)
    while tables.split != Split.ALL and held_out != (tables.split == Split.TEST):
        held_out = draw_classes(battle, tables, teams)
    for team in range(teams):
        form_line(battle, tables, team)


@rule
def draw_classes(battle: Battle, tables: Tables, teams: int) -> bool:
    """Give each unit a class from its rank's pool. Returns whether this line-up belongs to the test split.

    The line-ups are numbered, and of every five in a row one is held out; which one is scrambled, so that no class is
    kept out of a rank.
    """
    number = 0
    for team in range(teams):
        for place in range(tables.line_ups[team].count):
            pool = tables.line_ups[team].pools[place]
            choice = draw_from(pool, battle.dice)
            battle.units[RANKS * team + place].kind = pool.kinds[choice]
            number = number * pool.count + choice
    return number % SPLIT_PARTS == ((number // SPLIT_PARTS % 1_000_003 * 2_654_435_761) >> 16) % SPLIT_PARTS


@rule
def draw_from(pool: Pool, dice: Dice) -> int:
    """A place in it."""
    return roll(dice, pool.count) if pool.count > 1 else 0


@rule
def form_line(battle: Battle, tables: Tables, team: int) -> None:
    """Stand a team's units, which have their classes, in their ranks at full HP."""
    battle.teams[team].living = tables.line_ups[team].count
    for place in range(battle.teams[team].living):
        unit = battle.units[RANKS * team + place]
        unit.id = RANKS * team + place
        unit.team = team
        unit.rank = place + 1
        unit.hp = max_hp_of(tables, unit)
        battle.teams[team].line[place] = unit.id


@rule
def pauses(battle: Battle, tables: Tables) -> bool:
    """The solver rolls for initiative apart: see `solving.py`."""
    return is_scripted(battle.dice) and not tables.embedded


@rule
def begin_round(battle: Battle, tables: Tables) -> None:
    battle.rounds += 1
    clear_order(battle)
    for i in range(UNITS):
        if is_alive(battle.units[i]):
            speed = speed_of(tables, battle.units[i])
            join_order(battle, i, speed + roll_between(battle.dice, 1, INITIATIVE_DIE))


@rule
def take_turn(battle: Battle, tables: Tables, unit: Unit, action: int, log: Log) -> None:
    slot, rank = slot_and_rank(action)
    if action == WASTED:
        note(log, battle, Happened.TURN_WASTED, unit.id, NO_UNIT, 0)
    elif action == PASS:
        note(log, battle, Happened.PASSED, unit.id, NO_UNIT, 0)
    elif slot == MOVE_SLOT:
        note(log, battle, Happened.SKILL_USED, unit.id, unit.id, slot)
        move(battle, unit, rank, log)
    else:
        use_skill(battle, tables, unit, slot, rank, log)


@rule
def find_next_decision(battle: Battle, tables: Tables, log: Log) -> None:
    """Go past the dead, the stunned and the ends of rounds. Bleed and blight come first in any turn."""
    while battle.outcome == Outcome.UNDECIDED:
        if battle.turn + 1 < battle.order_length:
            battle.turn += 1
        else:
            end_round(battle, tables, log)
            if battle.outcome != Outcome.UNDECIDED:
                return
            if pauses(battle, tables):
                clear_order(battle)
                return
            begin_round(battle, tables)
        unit = acting_unit(battle)
        if is_ailing(unit):
            suffer(battle, tables, unit, log)
        if unit.stunned:
            unit.stunned = False
            note(log, battle, Happened.TURN_LOST_TO_STUN, unit.id, NO_UNIT, 0)
        elif is_alive(unit):
            return


@rule
def end_round(battle: Battle, tables: Tables, log: Log) -> None:
    for i in range(UNITS):
        unit = battle.units[i]
        unit.buff_rounds = max(unit.buff_rounds - 1, 0)
        unit.buff_prot *= unit.buff_rounds > 0
    note(log, battle, Happened.ROUND_ENDED, NO_UNIT, NO_UNIT, 0)
    if tables.dread and battle.rounds >= tables.dread_round:
        stress_heroes(battle, tables.dread, log)
    if battle.rounds >= tables.max_rounds and battle.outcome == Outcome.UNDECIDED:
        battle.outcome = Outcome.OUT_OF_ROUNDS


@rule
def awaits(battle: Battle, tables: Tables, team: int) -> bool:
    return id_in_order(battle, battle.turn) // RANKS == team


@rule
def result(battle: Battle, tables: Tables, team: int) -> Result:
    if battle.outcome == Outcome.UNDECIDED:
        return Result.PLAYING
    if battle.outcome == Outcome.OUT_OF_ROUNDS:
        return Result.TIMED_OUT
    return Result.WON if battle.teams[team].living > 0 else Result.LOST


@rule
def score(battle: Battle, tables: Tables, team: int) -> int:
    heroes = -ROUND_COST * battle.rounds
    if battle.outcome == Outcome.HEROES_WIN:
        heroes += POINT
    elif battle.outcome == Outcome.MONSTERS_WIN:
        heroes -= POINT
    return -heroes if team == MONSTERS else heroes


@large_rule
def potential(battle: Battle, tables: Tables, team: int) -> int:
    return strength(battle, tables, team) - strength(battle, tables, rival_of(team))


@rule
def strength(battle: Battle, tables: Tables, team: int) -> int:
    """One POINT for a whole, unhurt team. Half of a unit's share is for being alive, and half for its HP."""
    total = 0
    for rank in range(1, battle.teams[team].living + 1):
        unit = unit_at(battle, team, rank)
        total += POINT + POINT * unit.hp // max_hp_of(tables, unit)
    return total // (2 * tables.line_ups[team].count)
