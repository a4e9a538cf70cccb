"""The content model: combat's, and the dungeon around it."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ..darkest_combat import scenario as combat
from ..darkest_combat.state import FAILING_STRESS
from ..kit import Between, Content, Key, Name, content, title_of, unknown
from .features import MAX_FIREWOOD, MAX_GIFT, MAX_ROOMS, MAX_STRENGTH
from .state import CURIO_KINDS
from .tables import MAX_PRIZES

Strength = Annotated[int, Between(1, MAX_STRENGTH)]
"""Monsters' HP and damage, as a percentage of their classes'."""
Firewood = Annotated[int, Between(0, MAX_FIREWOOD)]
Gain = Annotated[int, Between(0, MAX_GIFT)]
Change = Annotated[int, Between(-MAX_GIFT, MAX_GIFT)]


@content
class Effect(Content):
    name: Name = ""
    heal: Annotated[int, Between(-100, 100)] = 0
    stress: Annotated[int, Between(-FAILING_STRESS, FAILING_STRESS)] = 0
    damage: Change = 0
    prot: Change = 0
    speed: Change = 0


@content
class Curios(Content):
    kinds: Annotated[tuple[Name, ...], Field(min_length=CURIO_KINDS, max_length=CURIO_KINDS)]
    strong_good: Effect
    mild_good: Effect
    mild_bad: Effect
    strong_bad: Effect

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.strong_good, self.mild_good, self.mild_bad, self.strong_bad


@content
class Prize(Content):
    """It is a trinket if it adds to any of a hero's figures."""

    name: Name = ""
    firewood: Firewood = 0
    damage: Gain = 0
    prot: Gain = 0
    speed: Gain = 0


@content
class Door(Content):
    strength: Strength
    prizes: Annotated[tuple[Key, ...], Field(min_length=1, max_length=MAX_PRIZES)]


@content
class Doors(Content):
    easy: Door
    middle: Door
    hard: Door

    @property
    def each(self) -> dict[str, Door]:
        return {"easy": self.easy, "middle": self.middle, "hard": self.hard}


@content
class Dread(Content):
    from_round: Annotated[int, Between(1, 10_000)]
    stress: Annotated[int, Between(0, FAILING_STRESS)]


@content
class Scenario(combat.Scenario):
    rooms: Annotated[tuple[Strength, ...], Field(min_length=1, max_length=MAX_ROOMS)]
    firewood: Firewood
    forgetful: bool = False
    dread: Dread
    camp: Effect
    curios: Curios
    doors: Doors
    prizes: Annotated[dict[Key, Prize], Field(max_length=MAX_PRIZES)]
    split_teams: ClassVar[tuple[str, ...]] = ("heroes",)

    @field_validator("prizes")
    @classmethod
    def _name_prizes(cls, prizes: dict[str, Prize]) -> dict[str, Prize]:
        """Sorted, as the classes are."""
        return {key: replace(prizes[key], name=prizes[key].name or title_of(key)) for key in sorted(prizes)}

    @model_validator(mode="after")
    def _prizes_are_known(self) -> Self:
        for name, door in self.doors.each.items():
            for key in door.prizes:
                if key not in self.prizes:
                    raise ValueError(f"doors.{name}.prizes: {unknown('prize', key, list(self.prizes))}")
        return self
