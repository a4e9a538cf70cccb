"""The content model: what a scenario file loads into."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from ..kit import AsKey, Between, Content, Ordered, brief, content
from .features import MAX_BAG, MAX_DIE, MAX_HP, MAX_HP_PER_XP, MAX_SPACES, MAX_STEPS, MAX_XP
from .state import FOUND_TYPES, MODIFIERS, Space

LETTERS = {
    "*": Space.PLAIN,
    "S": Space.START,
    "C": Space.CATHEDRAL,
    "G": Space.GRAVEYARD,
    "W": Space.WELL,
    "E": Space.EXIT,
}
MIN_SPACES = 4


def _ring(text: str) -> str:
    letters = "".join(text.upper().split())
    if "\n" in text.strip():
        raise ValueError("should be one line of letters, clockwise; several lines could be read in more than one order")
    for letter in letters:
        if letter not in LETTERS:
            raise ValueError(f"{brief(letter)} is no kind of space; use {' '.join(LETTERS)}")
    if not MIN_SPACES <= len(letters) <= MAX_SPACES:
        raise ValueError(f"should have {MIN_SPACES} to {MAX_SPACES} spaces, not {len(letters)}")
    if letters.count("S") != 1:
        raise ValueError(f"should have one Start (S), not {letters.count('S')}")
    if "E" not in letters:
        raise ValueError("has no Exit (E)")
    return letters


Die = Annotated[int, Between(1, MAX_DIE)]
Xp = Annotated[int, Between(0, MAX_XP)]
Weight = Annotated[int, Between(0, 1000)]
Modifier = Annotated[int, Between(0, MODIFIERS - 1)]


@content
class Rider(Content):
    hp: Annotated[int, Between(1, MAX_HP)]
    xp: Xp
    max_xp: Xp
    alignment: Annotated[Literal["good", "evil"], AsKey]
    knife_modifier: Modifier
    travel_die: Die
    attack_die: Die
    run_chance: Annotated[int, Between(0, 100)]


@content
class Spaces(Content):
    shrine_percent: Annotated[int, Between(0, 100)]
    well_xp: Xp
    exit_xp: Xp


@content
class Events(Content):
    """How often a plain space brings each, as weights."""

    enemy: Weight
    item: Weight
    weapon: Weight


@content
class Weapons(Content):
    modifier: Annotated[tuple[Modifier, Modifier], Ordered]
    types: Annotated[int, Between(1, FOUND_TYPES)] | None = None
    """How many can be found, counting from the Crossbow. An enemy is immune to one of those."""


@content
class Potion(Content):
    weight: Weight
    hp: Annotated[int, Between(0, MAX_HP)]


@content
class Relic(Content):
    weight: Weight


@content
class Items(Content):
    bag_slots: Annotated[int, Between(0, MAX_BAG)]
    bag_growth: Annotated[int, Between(1, MAX_BAG)]
    small_potion: Potion
    large_potion: Potion
    magic_relic: Relic
    most_of_each: Annotated[int, Between(1, MAX_BAG)] | None = None
    """A find past this many of its kind is left behind."""


@content
class Enemies(Content):
    hp_per_xp: Annotated[int, Between(1, MAX_HP_PER_XP)]
    strike_die: Die
    kill_xp_percent: Annotated[int, Between(0, 1000)]


@content
class Scenario(Content):
    board: Annotated[str, AfterValidator(_ring)]
    max_steps: Annotated[int, Between(1, MAX_STEPS)]
    step_cost: Annotated[float, Between(0, 1)]
    player: Rider
    spaces: Spaces
    events: Events
    weapons: Weapons
    items: Items
    enemies: Enemies

    @model_validator(mode="after")
    def _can_be_escaped(self) -> Self:
        if not (self.events.item and self.items.magic_relic.weight):
            raise ValueError("no relic can ever be found: events.item and items.magic_relic.weight must be above 0")
        for key, xp in (("player.xp", self.player.xp), ("spaces.exit_xp", self.spaces.exit_xp)):
            if xp > self.player.max_xp:
                raise ValueError(f"{key} ({xp}) is above player.max_xp ({self.player.max_xp})")
        wells = "W" in self.board and self.spaces.well_xp
        kills = self.player.xp and self.events.enemy and self.enemies.kill_xp_percent
        if self.player.xp < self.spaces.exit_xp and not (wells or kills):
            raise ValueError("spaces.exit_xp can never be reached: XP comes from a Well, or from kills once above 0")
        return self
