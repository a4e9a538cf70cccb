"""The content model: what a scenario file loads into."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ..kit import AsKey, Between, Content, Key, MultipleOf, Name, Ordered, content, title_of, unknown
from .features import MAX_BUFF_ROUNDS, MAX_CHANCE, MAX_DAMAGE, MAX_DAMAGE_MOD, MAX_HP, MAX_SPEED
from .state import FAILING_STRESS, MOVE_SLOT, RANKS, SKILL_SLOTS
from .tables import MAX_CLASSES, PERCENT, SPLIT_PARTS

ANY = "any"
"""In a line, this stands for a class drawn afresh for each episode."""

Chance = Annotated[float, Between(-MAX_CHANCE, MAX_CHANCE), MultipleOf(1 / PERCENT)]
Amount = Annotated[int, Between(0, MAX_DAMAGE)]
Span = Annotated[tuple[Amount, Amount], Ordered]
Ranks = Annotated[
    tuple[Annotated[int, Between(1, RANKS)], ...],
    Field(min_length=1),
    AfterValidator(lambda ranks: tuple(sorted(set(ranks)))),
]
Line = Annotated[tuple[Key, ...], Field(min_length=1, max_length=RANKS)]


@content
class Stun(Content):
    """An effect that an attack carries."""

    base: Annotated[float, Between(1, MAX_CHANCE), MultipleOf(1 / PERCENT)] = 100.0


@content
class Buff(Content):
    prot: Annotated[int, Between(-100, 100)]
    rounds: Annotated[int, Between(1, MAX_BUFF_ROUNDS)]


@content
class Skill(Content):
    name: Name = ""
    slot: Annotated[int, Between(0, SKILL_SLOTS - 1)] | None = None
    from_ranks: Ranks
    stress: Annotated[int, Between(-FAILING_STRESS, FAILING_STRESS)] = 0
    advance: Annotated[int, Between(1 - RANKS, RANKS - 1)] = 0


@content
class AttackSkill(Skill):
    kind: Literal["attack"] = "attack"
    target_ranks: Ranks
    accuracy: Chance
    damage_mod: Annotated[int, Between(-100, MAX_DAMAGE_MOD)] = 0
    crit_mod: Chance = 0.0
    sweep: bool = False
    stun: Stun | None = None
    bleed: Amount = 0
    blight: Amount = 0
    shove: Annotated[int, Between(1 - RANKS, RANKS - 1)] = 0


@content
class UtilitySkill(Skill):
    kind: Literal["utility"] = "utility"
    target: Annotated[Literal["self", "ally", "team"], AsKey]
    heal: Span | None = None
    buff: Buff | None = None
    cure: bool = False


@content
class MoveSkill(Content):
    """Every unit has it: go to any other occupied rank of the team."""

    name: ClassVar[str] = "Move"
    slot: ClassVar[int] = MOVE_SLOT


OwnSkill = Annotated[AttackSkill | UtilitySkill, Field(discriminator="kind")]


@content
class UnitClass(Content):
    name: Name = ""
    hp: Annotated[int, Between(1, MAX_HP)]
    dodge: Chance = 0.0
    prot: Annotated[int, Between(-MAX_CHANCE, MAX_CHANCE)] = 0
    speed: Annotated[int, Between(-MAX_SPEED, MAX_SPEED)] = 0
    accuracy_mod: Chance = 0.0
    crit: Chance = 0.0
    damage: Span
    stun_resist: Chance = 0.0
    bleed_resist: Chance = 0.0
    blight_resist: Chance = 0.0
    shove_resist: Chance = 0.0
    skills: Annotated[dict[Key, OwnSkill], Field(max_length=SKILL_SLOTS)]
    move: ClassVar[MoveSkill] = MoveSkill()

    @field_validator("skills")
    @classmethod
    def _name_and_place_skills(cls, skills: dict[str, OwnSkill]) -> dict[str, OwnSkill]:
        taken = [skill.slot for skill in skills.values() if skill.slot is not None]
        for slot in taken:
            if taken.count(slot) > 1:
                rivals = " and ".join(key for key, skill in skills.items() if skill.slot == slot)
                raise ValueError(f"{rivals} are both in slot {slot}; set one of them to false to take it away")
        free = (slot for slot in range(SKILL_SLOTS) if slot not in taken)
        return {
            key: replace(skill, name=skill.name or title_of(key), slot=next(free) if skill.slot is None else skill.slot)
            for key, skill in skills.items()
        }

    @property
    def slots(self) -> Mapping[int, AttackSkill | UtilitySkill]:
        """Its skills by slot, lowest first."""
        return dict(sorted([(skill.slot or 0, skill) for skill in self.skills.values()]))


@content
class Hero(UnitClass):
    kind: Literal["hero"] = "hero"
    death_blow_resist: Chance = 67.0


@content
class Monster(UnitClass):
    kind: Literal["monster"] = "monster"


AnyClass = Annotated[Hero | Monster, Field(discriminator="kind")]


@content
class Scenario(Content):
    heroes: Line
    monsters: Line
    split: Annotated[Literal["all", "train", "test"], AsKey] = "all"
    max_rounds: Annotated[int, Between(1, 10_000)] = 200
    classes: Annotated[dict[Key, AnyClass], Field(max_length=MAX_CLASSES)]
    split_teams: ClassVar[tuple[str, ...]] = ("heroes", "monsters")

    @field_validator("classes")
    @classmethod
    def _name_classes(cls, classes: dict[str, AnyClass]) -> dict[str, AnyClass]:
        """Sorted, so that a class's place in the tables does not depend on the order in which files gave them."""
        return {key: replace(classes[key], name=classes[key].name or title_of(key)) for key in sorted(classes)}

    @model_validator(mode="after")
    def _lines_can_be_filled(self) -> Self:
        if ANY in self.classes:
            raise ValueError(f"classes: {ANY!r} stands for a drawn class, so no class can have that key")
        for team in ("heroes", "monsters"):
            self.pools(team)
        if self.split != "all" and not self.has_splits:
            raise ValueError(f"split: there are too few line-ups to split; put {ANY!r} in a line")
        return self

    @property
    def has_splits(self) -> bool:
        return math.prod(len(pool) for team in self.split_teams for pool in self.pools(team)) >= SPLIT_PARTS

    def pools(self, team: str) -> list[list[str]]:
        """For each rank of `"heroes"` or `"monsters"`, the keys of the classes that may start there."""
        line, kind = (self.heroes, "hero") if team == "heroes" else (self.monsters, "monster")
        own = {key: unit_class for key, unit_class in self.classes.items() if unit_class.kind == kind}
        pools = []
        for rank, key in enumerate(line, 1):
            if key in self.classes and key not in own:
                raise ValueError(f"{team}: {key} is a {self.classes[key].kind}, not a {kind}")
            if key not in (*own, ANY):
                raise ValueError(f"{team}: {unknown('class', key, [*own, ANY])}")
            able = [each for each in own if any(rank in skill.from_ranks for skill in own[each].skills.values())]
            pools.append(able if key == ANY else [key])
            if not pools[-1]:
                raise ValueError(f"{team}: no {kind} has a skill to use from rank {rank}")
        return pools
