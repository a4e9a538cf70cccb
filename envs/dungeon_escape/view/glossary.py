"""Dungeon Escape in words: its spaces, and each move and defeat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kit import Glossary
from ..player import Weapon
from ..scenario import Scenario
from ..state import ATTACK, DRINK, Item, Quest, Space, WeaponType, name_of


class EscapeGlossary(Glossary):
    scenario: Scenario

    def reward(self) -> str:
        return f"The return is 1 for escaping and -1 for dying, less {self.scenario.step_cost:g} for each step."

    def move(self, state: Quest, action: int) -> str:
        if action < ATTACK:
            return self.habit(0, action)
        return f"Attack: {Weapon(WeaponType(action - ATTACK), state.best[action - ATTACK])}"

    def habit(self, actor: int, action: int) -> str:
        if action < DRINK:
            return ("Travel", "Explore", "Run")[action]
        if action < ATTACK:
            return f"Drink a {name_of(Item(action - DRINK))}"
        return f"Attack: {name_of(WeaponType(action - ATTACK))}"

    def defeats(self, states: Any, seat: int) -> Mapping[str, NDArray[np.bool_]]:
        enemy = states["enemy"]
        return {
            "Killed by an enemy that he had wounded": (enemy["hp"] > 0) & (enemy["hp"] < enemy["full_hp"]),
            "Killed by an unhurt enemy": (enemy["hp"] > 0) & (enemy["hp"] == enemy["full_hp"]),
            "Killed by a Cathedral or a Graveyard": enemy["hp"] == 0,
        }


def describe_spaces(scenario: Scenario) -> dict[Space, str]:
    spaces = scenario.spaces
    return {
        Space.EXIT: f"Land here with {spaces.exit_xp} XP and a Magic Relic to escape.",
        Space.WELL: f"+{spaces.well_xp} XP, and GOOD turns EVIL, or EVIL GOOD.",
        Space.CATHEDRAL: f"Heals the GOOD by {spaces.shrine_percent}%, and hurts the EVIL.",
        Space.GRAVEYARD: f"Heals the EVIL by {spaces.shrine_percent}%, and hurts the GOOD.",
        Space.PLAIN: "An enemy, an item or a weapon.",
    }
