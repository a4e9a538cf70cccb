"""A scenario as the rules read it: fixed-size tables of integers."""

from typing import Annotated

from ..darkest_combat import tables as combat
from ..kit import Length, Record
from .features import MAX_ROOMS, SeenDoors, SeenPrize
from .state import CURIO_KINDS, DOORS

MAX_PRIZES = 32


class Gift(Record):
    """What a hero gains for good, or loses."""

    damage: int
    prot: int
    speed: int


class Effect(Record):
    """What a curio or a camp does to every hero."""

    heal: int  # A percentage of full HP. Below zero it wounds.
    stress: int
    gift: Gift


class Prize(Record):
    firewood: int
    trinket: Gift
    seen: SeenPrize


class DoorKind(Record):
    strength: int
    prize_count: int
    prizes: Annotated[list[int], Length(MAX_PRIZES)]


class Tables(Record):
    combat: combat.Tables
    room_count: int
    firewood: int
    forgetful: bool
    camp: Effect
    effects: Annotated[list[Effect], Length(CURIO_KINDS)]  # Best first.
    doors: Annotated[list[DoorKind], Length(DOORS)]
    prize_count: int
    prizes: Annotated[list[Prize], Length(MAX_PRIZES)]
    rooms: Annotated[list[int], Length(MAX_ROOMS)]  # Each one's strength.
    no_prize: SeenPrize
    no_doors: SeenDoors
