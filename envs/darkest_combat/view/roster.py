"""Who is who in a battle, for the narration, the view and the menus."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ...kit import plural
from ..mechanics.turn_order import id_in_order
from ..scenario import Hero, Monster, Scenario
from ..state import MOVE_SLOT, RANKS, Battle, Unit, at_deaths_door, has_bonus, unit_at


class Roster:
    def __init__(self, scenario: Scenario, battle: Battle) -> None:
        self.scenario, self._battle, keys, units = scenario, battle, list(scenario.classes), battle.units
        ids = [*range(len(scenario.heroes)), *range(RANKS, RANKS + len(scenario.monsters))]
        self.keys = {unit_id: keys[units[unit_id].kind] for unit_id in ids}
        self.mustered = [unit_id for unit_id in ids if units[unit_id].id == unit_id]
        """All of them, unless the battle is embedded and its first monsters are yet to come."""
        self._titles = _titles(*[(unit_id, scenario.classes[self.keys[unit_id]].name) for unit_id in self.mustered])

    def class_of(self, unit_id: int) -> Hero | Monster:
        return self.scenario.classes[self.keys[unit_id]]

    def figures_of(self, unit_id: int) -> Hero | Monster:
        """Its class, with its own bonuses."""
        unit = self._battle.units[unit_id]
        return replace(self.class_of(unit_id), **self._with_bonus(unit)) if has_bonus(unit) else self.class_of(unit_id)

    def figures(self, unit: Unit) -> str:
        """Those that a bonus changes, other than HP."""
        it = self._with_bonus(unit)
        return f"damage {span(*it['damage'])}, prot {it['prot']}, speed {it['speed']}"

    def _with_bonus(self, unit: Unit) -> dict[str, Any]:
        it, bonus = self.class_of(unit.id), unit.bonus
        hp, damage, prot, speed = map(int, (bonus.hp, bonus.damage, bonus.prot, bonus.speed))
        roll = it.damage[0] + damage, it.damage[1] + damage
        return {"hp": it.hp + hp, "damage": roll, "prot": it.prot + prot, "speed": it.speed + speed}

    def max_hp(self, unit: Unit) -> int:
        return self.class_of(unit.id).hp + int(unit.bonus.hp)

    def number(self, unit_id: int) -> str:
        """Its place among its namesakes as they first stood, or nothing if it has none."""
        return self.name(unit_id).removeprefix(self.class_of(unit_id).name).lstrip()

    def name(self, unit_id: int) -> str:
        return self._titles.get(unit_id) or self.class_of(unit_id).name

    def skill_name(self, unit_id: int, slot: int) -> str:
        unit_class = self.class_of(unit_id)
        return unit_class.move.name if slot == MOVE_SLOT else unit_class.slots[slot].name

    def health(self, unit: Unit) -> str:
        return "at Death's Door" if at_deaths_door(unit) else f"{unit.hp}/{self.max_hp(unit)} HP"

    def condition(self, unit: Unit) -> str:
        stun = ", stunned" if unit.stunned else ""
        is_buffed = unit.buff_rounds or unit.buff_prot
        buff = f", {unit.buff_prot:+} prot for {plural(unit.buff_rounds, 'round')}" if is_buffed else ""
        bleed = f", bleed {_doses(unit.bleed)}" if any(unit.bleed[:]) else ""
        blight = f", blight {_doses(unit.blight)}" if any(unit.blight[:]) else ""
        stress = f", stress {unit.stress}" if unit.stress else ""
        return self.health(unit) + stun + buff + bleed + blight + stress + (", afflicted" if unit.afflicted else "")


@lru_cache(256)
def _titles(*units: tuple[int, str]) -> dict[int, str]:
    names = [name for _, name in units]
    return {
        unit_id: f"{name} #{names[:i].count(name) + 1}" if names.count(name) > 1 else name
        for i, (unit_id, name) in enumerate(units)
    }


def span(least: int, most: int) -> str:
    return f"{least}" if least == most else f"{least}-{most}"


def _doses(due: list[int]) -> str:
    """For each of its next turns."""
    return "/".join(map(str, due)).removesuffix("/0").removesuffix("/0")


def order_of(battle: Battle) -> list[int]:
    """This round's ids, first to act first."""
    return [id_in_order(battle, place) for place in range(battle.order_length)]


def line_of(battle: Battle, team: int) -> list[Unit]:
    """A team's living units, front first."""
    return [unit_at(battle, team, rank) for rank in range(1, battle.teams[team].living + 1)]
