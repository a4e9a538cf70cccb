"""A scenario as the rules read it: fixed-size tables of integers."""

from typing import Annotated

import numpy as np

from ..kit import Length, Record
from .features import Observation
from .state import CORNERS, KINDS, TOWERS, UNIT_KINDS, Body

# The obstacles of a side's own frame: three stretches of river, its own towers, then the enemy's.
RIVERS = 3
OWN_TOWERS, ENEMY_TOWERS, OBSTACLES = RIVERS, RIVERS + TOWERS, RIVERS + 2 * TOWERS
LAYOUTS = 16  # The ways that the four princess towers can stand or have fallen.
UNREACHABLE = 10**8


class Stats(Record):
    half: int
    hp: int
    cost: int  # In ticks' worth of elixir.
    speed: int  # For each tick.
    mass: int
    damage: int
    reach: int
    blow_ticks: int
    sight: int
    attacks_units: bool


class Obstacle(Record):
    x: int
    y: int
    half_width: int
    half_height: int


class Distances(Record):
    """The length of the shortest walk from each corner."""

    of: Annotated[list[np.int32], Length(CORNERS)]


class Routes(Record):
    to_tower: Annotated[list[Distances], Length(TOWERS)]
    to_corner: Annotated[list[Distances], Length(CORNERS)]


class Chart(Record):
    """For one size of unit: the corners that a shortest walk can turn at, and its routes in each layout."""

    xs: Annotated[list[int], Length(CORNERS)]
    ys: Annotated[list[int], Length(CORNERS)]
    layouts: Annotated[list[Routes], Length(LAYOUTS)]


class Tables(Record):
    kinds: Annotated[list[Stats], Length(len(KINDS))]
    obstacles: Annotated[list[Obstacle], Length(OBSTACLES)]
    is_v0: bool
    match_ticks: int
    first_elixir: int
    max_elixir: int
    ticks_per_elixir: int
    no_body: Body
    empty_arena: Observation
    charts: Annotated[list[Chart], Length(UNIT_KINDS)]
