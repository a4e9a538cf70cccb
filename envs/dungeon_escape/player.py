"""The player as an object, for programs: `env.unwrapped.player`."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ..kit import QuestGymError, key_of, unknown
from .mechanics import rider
from .state import (
    ATTACK,
    DRINK,
    MODIFIERS,
    MOST_ALIKE,
    RUN,
    Alignment,
    Item,
    Outcome,
    Quest,
    WeaponType,
    in_battle,
    name_of,
)

Choice = TypeVar("Choice", bound=IntEnum)


@dataclass(frozen=True)
class Weapon:
    type: WeaponType
    modifier: int

    def __str__(self) -> str:
        return f"{name_of(self.type)} +{self.modifier}"


def weapons_of(quest: Quest) -> list[Weapon]:
    """The whole collection, by type and then modifier."""
    return [weapon for weapon, count in weapon_counts(quest).items() for _ in range(count)]


def weapon_counts(quest: Quest) -> dict[Weapon, int]:
    places = np.asarray(quest.collection).nonzero()[0].tolist()
    counts = {place: int(quest.collection[place]) for place in places}
    for place in map(int, quest.found[: quest.finds]):
        counts[place] = min(counts.get(place, 0) + 1, MOST_ALIKE)
    return {_weapon_at(place): counts[place] for place in sorted(counts)}


@cache
def _weapon_at(place: int) -> Weapon:
    return Weapon(WeaponType(place // MODIFIERS), place % MODIFIERS)


def items_of(quest: Quest) -> list[Item]:
    return [item for item in Item for _ in range(quest.bag[item])]


class Player:
    """A live view of an environment's player.

    `weapon_attack`, `run` and `use_item` are each one step of that environment, so in a battle the enemy answers. What
    cannot be done now raises `QuestGymError`, and costs nothing.
    """

    def __init__(self, env: Any) -> None:
        self._env = env

    @property
    def _quest(self) -> Quest:
        quest: Quest = self._env.get_state().state
        return quest

    @property
    def hp(self) -> int:
        return int(self._quest.hp)

    @property
    def xp(self) -> int:
        return int(self._quest.xp)

    @property
    def position(self) -> int:
        return int(self._quest.position)

    @property
    def alignment(self) -> Alignment:
        return Alignment(self._quest.alignment)

    @property
    def weapons(self) -> list[Weapon]:
        return weapons_of(self._quest)

    @property
    def equipped_weapon(self) -> Weapon:
        quest = self._quest
        return Weapon(WeaponType(quest.equipped), int(quest.equipped_modifier))

    @property
    def bag(self) -> list[Item]:
        return items_of(self._quest)

    def weapon_attack(self, weapon_type: WeaponType | str) -> int:
        """Attack with, and equip, the best weapon of a type. Returns the damage, which is 0 if the enemy is immune."""
        chosen = _choice(WeaponType, weapon_type, "weapon type")
        self._require_battle("attack")
        self._step(ATTACK + chosen, f"he has no {name_of(chosen)}")
        return int(self._quest.last_damage)

    def run(self) -> bool:
        """Try to run from the battle. Returns whether he got away."""
        self._require_battle("run from")
        self._step(RUN, "he cannot run")
        return not in_battle(self._quest)

    def use_item(self, item: Item | str) -> None:
        chosen = _choice(Item, item, "item")
        if chosen == Item.MAGIC_RELIC:
            raise QuestGymError("a Magic Relic is not used: it is carried to the Exit")
        self._step(DRINK + chosen, f"he has no {name_of(chosen)}")

    def change_alignment(self) -> Alignment:
        """Flip between GOOD and EVIL, as a Well does, without taking a step. Returns the new alignment."""
        self._require_playing()
        state = self._env.get_state()
        rider.change_alignment(state.state)
        self._env.set_state(state)
        return self.alignment

    def _require_playing(self) -> None:
        if self._quest.outcome != Outcome.UNDECIDED:
            raise QuestGymError("the game is over: call reset()")

    def _require_battle(self, deed: str) -> None:
        if not in_battle(self._quest):
            raise QuestGymError(f"there is no enemy to {deed}")

    def _step(self, action: int, refusal: str) -> None:
        self._require_playing()
        if not self._env.action_masks()[action]:
            raise QuestGymError(refusal)
        self._env.step(action)

    def __repr__(self) -> str:
        return f"<Player on space {self.position}: {self.hp} HP, {self.xp} XP, {self.alignment.name}>"


def _choice(kind: type[Choice], given: object, what: str) -> Choice:
    members = {member.name.lower(): member for member in kind}
    if isinstance(given, kind):
        return given
    if key_of(str(given)) not in members:
        raise QuestGymError(unknown(what, str(given), members))
    return members[key_of(str(given))]
