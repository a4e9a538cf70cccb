"""Who is who in a battle, for the narration, the view and the menus."""

from ..mechanics.turn_order import id_in_order
from ..scenario import Hero, Monster, Scenario
from ..state import MOVE_SLOT, RANKS, Battle, Unit, at_deaths_door, unit_at


class Roster:
    def __init__(self, scenario: Scenario, battle: Battle) -> None:
        self.scenario = scenario
        ids = [*range(len(scenario.heroes)), *range(RANKS, RANKS + len(scenario.monsters))]
        self.keys = {unit_id: list(scenario.classes)[battle.units[unit_id].kind] for unit_id in ids}

    def class_of(self, unit_id: int) -> Hero | Monster:
        return self.scenario.classes[self.keys[unit_id]]

    def number(self, unit_id: int) -> str:
        """Its place among its namesakes as they first stood, or nothing if it has none."""
        namesakes = [other for other in self.keys if self.class_of(other).name == self.class_of(unit_id).name]
        return f"#{namesakes.index(unit_id) + 1}" if len(namesakes) > 1 else ""

    def name(self, unit_id: int) -> str:
        return f"{self.class_of(unit_id).name} {self.number(unit_id)}".rstrip()

    def skill_name(self, unit_id: int, slot: int) -> str:
        unit_class = self.class_of(unit_id)
        return unit_class.move.name if slot == MOVE_SLOT else unit_class.slots[slot].name

    def health(self, unit: Unit) -> str:
        return "at Death's Door" if at_deaths_door(unit) else f"{unit.hp}/{self.class_of(unit.id).hp} HP"


def order_of(battle: Battle) -> list[int]:
    """This round's ids, first to act first."""
    return [id_in_order(battle, place) for place in range(battle.order_length)]


def line_of(battle: Battle, team: int) -> list[Unit]:
    """A team's living units, front first."""
    return [unit_at(battle, team, rank) for rank in range(1, battle.teams[team].living + 1)]
