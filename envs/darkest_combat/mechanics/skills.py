"""What a skill does: attacks and their effects, heals and buffs."""

from ...kit import Log, large_rule, note, roll_between, rule
from ..state import (
    Battle,
    Happened,
    Outcome,
    Unit,
    is_ailing,
    is_alive,
    rival_of,
    unit_at,
)
from ..tables import PERCENT, Aim, Skill, Tables, damage_range, has_rank, stats_of
from .ranks import line_now, move
from .wounds import add_dose, add_stress, check, cure, heal, wound

EFFECT_BASE = 100 * PERCENT
CRITICAL_EFFECT_BONUS = 20 * PERCENT
AFFLICTION_PENALTY = 10 * PERCENT


@rule
def use_skill(battle: Battle, tables: Tables, user: Unit, slot: int, rank: int, log: Log) -> None:
    skill = stats_of(tables, user).skills[slot]
    team = rival_of(user.team) if skill.aim == Aim.ENEMY else user.team
    note(log, battle, Happened.SKILL_USED, user.id, unit_at(battle, team, rank).id, slot)
    first, last = (1, battle.teams[team].living) if skill.sweep or skill.aim == Aim.TEAM else (rank, rank)
    line = line_now(battle, team)
    for each in range(first, last + 1):
        if skill.sweep and not has_rank(skill.target_ranks, each):
            continue
        target = battle.units[line[each - 1]]
        if skill.aim == Aim.ENEMY:
            attack(battle, tables, user, skill, target, log)
        else:
            assist(battle, tables, user, skill, target, log)
    if skill.advance and battle.outcome == Outcome.UNDECIDED and is_alive(user):
        move(battle, user, user.rank - skill.advance, log)


@rule
def attack(battle: Battle, tables: Tables, attacker: Unit, skill: Skill, target: Unit, log: Log) -> None:
    if not check(battle.dice, hit_chance(tables, attacker, skill, target)):
        note(log, battle, Happened.MISSED, attacker.id, target.id, 0)
        return
    critical = check(battle.dice, stats_of(tables, attacker).crit + skill.crit_mod)
    least, most = damage_range(tables, attacker)
    half_points = 3 * most if critical else 2 * roll_between(battle.dice, least, most)
    amount = damage_of(half_points, skill, prot_of(tables, target))
    wound(battle, tables, attacker, target, amount, Happened.CRITICAL_HIT if critical else Happened.HIT, log)
    if is_alive(target) and skill.stuns | skill.bleed | skill.blight | skill.shove | skill.stress:
        try_effects(battle, tables, skill, target, CRITICAL_EFFECT_BONUS if critical else 0, log)
        add_stress(battle, target, skill.stress, log)


@large_rule
def try_effects(battle: Battle, tables: Tables, skill: Skill, target: Unit, bonus: int, log: Log) -> None:
    stats, base = stats_of(tables, target), EFFECT_BASE + bonus
    if skill.stuns and takes(battle, target, skill.stun_base + bonus - stats.stun_resist, Happened.STUN_RESISTED, log):
        target.stunned = True
        note(log, battle, Happened.STUNNED, target.id, target.id, 0)
    if skill.bleed and takes(battle, target, base - stats.bleed_resist, Happened.BLEED_RESISTED, log):
        add_dose(target.bleed, skill.bleed)
        note(log, battle, Happened.BLED, target.id, target.id, skill.bleed)
    if skill.blight and takes(battle, target, base - stats.blight_resist, Happened.BLIGHT_RESISTED, log):
        add_dose(target.blight, skill.blight)
        note(log, battle, Happened.BLIGHTED, target.id, target.id, skill.blight)
    if skill.shove and takes(battle, target, base - stats.shove_resist, Happened.SHOVE_RESISTED, log):
        move(battle, target, target.rank + skill.shove, log)


@rule
def takes(battle: Battle, target: Unit, chance: int, resisted: Happened, log: Log) -> bool:
    if check(battle.dice, chance):
        return True
    note(log, battle, resisted, target.id, target.id, 0)
    return False


@rule
def hit_chance(tables: Tables, attacker: Unit, skill: Skill, target: Unit) -> int:
    accuracy = skill.accuracy + stats_of(tables, attacker).accuracy_mod - AFFLICTION_PENALTY * attacker.afflicted
    return accuracy - (stats_of(tables, target).dodge - AFFLICTION_PENALTY * target.afflicted)


@rule
def prot_of(tables: Tables, unit: Unit) -> int:
    return min(max(stats_of(tables, unit).prot + unit.bonus.prot + unit.buff_prot, 0), 100)


@rule
def damage_of(half_points: int, skill: Skill, prot: int) -> int:
    """The roll comes in half points, so that a critical's 1.5 x max stays exact until the one rounding down."""
    return half_points * (100 + skill.damage_mod) * (100 - prot) // (2 * 100 * 100)


@rule
def assist(battle: Battle, tables: Tables, user: Unit, skill: Skill, target: Unit, log: Log) -> None:
    if skill.heal_max > 0:
        heal(battle, tables, user, target, roll_between(battle.dice, skill.heal_min, skill.heal_max), log)
    if skill.buff_rounds > 0:
        target.buff_prot = skill.buff_prot
        target.buff_rounds = skill.buff_rounds
        note(log, battle, Happened.BUFFED, user.id, target.id, skill.buff_prot)
    if skill.cure and is_ailing(target):
        cure(target)
        note(log, battle, Happened.CURED, user.id, target.id, 0)
    add_stress(battle, target, skill.stress, log)
