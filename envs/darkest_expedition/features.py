"""What the player sees: a battle's features under their own names, and then the dungeon's."""

from typing import Annotated

from ..darkest_combat import features as combat
from ..darkest_combat.features import DAMAGE_SCALE, HP_SCALE, MAX_DAMAGE, MAX_HP, MAX_SPEED, PERCENT_SCALE, SPEED_SCALE
from ..darkest_combat.state import RANKS
from ..kit import Feature, Length, Prefix, Record
from .state import CURIO_KINDS, DOORS

# The limits on a scenario, which are also the bounds of the observation.
MAX_ROOMS = 100
MAX_FIREWOOD = 99
MAX_GIFT = 100
MAX_STRENGTH = 1000

FIREWOOD_SCALE = 4
GIFT_SCALE = 4
GIFT_PROT_SCALE = 25
DREAD_SCALE = 6

_PROVED = "1 or 0.5 if it has proved good, strongly or mildly; -0.5 or -1 if bad; 0 if that is not known"


class SeenPrize(Record):
    firewood: Annotated[float, Feature("Firewood", 0, MAX_FIREWOOD)]
    damage: Annotated[float, Feature("Damage that its trinket adds", 0, MAX_GIFT, GIFT_SCALE)]
    prot: Annotated[float, Feature("Prot that its trinket adds", 0, MAX_GIFT, GIFT_PROT_SCALE)]
    speed: Annotated[float, Feature("Speed that its trinket adds", 0, MAX_GIFT, GIFT_SCALE)]


class SeenMonster(Record):
    hp: Annotated[float, Feature("HP; 0 if no monster will stand in this rank", 0, MAX_HP, HP_SCALE)]
    damage: Annotated[float, Feature("Its mean damage roll", 0, MAX_DAMAGE, DAMAGE_SCALE)]
    prot: Annotated[float, Feature("Prot", 0, 100, PERCENT_SCALE)]
    speed: Annotated[float, Feature("Speed", -MAX_SPEED, MAX_SPEED, SPEED_SCALE)]


class SeenDoor(Record):
    """All zeros, but while the party stands before it."""

    monsters: Annotated[list[SeenMonster], Length(RANKS, "monster")]
    prize: Annotated[SeenPrize, Prefix("prize")]


class SeenDoors(Record):
    each: Annotated[list[SeenDoor], Length(DOORS, "door")]


class Observation(Record):
    battle: combat.Observation
    at_curio: Annotated[float, Feature("1 if the choice is to touch a curio or leave it")]
    at_camp: Annotated[float, Feature("1 if the choice is to camp or press on")]
    at_doors: Annotated[float, Feature("1 if the choice is of a door")]
    at_trinket: Annotated[float, Feature("1 if the choice is who wears a trinket")]
    depth: Annotated[float, Feature("Rooms cleared, as a share of all")]
    firewood: Annotated[float, Feature("Firewood", 0, MAX_FIREWOOD, FIREWOOD_SCALE)]
    calm: Annotated[float, Feature("In a battle, the rounds that will end before dread begins", 0, 6, DREAD_SCALE)]
    prize: Annotated[SeenPrize, Prefix("prize")]  # Of the battle in hand, or to be worn.
    curio: Annotated[list[float], Length(CURIO_KINDS, "curio_is_kind"), Feature("1 for the kind of curio at hand")]
    curio_proved: Annotated[float, Feature(f"The curio at hand: {_PROVED}", -1, 1)]
    proved: Annotated[list[float], Length(CURIO_KINDS, "proved_kind"), Feature(f"That kind: {_PROVED}", -1, 1)]
    doors: SeenDoors
