"""An expedition in words: what its curios, doors and prizes are, and each move and defeat."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...darkest_combat.state import HEROES, PASS, unit_at
from ...darkest_combat.view.glossary import CombatGlossary
from ...darkest_combat.view.roster import Roster
from ...kit import Game, Glossary
from ..scenario import Effect, Prize, Scenario
from ..state import CAMP, CURIO_KINDS, FIRST_BEARER, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH, UNTRIED, Expedition, Stage

_THIRDS = ("first", "middle", "last")
_HABITS = {LEAVE: "Leave a curio", TOUCH: "Touch a curio", PRESS_ON: "Press on", CAMP: "Camp"}


class ExpeditionGlossary(Glossary):
    scenario: Scenario

    def __init__(self, game: Game, scenario: Scenario) -> None:
        super().__init__(game, scenario)
        self._combat = CombatGlossary(game, scenario)

    def reward(self) -> str:
        return "The return is the share of the rooms that are cleared."

    def move(self, state: Expedition, action: int) -> str:
        if action <= PASS:
            return self._combat.move(state.battle, action)
        if action in (LEAVE, TOUCH):
            return f"{'Touch' if action == TOUCH else 'Leave'} the {self.scenario.curios.kinds[state.curio]}"
        if action < FIRST_DOOR:
            return _HABITS[action]
        if action < FIRST_BEARER:
            return f"Door {action - FIRST_DOOR + 1}, for {behind(self.scenario, state, action - FIRST_DOOR).prize.name}"
        hero = unit_at(state.battle, HEROES, action - FIRST_BEARER + 1)
        return f"{prize_at_stake(self.scenario, state).name} to {Roster(self.scenario, state.battle).name(hero.id)}"

    def prospect(self, state: Expedition, action: int) -> str:
        if action <= PASS:
            return self._combat.prospect(state.battle, action)
        if FIRST_DOOR <= action < FIRST_BEARER:
            return describe_room(self.scenario, state, action - FIRST_DOOR)
        if action in (TOUCH, CAMP):
            return describe(self.scenario.camp) if action == CAMP else describe_curio(self.scenario, state, state.curio)
        return ""

    def actors(self, states: Any) -> NDArray[np.integer]:
        """The acting hero's class, or between battles one more than the last class."""
        return np.where(
            states["stage"] == Stage.BATTLE, self._combat.actors(states["battle"]), len(self.scenario.classes)
        )

    def habit(self, actor: int, action: int) -> str | None:
        if actor < len(self.scenario.classes):
            return self._combat.habit(actor, action) if action <= PASS else None
        if FIRST_DOOR <= action < FIRST_BEARER:
            return f"The {list(self.scenario.doors.each)[action - FIRST_DOOR]} door"
        return "Give a trinket" if action >= FIRST_BEARER else _HABITS.get(action)

    def defeats(self, states: Any, seat: int) -> Mapping[str, NDArray[np.bool_]]:
        third = len(_THIRDS) * states["cleared"] // len(self.scenario.rooms)
        return {f"Wiped out in the {name} third of the dungeon": third == i for i, name in enumerate(_THIRDS)}


class Room(NamedTuple):
    monsters: list[str]
    """The keys of their classes, front first."""
    strength: int
    prize: Prize


def behind(scenario: Scenario, it: Expedition, door: int) -> Room:
    keys, depth = list(scenario.classes), min(it.cleared, len(scenario.rooms) - 1)
    return Room(
        [keys[kind] for kind in it.doors[door].kinds[: len(scenario.monsters)]],
        scenario.rooms[depth] * list(scenario.doors.each.values())[door].strength // 100,
        list(scenario.prizes.values())[it.doors[door].prize],
    )


def describe_room(scenario: Scenario, it: Expedition, door: int) -> str:
    room = behind(scenario, it, door)
    monsters = ", ".join(scenario.classes[key].name for key in room.monsters)
    return f"{monsters}, at {room.strength}%, guarding {titled(room.prize)}"


def prize_at_stake(scenario: Scenario, it: Expedition) -> Prize:
    return behind(scenario, it, it.opened).prize


def known_effect(scenario: Scenario, it: Expedition, kind: int) -> Effect | None:
    """As far as the observation tells it."""
    is_told = not scenario.forgetful or (it.just_touched and kind == it.curio)
    return scenario.curios.effects[it.effects[kind] - 1] if is_told and it.effects[kind] != UNTRIED else None


def is_good(it: Expedition, kind: int) -> bool:
    """Of a kind of curio that has been touched."""
    return it.effects[kind] <= CURIO_KINDS // 2


def describe(thing: Effect | Prize) -> str:
    units = {"heal": "% HP", **{key: f" {key}" for key in ("stress", "firewood", "damage", "prot", "speed")}}
    parts = [f"{amount:+}{unit}" for key, unit in units.items() if (amount := getattr(thing, key, 0))]
    return ", ".join(parts) or "nothing"


def titled(thing: Effect | Prize) -> str:
    return f"{thing.name} ({describe(thing)})" if thing.name else describe(thing)


def describe_curio(scenario: Scenario, it: Expedition, kind: int) -> str:
    effect = known_effect(scenario, it, kind)
    return titled(effect) if effect else "unknown" if scenario.forgetful else "untried"
