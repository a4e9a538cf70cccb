"""The content model: what a scenario file loads into."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from ..core.content import AsKey, Between, Content, Key, MultipleOf, Name, Ordered, content, title_of
from ..core.errors import unknown
from .features import MAX_BUFF_ROUNDS, MAX_CHANCE, MAX_DAMAGE, MAX_DAMAGE_MOD, MAX_HP, MAX_SPEED
from .state import MOVE_SLOT, RANKS, SKILL_SLOTS
from .tables import MAX_CLASSES, PERCENT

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
    advance: Annotated[int, Between(1 - RANKS, RANKS - 1)] = 0


@content
class AttackSkill(Skill):
    kind: Literal["attack"] = "attack"
    target_ranks: Ranks
    accuracy: Chance
    damage_mod: Annotated[int, Between(-100, MAX_DAMAGE_MOD)] = 0
    crit_mod: Chance = 0.0
    stun: Stun | None = None


@content
class UtilitySkill(Skill):
    kind: Literal["utility"] = "utility"
    target: Annotated[Literal["self", "ally", "team"], AsKey]
    heal: Span | None = None
    buff: Buff | None = None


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
        return {slot: skill for slot in range(SKILL_SLOTS) for skill in self.skills.values() if skill.slot == slot}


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
    max_rounds: Annotated[int, Between(1, 10_000)] = 200
    classes: Annotated[dict[Key, AnyClass], Field(max_length=MAX_CLASSES)]

    @field_validator("classes")
    @classmethod
    def _name_classes(cls, classes: dict[str, AnyClass]) -> dict[str, AnyClass]:
        """Sorted, so that a class's place in the tables does not depend on the order in which files gave them."""
        return {key: replace(classes[key], name=classes[key].name or title_of(key)) for key in sorted(classes)}

    @model_validator(mode="after")
    def _lines_name_their_own_kind(self) -> Self:
        for team, line, kind in (("heroes", self.heroes, "hero"), ("monsters", self.monsters, "monster")):
            valid = [key for key, unit_class in self.classes.items() if unit_class.kind == kind]
            for key in line:
                if key in self.classes and key not in valid:
                    raise ValueError(f"{team}: {key} is a {self.classes[key].kind}, not a {kind}")
                if key not in valid:
                    raise ValueError(f"{team}: {unknown('class', key, valid)}")
        return self
