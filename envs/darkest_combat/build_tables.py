"""From the content model to the tables that the rules read."""

import numpy as np

from ..core.records import dtype_of, reader_of
from ..kit import blank
from .features import DAMAGE_SCALE, HP_SCALE, PERCENT_SCALE, ROUNDS_SCALE, SPEED_SCALE, SeenFigures, SeenSkill
from .scenario import AttackSkill, Hero, Monster, Scenario, UtilitySkill
from .state import ALL_RANKS, MOVE_SLOT, RANKS, action_of
from .tables import PERCENT, Aim, Skill, Split, Stats, Tables, has_rank

_CHANCE_SCALE = PERCENT * PERCENT_SCALE


def build_tables(scenario: Scenario) -> Tables:
    tables: Tables = reader_of(dtype_of(Tables))(blank(Tables))  # Its fields are set far sooner than a record's.
    tables.max_rounds = scenario.max_rounds
    for stats, unit_class in zip(tables.classes, scenario.classes.values(), strict=False):
        _write_class(stats, unit_class)
        _show_class(stats.seen.stats, stats)
        stats.seen.prot = min(max(stats.prot, 0), 100) / PERCENT_SCALE
        for slot, skill in unit_class.slots.items():
            _write_skill(stats.skills[slot], skill)
            _show_skill(stats.seen_skills.slots[slot], stats.skills[slot])
            stats.power = max(stats.power, _power(stats, stats.skills[slot]))
        for rank in range(1, RANKS + 1):
            stats.on_allies[rank - 1] = (ALL_RANKS ^ _bits((rank,))) << action_of(MOVE_SLOT, 1)
            for slot in unit_class.slots:
                actions = stats.on_enemies if stats.skills[slot].aim == Aim.ENEMY else stats.on_allies
                actions[rank - 1] |= _aims(stats.skills[slot], rank) << action_of(slot, 1)
    tables.class_count, tables.split = len(scenario.classes), Split[scenario.split.upper()]
    for line_up, team in zip(tables.line_ups, ("heroes", "monsters"), strict=True):
        for pool, keys in zip(line_up.pools, scenario.pools(team), strict=False):
            line_up.count += 1
            pool.count = len(keys)
            pool.kinds[: len(keys)] = [list(scenario.classes).index(key) for key in keys]
    record: Tables = np.frombuffer(tables, dtype_of(Tables))[0]  # type: ignore[call-overload]
    return record


def _chance(percent: float) -> int:
    return round(percent * PERCENT)


def _bits(ranks: tuple[int, ...]) -> int:
    return sum(1 << (rank - 1) for rank in ranks)


def _aims(skill: Skill, rank: int) -> int:
    """The ranks that a skill can be aimed at, by a user in that rank."""
    if not has_rank(skill.from_ranks, rank):
        return 0
    if skill.aim == Aim.ENEMY:  # A sweep is aimed at the frontmost that it strikes.
        return skill.target_ranks & -skill.target_ranks if skill.sweep else skill.target_ranks
    return ALL_RANKS if skill.aim == Aim.ALLY else _bits((rank,))


def _write_class(stats: Stats, unit_class: Hero | Monster) -> None:
    stats.max_hp = unit_class.hp
    stats.dodge = _chance(unit_class.dodge)
    stats.prot = unit_class.prot
    stats.speed = unit_class.speed
    stats.accuracy_mod = _chance(unit_class.accuracy_mod)
    stats.crit = _chance(unit_class.crit)
    stats.damage_min, stats.damage_max = unit_class.damage
    stats.stun_resist = _chance(unit_class.stun_resist)
    stats.bleed_resist = _chance(unit_class.bleed_resist)
    stats.blight_resist = _chance(unit_class.blight_resist)
    stats.shove_resist = _chance(unit_class.shove_resist)
    if isinstance(unit_class, Hero):
        stats.death_blow_resist = _chance(unit_class.death_blow_resist)


