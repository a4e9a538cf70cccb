"""The save file: a header, a compressed description of the game by named values, and a checksum of both."""

import hashlib
import json
import os
import struct
import zlib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, TypeAdapter, model_validator

from ...kit import Between, Content, QuestGymError, as_table, blank, check_format, content, read_bytes, write_bytes
from ..features import MAX_DIE, MAX_HP_PER_XP, MAX_XP
from ..player import weapons_of
from ..scenario import Modifier, Scenario
from ..state import (
    MODIFIERS,
    MOST_ALIKE,
    NOTHING,
    WEAPON_TYPES,
    Alignment,
    Item,
    Proof,
    Quest,
    WeaponType,
    in_battle,
)

FORMAT = 1
MAGIC = b"QGESCAPE"
HEADER = struct.Struct(">8sHI")  # The magic, the format, and the length of the compressed description.
MAX_BYTES = 1_000_000
_CHECKSUM_BYTES = 32
_MOST_ITEMS = 100_000

Word = Annotated[int, Between(0, 2**32 - 1)]
Count = Annotated[int, Between(0, _MOST_ITEMS)]
Roll = Annotated[int, Between(0, MAX_DIE)]
EnemyHp = Annotated[int, Between(1, MAX_XP * MAX_HP_PER_XP)]
TypeKey = Literal["knife", "crossbow", "flail", "whip", "mace", "staff", "broad_sword"]
ItemKey = Literal["small_potion", "large_potion", "magic_relic"]


@content
class SavedEnemy(Content):
    hp: EnemyHp
    full_hp: EnemyHp
    immunity: TypeKey
    tried: list[TypeKey]


@content
class SavedGame(Content):
    scenario: Scenario
    dice: tuple[Word, Word, Word, Word]
    hp: int
    xp: int
    position: int
    alignment: Literal["good", "evil"]
    explored: bool
    weapons: Annotated[list[tuple[TypeKey, Modifier, Annotated[int, Between(1, MOST_ALIKE)]]], Field(min_length=1)]
    equipped: tuple[TypeKey, Modifier]
    bag: dict[ItemKey, Count]
    bag_slots: Count
    enemy: SavedEnemy | None = None
    rolls: tuple[Roll, Roll, Roll]
    last_damage: Annotated[int, Between(0, MAX_DIE + MODIFIERS)]
    steps: Annotated[int, Between(0, 10**9)]

    @model_validator(mode="after")
    def _could_have_been_played(self) -> Self:
        held, player, enemy = [weapon[:2] for weapon in self.weapons], self.scenario.player, self.enemy
        found = list(WeaponType)[1:][: self.scenario.weapons.types]
        if not (
            1 <= self.hp <= player.hp
            and 0 <= self.xp <= player.max_xp
            and 0 <= self.position < len(self.scenario.board)
            and sum(self.bag.values()) <= self.bag_slots
            and sum(weapon[2] for weapon in self.weapons) <= _MOST_ITEMS
            and len(set(held)) == len(held)
            and {self.equipped, ("knife", player.knife_modifier)} <= set(held)
            and (enemy is None or (enemy.hp <= enemy.full_hp and WeaponType[enemy.immunity.upper()] in found))
        ):
            raise ValueError("no game reaches this state")
        return self


def save(path: Path, scenario: Scenario, quest: Quest) -> None:
    write_bytes(path, pack(json.dumps(as_table(_describe(scenario, quest))).encode()))


def pack(description: bytes, version: int = FORMAT) -> bytes:
    body = zlib.compress(description)
    checked = HEADER.pack(MAGIC, version, len(body)) + body
    return checked + hashlib.sha256(checked).digest()


def find(path: Path) -> Path | None:
    """`path`, or the same name with `.txt` if only that exists."""
    return next(filter(os.path.lexists, (path, Path(f"{path}.txt"))), None)


