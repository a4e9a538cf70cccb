"""How far bodies moved in the last tick. What was true with room to spare is still true, and needs no second look."""

from ...core.compile.decorators import index
from ...kit import rule
from ..state import NORTH, SOUTH, TOWERS, Arena, Body, Side

Stir = tuple[int, int]
"""For each side, no less than its longest move."""


@rule
def stir_of(arena: Arena) -> Stir:
    return _longest_move(arena.sides[SOUTH]), _longest_move(arena.sides[NORTH])


@rule
def _longest_move(side: Side) -> int:
    longest = 0
    for i in range(TOWERS, index(side.count)):
        unit = side.bodies[i]
        longest = max(longest, abs(unit.x - unit.from_x) + abs(unit.y - unit.from_y))
    return longest


@rule
def stood_still(body: Body) -> bool:
    return (body.x == body.from_x) & (body.y == body.from_y)
