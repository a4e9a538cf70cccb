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


def in_words(seat: int, spot: Spot) -> str:
    """By the nearest landmark. That seat's own towers are "its"."""
    half, depth = int(spot[1] > 16), min(spot[1], 32 - spot[1])
    whose, lane = "its" if half == seat else f"{SIDE_NAMES[half]}'s", "west" if spot[0] < 9 else "east"
    is_central = abs(spot[0] - 9) < 3
    if depth > 13:
        return "by the river" if is_central else f"{'on' if depth > 15 else 'by'} the {lane} bridge"
    if depth > 10:
        return f"in {whose} midfield" if is_central else f"in {whose} {lane} midfield"
    if is_central:
        return f"{'in front of' if depth > 5 else 'beside' if depth > 1.5 else 'behind'} {whose} king"
    return f"{'in front of' if depth > 7.5 else 'beside' if depth > 5.5 else 'behind'} {whose} {lane} tower"


def own_frame(seat: int, spot: Spot) -> tuple[int, int]:
    turn = TURNS[seat]
    return turn * (round(spot[0] * TILE) - HALF_WIDTH), turn * (round(spot[1] * TILE) - HALF_HEIGHT)
