"""The content model: what a scenario file loads into. Lengths are in tiles, and times in seconds."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from ..kit import AsKey, Between, Content, MultipleOf, content
from .features import MAX_ELIXIR
from .state import TICKS_PER_SECOND

Hp = Annotated[int, Between(1, 100_000)]
Damage = Annotated[int, Between(0, 100_000)]
Distance = Annotated[float, Between(0, 40), MultipleOf(0.01)]
Seconds = Annotated[float, Between(1 / TICKS_PER_SECOND, 60), MultipleOf(1 / TICKS_PER_SECOND)]


@content
class Unit(Content):
    elixir: Annotated[int, Between(0, MAX_ELIXIR)]
    hp: Hp
    speed: Annotated[float, Between(0.2, 8), MultipleOf(0.02)]
    size: Annotated[float, Between(0.3, 1.9), MultipleOf(0.01)]
    mass: Annotated[int, Between(1, 1000)]
    damage: Damage
    range: Distance
    seconds_per_blow: Seconds
    sight: Distance
    attacks: Annotated[Literal["anything", "towers"], AsKey]


@content
class Tower(Content):
    hp: Hp
    size: Annotated[float, Between(1, 4), MultipleOf(0.01)]
    damage: Damage
    range: Distance
    seconds_per_blow: Seconds


@content
class Units(Content):
    swordsman: Unit
    archer: Unit
    giant: Unit


@content
class Towers(Content):
    princess: Tower
    king: Tower


@content
class Elixir(Content):
    start: Annotated[int, Between(0, MAX_ELIXIR)]
    max: Annotated[int, Between(1, MAX_ELIXIR)]
    seconds_each: Seconds

    @model_validator(mode="after")
    def _starts_within_its_limit(self) -> Self:
        if self.start > self.max:
            raise ValueError(f"start ({self.start}) is above max ({self.max})")
        return self


@content
class Scenario(Content):
    seconds: Annotated[int, Between(1, 3600)]
    elixir: Elixir
    units: Units
    towers: Towers