def _write_skill(row: Skill, skill: AttackSkill | UtilitySkill) -> None:
    row.from_ranks = _bits(skill.from_ranks)
    row.advance, row.stress = skill.advance, skill.stress
    if isinstance(skill, AttackSkill):
        row.aim = Aim.ENEMY
        row.target_ranks = _bits(skill.target_ranks)
        row.damage_mod = skill.damage_mod
        row.accuracy = _chance(skill.accuracy)
        row.crit_mod = _chance(skill.crit_mod)
        row.sweep, row.bleed, row.blight, row.shove = skill.sweep, skill.bleed, skill.blight, skill.shove
        if skill.stun:
            row.stuns, row.stun_base = True, _chance(skill.stun.base)
    else:
        row.aim = Aim[skill.target.upper()]
        row.heal_min, row.heal_max = skill.heal or (0, 0)
        row.cure = skill.cure
        if skill.buff:
            row.buff_prot, row.buff_rounds = skill.buff.prot, skill.buff.rounds


def _show_class(seen: SeenFigures, stats: Stats) -> None:
    seen.present = 1
    seen.max_hp = stats.max_hp / HP_SCALE
    seen.dodge = stats.dodge / _CHANCE_SCALE
    seen.speed = stats.speed / SPEED_SCALE
    seen.accuracy_mod = stats.accuracy_mod / _CHANCE_SCALE
    seen.crit = stats.crit / _CHANCE_SCALE
    seen.damage_min = stats.damage_min / DAMAGE_SCALE
    seen.damage_max = stats.damage_max / DAMAGE_SCALE
    seen.death_blow_resist = stats.death_blow_resist / _CHANCE_SCALE
    seen.stun_resist = stats.stun_resist / _CHANCE_SCALE
    seen.bleed_resist = stats.bleed_resist / _CHANCE_SCALE
    seen.blight_resist = stats.blight_resist / _CHANCE_SCALE
    seen.shove_resist = stats.shove_resist / _CHANCE_SCALE


def _show_skill(seen: SeenSkill, skill: Skill) -> None:
    for rank in range(1, RANKS + 1):
        seen.from_ranks[rank - 1] = has_rank(skill.from_ranks, rank)
        seen.target_ranks[rank - 1] = has_rank(skill.target_ranks, rank)
    seen.damage_mod = skill.damage_mod / PERCENT_SCALE
    seen.accuracy = skill.accuracy / _CHANCE_SCALE
    seen.crit_mod = skill.crit_mod / _CHANCE_SCALE
    seen.stun = skill.stun_base / _CHANCE_SCALE
    seen.sweep, seen.shove, seen.cure = skill.sweep, skill.shove, skill.cure
    seen.bleed, seen.blight = skill.bleed / DAMAGE_SCALE, skill.blight / DAMAGE_SCALE
    seen.stress = skill.stress / PERCENT_SCALE
    seen.advance = skill.advance
    seen.heal_min = skill.heal_min / DAMAGE_SCALE
    seen.heal_max = skill.heal_max / DAMAGE_SCALE
    seen.buff_prot = skill.buff_prot / PERCENT_SCALE
    seen.buff_rounds = skill.buff_rounds / ROUNDS_SCALE
    seen.on_ally = skill.aim == Aim.ALLY
    seen.on_team = skill.aim == Aim.TEAM


def _power(stats: Stats, skill: Skill) -> int:
    """A dose counts for one and a half of its damage, stress for an eighth, and a sweep for most of its ranks."""
    blow = (stats.damage_min + stats.damage_max) * (100 + skill.damage_mod) / 200
    blow += 1.5 * (skill.bleed + skill.blight) + max(skill.stress, 0) / 8
    ranks = 0.75 * int(skill.target_ranks).bit_count() if skill.sweep else 1
    return round(blow * ranks * min(max(skill.accuracy / PERCENT, 0), 100))
