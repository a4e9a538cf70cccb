"""What harm does to a unit: damage, healing, death, bleed and blight, and stress."""

from ...kit import Dice, Log, chance, large_rule, note, rule
from ..state import (
    AFFLICTING_STRESS,
    DOSE_TURNS,
    FAILING_STRESS,
    HEROES,
    RANKS,
    STRESS_AFTER_FAILING,
    Battle,
    Happened,
    Outcome,
    Unit,
    at_deaths_door,
    is_alive,
)
from ..tables import PERCENT, Stats, Tables, max_hp_of, stats_of
from .ranks import change_rank


@rule
def check(dice: Dice, mark: int) -> bool:
    """One of the 101 integers 0..100, which succeeds if it is at most the mark."""
    return chance(dice, mark // PERCENT + 1, 101)


@rule
def wound(battle: Battle, tables: Tables, source: Unit, unit: Unit, amount: int, how: Happened, log: Log) -> None:
    was_at_deaths_door = at_deaths_door(unit)
    unit.hp = max(unit.hp - amount, 0)
    note(log, battle, how, source.id, unit.id, amount)
    if amount > 0 and unit.hp == 0:
        face_death(battle, stats_of(tables, unit), unit, was_at_deaths_door, log)


@rule
def heal(battle: Battle, tables: Tables, source: Unit, unit: Unit, amount: int, log: Log) -> None:
    was_at_deaths_door = at_deaths_door(unit)
    gain = min(amount, max_hp_of(tables, unit) - unit.hp)
    unit.hp += gain
    note(log, battle, Happened.HEALED, source.id, unit.id, gain)
    if was_at_deaths_door and gain > 0:
        note(log, battle, Happened.LEFT_DEATHS_DOOR, source.id, unit.id, 0)


@large_rule
def face_death(battle: Battle, stats: Stats, unit: Unit, was_at_deaths_door: bool, log: Log) -> None:
    if unit.team == HEROES and not was_at_deaths_door:
        note(log, battle, Happened.REACHED_DEATHS_DOOR, unit.id, unit.id, 0)
    elif unit.team == HEROES and check(battle.dice, stats.death_blow_resist):
        note(log, battle, Happened.DEATH_BLOW_RESISTED, unit.id, unit.id, 0)
    else:
        die(battle, unit)
        note(log, battle, Happened.DIED, unit.id, unit.id, 0)


@rule
def die(battle: Battle, unit: Unit) -> None:
    team = battle.teams[unit.team]
    change_rank(battle, unit, team.living)  # Those behind close up.
    team.living -= 1
    unit.rank = 0
    unit.stunned = False
    cure(unit)
    if team.living == 0:
        battle.outcome = Outcome.MONSTERS_WIN if unit.team == HEROES else Outcome.HEROES_WIN


@rule
def add_dose(due: list[int], amount: int) -> None:
    for turn in range(DOSE_TURNS):
        due[turn] += amount


@large_rule
def suffer(battle: Battle, tables: Tables, unit: Unit, log: Log) -> None:
    """All the bleed and blight that is due is one blow, which prot does not lessen."""
    amount = unit.bleed[0] + unit.blight[0]
    for turn in range(DOSE_TURNS):
        unit.bleed[turn] = unit.bleed[turn + 1] if turn + 1 < DOSE_TURNS else 0
        unit.blight[turn] = unit.blight[turn + 1] if turn + 1 < DOSE_TURNS else 0
    wound(battle, tables, unit, unit, amount, Happened.SUFFERED, log)


@rule
def cure(unit: Unit) -> None:
    for turn in range(DOSE_TURNS):
        unit.bleed[turn] = unit.blight[turn] = 0


@rule
def add_stress(battle: Battle, unit: Unit, amount: int, log: Log) -> None:
    if amount == 0 or unit.team != HEROES:
        return
    change = min(max(unit.stress + amount, 0), FAILING_STRESS) - unit.stress
    unit.stress += change
    note(log, battle, Happened.STRESSED, unit.id, unit.id, change)
    if unit.stress >= AFFLICTING_STRESS and not unit.afflicted:
        unit.afflicted = True
        note(log, battle, Happened.AFFLICTED, unit.id, unit.id, 0)
    if unit.stress == FAILING_STRESS:
        fatal = at_deaths_door(unit)
        unit.hp, unit.stress = 0, STRESS_AFTER_FAILING
        note(log, battle, Happened.HEART_FAILED, unit.id, unit.id, 0)
        if fatal:
            die(battle, unit)
        note(log, battle, Happened.DIED if fatal else Happened.REACHED_DEATHS_DOOR, unit.id, unit.id, 0)


@large_rule
def stress_heroes(battle: Battle, amount: int, log: Log) -> None:
    for i in range(RANKS):
        if is_alive(battle.units[i]):
            add_stress(battle, battle.units[i], amount, log)
