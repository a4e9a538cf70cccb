"""Who is who in a battle, for the narration, the view and the menus."""

from dataclasses import replace
from functools import lru_cache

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
        it, unit = self.class_of(unit_id), self._battle.units[unit_id]
        if not has_bonus(unit):
            return it
        hp, damage, prot, speed = map(int, (unit.bonus.hp, unit.bonus.damage, unit.bonus.prot, unit.bonus.speed))
        span = it.damage[0] + damage, it.damage[1] + damage
        return replace(it, hp=it.hp + hp, damage=span, prot=it.prot + prot, speed=it.speed + speed)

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
        bleed = f", bleed {_doses(unit.bleed)}" if any(unit.bleed) else ""
        blight = f", blight {_doses(unit.blight)}" if any(unit.blight) else ""
        stress = f", stress {unit.stress}" if unit.stress else ""
        return self.health(unit) + stun + buff + bleed + blight + stress + (", afflicted" if unit.afflicted else "")


@lru_cache(256)
def _titles(*units: tuple[int, str]) -> dict[int, str]:
    names = [name for _, name in units]
    return {
        unit_id: f"{name} #{names[:i].count(name) + 1}" if names.count(name) > 1 else name
        for i, (unit_id, name) in enumerate(units)
    }


def _doses(due: list[int]) -> str:
    """For each of its next turns."""
    return "/".join(map(str, due)).removesuffix("/0").removesuffix("/0")


def order_of(battle: Battle) -> list[int]:
    """This round's ids, first to act first."""
    return [id_in_order(battle, place) for place in range(battle.order_length)]


def line_of(battle: Battle, team: int) -> list[Unit]:
    """A team's living units, front first."""
    return [unit_at(battle, team, rank) for rank in range(1, battle.teams[team].living + 1)]
