"""Between a side's own frame and the arena as people see it: tiles from south's left corner."""

from ..mechanics.ground import HALF_HEIGHT, HALF_WIDTH
from ..state import TILE

SIDE_NAMES = ("South", "North")
ROW_NAMES = ("back edge", "behind the towers", "before the towers", "midfield", "river bank")
COLUMN_NAMES = ("west edge", "west bridge", "west of the king", "east of the king", "east bridge", "east edge")
TURNS = (1, -1)
"""By seat: the sign that turns its own frame into south's."""
Spot = tuple[float, float]
Drop = tuple[int, int, Spot]
"""A seat, a kind of unit, and where it is dropped."""


def spot_of(seat: int, x: float, y: float) -> Spot:
    turn = TURNS[seat]
    return (turn * x + HALF_WIDTH) / TILE, (turn * y + HALF_HEIGHT) / TILE


def own_frame(seat: int, spot: Spot) -> tuple[int, int]:
    turn = TURNS[seat]
    return turn * (round(spot[0] * TILE) - HALF_WIDTH), turn * (round(spot[1] * TILE) - HALF_HEIGHT)
