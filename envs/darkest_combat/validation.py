"""Whether a state from outside is one that the rules can safely go on from."""

from ..kit import large_rule, rule
from .features import MAX_BUFF_ROUNDS, MAX_CHANCE, MAX_DAMAGE, MAX_DUE, MAX_HP, MAX_SPEED
from .mechanics.turn_order import acting_unit
from .state import DOSE_TURNS, FAILING_STRESS, RANKS, UNITS, Battle, Outcome, Unit, is_alive
from .tables import Tables, damage_range, max_hp_of, speed_of, stats_of


@large_rule
def is_sound(battle: Battle, tables: Tables) -> bool:
    if not (0 <= battle.turn < battle.order_length <= UNITS and 1 <= battle.rounds <= tables.max_rounds):
        return False
    if not are_sound_lines(battle, tables):
        return False
    return (
        is_alive(acting_unit(battle))
        if battle.outcome == Outcome.UNDECIDED
        else 0 < battle.outcome <= Outcome.OUT_OF_ROUNDS
    )


@rule
def are_sound_lines(battle: Battle, tables: Tables) -> bool:
    for team in range(2):
        living = 0
        for place in range(RANKS):
            unit_id = RANKS * team + place
            if not is_sound_unit(battle, tables, battle.units[unit_id], unit_id):
                return False
            living += 1 if is_alive(battle.units[unit_id]) else 0
        if living != battle.teams[team].living or (living == 0 and battle.outcome == Outcome.UNDECIDED):
            return False
    return True


@rule
def has_sound_bonus(tables: Tables, unit: Unit) -> bool:
    least, most = damage_range(tables, unit)
    return (
        1 <= max_hp_of(tables, unit) <= MAX_HP
        and 0 <= least <= most <= MAX_DAMAGE
        and abs(stats_of(tables, unit).prot + unit.bonus.prot) <= MAX_CHANCE
        and abs(speed_of(tables, unit)) <= MAX_SPEED
    )


@rule
def is_sound_unit(battle: Battle, tables: Tables, unit: Unit, unit_id: int) -> bool:
    team = battle.teams[unit_id // RANKS]
    if not (0 <= unit.kind < tables.class_count and 0 <= unit.rank <= min(team.living, RANKS)):
        return False
    if not has_sound_bonus(tables, unit):
        return False
    for turn in range(DOSE_TURNS):
        most = MAX_DUE // 2 if is_alive(unit) else 0
        if not (0 <= unit.bleed[turn] <= most and 0 <= unit.blight[turn] <= most):
            return False
    if not is_alive(unit):
        return not unit.stunned
    return (
        unit.id == unit_id == team.line[unit.rank - 1]
        and unit.team == unit_id // RANKS
        and unit_id % RANKS < tables.line_ups[unit.team].count
        and 0 <= unit.hp <= max_hp_of(tables, unit)
        and 0 <= unit.stress < FAILING_STRESS
        and 0 <= unit.buff_rounds <= MAX_BUFF_ROUNDS
        and 0 <= unit.stunned | unit.afflicted <= 1
    )