def load(named: Path) -> tuple[Scenario, Quest]:
    if (path := find(named)) is None:
        raise QuestGymError(f"there is no saved game at {named}")
    try:
        saved: SavedGame = TypeAdapter(SavedGame).validate_python(json.loads(_unpack(path)))
    except QuestGymError:
        raise
    except (ValueError, RecursionError, zlib.error) as error:
        raise QuestGymError(f"{path} does not describe a game that can be played") from error
    return saved.scenario, _rebuild(saved)


def _unpack(path: Path) -> bytes:
    data = read_bytes(path, MAX_BYTES)
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise QuestGymError(f"{path} is not a saved game of Dungeon Escape")
    if len(data) < HEADER.size + _CHECKSUM_BYTES:
        raise QuestGymError(f"{path} is cut off")
    _, version, length = HEADER.unpack_from(data)
    if hashlib.sha256(data[:-_CHECKSUM_BYTES]).digest() != data[-_CHECKSUM_BYTES:]:
        cut_off = len(data) < HEADER.size + length + _CHECKSUM_BYTES
        raise QuestGymError(f"{path} is cut off" if cut_off else f"{path} has been altered or damaged")
    check_format(str(path), version, FORMAT)
    return zlib.decompressobj().decompress(data[HEADER.size : -_CHECKSUM_BYTES], MAX_BYTES)


def _key(member: Any) -> Any:
    return member.name.lower()


def _describe(scenario: Scenario, quest: Quest) -> SavedGame:
    enemy, dice = None, quest.dice
    if in_battle(quest):
        tried = [_key(each) for each in WeaponType if quest.enemy.proofs[each] != Proof.UNTRIED]
        immunity = _key(WeaponType(quest.enemy.immunity))
        enemy = SavedEnemy(hp=quest.enemy.hp, full_hp=quest.enemy.full_hp, immunity=immunity, tried=tried)
    return SavedGame(
        scenario=scenario,
        dice=(dice.a, dice.b, dice.c, dice.counter),
        hp=quest.hp,
        xp=quest.xp,
        position=quest.position,
        alignment=_key(Alignment(quest.alignment)),
        explored=bool(quest.explored),
        weapons=[(_key(weapon.type), weapon.modifier, count) for weapon, count in Counter(weapons_of(quest)).items()],
        equipped=(_key(WeaponType(quest.equipped)), quest.equipped_modifier),
        bag={_key(item): quest.bag[item] for item in Item},
        bag_slots=quest.bag_slots,
        enemy=enemy,
        rolls=(quest.travel_roll, quest.attack_roll, quest.strike_roll),
        last_damage=quest.last_damage,
        steps=quest.steps,
    )


def _rebuild(saved: SavedGame) -> Quest:
    quest: Quest = blank(Quest)
    quest.dice.a, quest.dice.b, quest.dice.c, quest.dice.counter = saved.dice
    quest.hp, quest.xp, quest.position, quest.steps = saved.hp, saved.xp, saved.position, saved.steps
    quest.alignment, quest.explored = Alignment[saved.alignment.upper()], saved.explored
    quest.best = [NOTHING] * WEAPON_TYPES
    for key, modifier, count in saved.weapons:
        weapon_type = WeaponType[key.upper()]
        quest.collection[weapon_type * MODIFIERS + modifier] = np.int16(count)
        quest.best[weapon_type] = max(quest.best[weapon_type], modifier)
    quest.equipped, quest.equipped_modifier = WeaponType[saved.equipped[0].upper()], saved.equipped[1]
    quest.bag, quest.bag_slots = [saved.bag.get(_key(item), 0) for item in Item], saved.bag_slots
    quest.travel_roll, quest.attack_roll, quest.strike_roll = saved.rolls
    quest.last_damage = saved.last_damage
    if enemy := saved.enemy:
        quest.enemy.hp, quest.enemy.full_hp = enemy.hp, enemy.full_hp
        quest.enemy.immunity = WeaponType[enemy.immunity.upper()]
        for key in enemy.tried:
            quest.enemy.proofs[WeaponType[key.upper()]] = Proof.IMMUNE if key == enemy.immunity else Proof.WORKS
    return quest
