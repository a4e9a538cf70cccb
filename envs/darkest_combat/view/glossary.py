"""Combat in words: what classes and skills do, and each move and defeat."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.records import dtype_of, reader_of
from ...kit import Glossary, plural
from ..build_tables import build_tables
from ..mechanics.skills import damage_of, hit_chance, prot_of
from ..mechanics.turn_order import acting_unit, id_in_order
from ..scenario import AttackSkill, Hero, Monster, Scenario, UtilitySkill
from ..state import MOVE_SLOT, PASS, RANKS, Battle, Unit, rival_of, slot_and_rank, unit_at
from ..tables import PERCENT, Tables, damage_range, stats_of
from .roster import Roster, span


class CombatGlossary(Glossary):
    scenario: Scenario

    def reward(self) -> str:
        return "The return is 1 for a win and -1 for a loss, less 0.01 for each round."

    def move(self, state: Battle, action: int) -> str:
        user, (slot, rank) = acting_unit(state), slot_and_rank(action)
        if action == PASS or slot == MOVE_SLOT:
            return "Pass" if action == PASS else f"Move to rank {rank}"
        skill = self._skills[user.kind][slot]
        if not has_one_target(skill):
            return skill.name
        target = unit_at(state, rival_of(user.team) if isinstance(skill, AttackSkill) else user.team, rank)
        return f"{skill.name} on {Roster(self.scenario, state).name(target.id)}"

    def prospect(self, state: Battle, action: int) -> str:
        user, (slot, rank) = acting_unit(state), slot_and_rank(action)
        if action == PASS or slot == MOVE_SLOT:
            return ""
        skill = self._skills[user.kind][slot]
        if isinstance(skill, AttackSkill) and has_one_target(skill):
            return odds_of(self._tables, user, slot, unit_at(state, rival_of(user.team), rank))
        return self._effects[user.kind][slot]

    @cached_property
    def _skills(self) -> list[Mapping[int, AttackSkill | UtilitySkill]]:
        return [each.slots for each in self.scenario.classes.values()]

    @cached_property
    def _effects(self) -> list[dict[int, str]]:
        """The move itself names any one ally."""
        skills = self._skills
        return [{slot: describe_skill(it).removeprefix("one ally, ") for slot, it in each.items()} for each in skills]

    @cached_property
    def _tables(self) -> Tables:
        tables: Tables = reader_of(dtype_of(Tables))(build_tables(self.scenario))
        return tables

    def actors(self, states: Any) -> NDArray[np.integer]:
        """The acting unit's class."""
        kinds: NDArray[np.integer] = states["units"]["kind"][
            np.arange(len(states)), id_in_order(states.view(np.recarray), states["turn"])
        ]
        return kinds

    def habit(self, actor: int, action: int) -> str | None:
        unit_class, (slot, _) = list(self.scenario.classes.values())[actor], slot_and_rank(action)
        if action == PASS or slot == MOVE_SLOT:
            return "Pass" if action == PASS else "Move"
        skill = unit_class.slots.get(slot)
        return f"{unit_class.name}: {skill.name}" if skill else None

    def defeats(self, states: Any, seat: int) -> Mapping[str, NDArray[np.bool_]]:
        left, foe = states["teams"]["living"][:, rival_of(seat)], "opponent" if seat else "monster"
        return {f"Wiped out, with {plural(count, foe)} left": left == count for count in range(1, RANKS + 1)}


def odds_of(tables: Tables, user: Unit, slot: int, target: Unit) -> str:
    skill, prot = stats_of(tables, user).skills[slot], prot_of(tables, target)
    least, most = (damage_of(2 * roll, skill, prot) for roll in damage_range(tables, user))
    stun = f", then {_odds(skill.stun_base - stats_of(tables, target).stun_resist)} to stun" if skill.stuns else ""
    return f"{_odds(hit_chance(tables, user, skill, target))} to hit for {span(least, most)}{stun}"


@cache
def _odds(chance: int) -> str:
    return f"{min(max(chance // PERCENT + 1, 0), 101) / 101:.0%}"


def has_one_target(skill: AttackSkill | UtilitySkill) -> bool:
    return not skill.sweep if isinstance(skill, AttackSkill) else skill.target == "ally"


def resists_of(it: Hero | Monster) -> dict[str, float]:
    resists = {"stun": it.stun_resist, "bleed": it.bleed_resist, "blight": it.blight_resist, "shove": it.shove_resist}
    return resists | {"death blow": it.death_blow_resist} if isinstance(it, Hero) else resists


def describe_class(it: Hero | Monster) -> list[str]:
    offence = f"speed {it.speed}, damage {span(*it.damage)}, crit {it.crit:g}"
    offence += f", accuracy {it.accuracy_mod:+g}" if it.accuracy_mod else ""
    rows = [f"{it.hp} HP, prot {it.prot}, dodge {it.dodge:g}, {offence}"]
    rows.append("Resists " + ", ".join(f"{name} {chance:g}" for name, chance in resists_of(it).items()))
    for skill in it.slots.values():
        reach = (
            f" at {_ranks(skill.target_ranks)}, accuracy {skill.accuracy:g}" if isinstance(skill, AttackSkill) else ""
        )
        rows.append(f"{skill.name}, from {_ranks(skill.from_ranks)}{reach}: {describe_skill(skill)}")
    return rows


def _ranks(ranks: tuple[int, ...]) -> str:
    return "any rank" if len(ranks) == RANKS else f"rank {'/'.join(map(str, ranks))}"


def describe_skill(skill: AttackSkill | UtilitySkill, exact: bool = False) -> str:
    """If `exact`, it is for the rulebook: with every figure, and without what goes without saying there."""
    if isinstance(skill, AttackSkill):
        parts = [
            f"{100 + skill.damage_mod}% damage" if skill.damage_mod or not exact else "",
            f"crit {skill.crit_mod:+g}" if skill.crit_mod and exact else "",
            (f"stun {skill.stun.base:g}" if exact else "stuns") if skill.stun else "",
            ("sweep" if exact else f"sweeps ranks {'+'.join(map(str, skill.target_ranks))}") if skill.sweep else "",
            f"bleed {skill.bleed}" if skill.bleed else "",
            f"blight {skill.blight}" if skill.blight else "",
            f"{'shoves' if skill.shove > 0 else 'pulls'} {abs(skill.shove)}" if skill.shove else "",
        ]
    else:
        parts = [
            {"self": "self", "ally": "one ally", "team": "whole team"}[skill.target],
            f"heals {span(*skill.heal)}" if skill.heal else "",
            f"{skill.buff.prot:+} prot for {plural(skill.buff.rounds, 'round')}" if skill.buff else "",
            "cures" if skill.cure else "",
        ]
    if skill.stress:
        parts.append(f"{skill.stress:+} stress")
    if skill.advance:
        parts.append(f"steps {'forward' if skill.advance > 0 else 'back'} {abs(skill.advance)}")
    return ", ".join(filter(None, parts))
