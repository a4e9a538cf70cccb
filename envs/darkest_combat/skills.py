"""What a skill does: attacks, heals, buffs and moves."""

from ..core.dice import Dice, roll_between
from ..core.events import Log, note
from ..core.jit import rule
from .state import HEROES, Battle, Happened, Outcome, Unit, at_deaths_door, is_alive, rival_of, unit_at
from .tables import PERCENT, Aim, Figures, Skill, Tables, figures_of

CRITICAL_STUN_BONUS = 20 * PERCENT


@rule
def check(dice: Dice, chance: int) -> bool:
    """One of the 101 integers 0..100, which succeeds if it is at most the chance."""
    return roll_between(dice, 0, 100) * PERCENT <= chance


@rule
def use_skill(battle: Battle, tables: Tables, user: Unit, slot: int, rank: int, log: Log) -> None:
    skill = figures_of(tables, user).skills[slot]
    target = unit_at(battle, rival_of(user.team) if skill.aim == Aim.ENEMY else user.team, rank)
    note(log, battle, Happened.SKILL_USED, user.id, target.id, slot)
    if skill.aim == Aim.ENEMY:
        attack(battle, tables, user, skill, target, log)
    elif skill.aim == Aim.TEAM:
        for ally_rank in range(1, battle.teams[user.team].living + 1):
            assist(battle, tables, user, skill, unit_at(battle, user.team, ally_rank), log)
    else:
        assist(battle, tables, user, skill, target, log)
    if battle.outcome == Outcome.UNDECIDED:
        move(battle, user, min(max(user.rank - skill.advance, 1), battle.teams[user.team].living), log)


@rule
def attack(battle: Battle, tables: Tables, attacker: Unit, skill: Skill, target: Unit, log: Log) -> None:
    own, theirs = figures_of(tables, attacker), figures_of(tables, target)
    if not check(battle.dice, hit_chance(own, skill, theirs)):
        note(log, battle, Happened.MISSED, attacker.id, target.id, 0)
        return
    critical = check(battle.dice, own.crit + skill.crit_mod)
    half_points = 3 * own.damage_max if critical else 2 * roll_between(battle.dice, own.damage_min, own.damage_max)
    amount = damage_of(half_points, skill, prot_of(tables, target))
    was_at_deaths_door = at_deaths_door(target)
    target.hp = max(target.hp - amount, 0)
    note(log, battle, Happened.CRITICAL_HIT if critical else Happened.HIT, attacker.id, target.id, amount)
    if amount > 0 and target.hp == 0:
        face_death(battle, theirs, target, was_at_deaths_door, log)
    if skill.stuns and is_alive(target):
        try_stun(battle, skill, theirs, target, critical, log)


@rule
def prot_of(tables: Tables, unit: Unit) -> int:
    return min(max(figures_of(tables, unit).prot + unit.buff_prot, 0), 100)


@rule
def hit_chance(attacker: Figures, skill: Skill, target: Figures) -> int:
    return skill.accuracy + attacker.accuracy_mod - target.dodge


@rule
def stun_chance(skill: Skill, target: Figures, critical: bool) -> int:
    return skill.stun_base - target.stun_resist + (CRITICAL_STUN_BONUS if critical else 0)


@rule
def damage_of(half_points: int, skill: Skill, prot: int) -> int:
    """The roll comes in half points, so that a critical's 1.5 x max stays exact until the one rounding down."""
    return half_points * (100 + skill.damage_mod) * (100 - prot) // (2 * 100 * 100)


@rule
def face_death(battle: Battle, figures: Figures, unit: Unit, was_at_deaths_door: bool, log: Log) -> None:
    if unit.team == HEROES and not was_at_deaths_door:
        note(log, battle, Happened.REACHED_DEATHS_DOOR, unit.id, unit.id, 0)
    elif unit.team == HEROES and check(battle.dice, figures.death_blow_resist):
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
    if team.living == 0:
        battle.outcome = Outcome.MONSTERS_WIN if unit.team == HEROES else Outcome.HEROES_WIN


@rule
def try_stun(battle: Battle, skill: Skill, figures: Figures, target: Unit, critical: bool, log: Log) -> None:
    if check(battle.dice, stun_chance(skill, figures, critical)):
        target.stunned = True
        note(log, battle, Happened.STUNNED, target.id, target.id, 0)
    else:
        note(log, battle, Happened.STUN_RESISTED, target.id, target.id, 0)


@rule
def assist(battle: Battle, tables: Tables, user: Unit, skill: Skill, target: Unit, log: Log) -> None:
    if skill.heal_max > 0:
        was_at_deaths_door = at_deaths_door(target)
        missing = figures_of(tables, target).max_hp - target.hp
        gain = min(roll_between(battle.dice, skill.heal_min, skill.heal_max), missing)
        target.hp += gain
        note(log, battle, Happened.HEALED, user.id, target.id, gain)
        if was_at_deaths_door and gain > 0:
            note(log, battle, Happened.LEFT_DEATHS_DOOR, user.id, target.id, 0)
    if skill.buff_rounds > 0:
        target.buff_prot = skill.buff_prot
        target.buff_rounds = skill.buff_rounds
        note(log, battle, Happened.BUFFED, user.id, target.id, skill.buff_prot)


@rule
def move(battle: Battle, unit: Unit, rank: int, log: Log) -> None:
    if rank != unit.rank:
        change_rank(battle, unit, rank)
        note(log, battle, Happened.MOVED, unit.id, unit.id, rank)


@rule
def change_rank(battle: Battle, unit: Unit, rank: int) -> None:
    """Those in between shift one rank to fill the gap."""
    line = battle.teams[unit.team].line
    direction = 1 if rank > unit.rank else -1
    while unit.rank != rank:
        neighbour = unit_at(battle, unit.team, unit.rank + direction)
        neighbour.rank, unit.rank = unit.rank, neighbour.rank
        line[neighbour.rank - 1] = neighbour.id
        line[unit.rank - 1] = unit.id
