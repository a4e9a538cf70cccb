"""Both sides' units in one list, for one tick, and the pairs of them that are near enough to collide.

The list is in South's frame. All that is done to it is the same when turned round, so neither side is favoured.
"""

from typing import Annotated

from ...core.compile.decorators import index
from ...core.records import NarrowRecord, Short, dtype_of
from ...kit import Length, Record, rule
from ..state import MAX_UNITS, TILE, TOWERS, Arena, Body, sign
from .ground import HALF_HEIGHT

RIGHT, LEFT, UP, DOWN = range(4)
NOBODY = -1
SLACK = TILE // 5
"""How far a unit may be pushed before its pairs must be found again."""
_BAND = 19 * TILE // 10 + 2 * SLACK  # The largest unit's size, so that a pair is in one band or in two that touch.
_BANDS = 2 * HALF_HEIGHT // _BAND + 3
_MOVERS = 2 * MAX_UNITS
_FEW = 12
SPILL_TICKS = 8
_PILE_WIDTH = 3


class Mover(Record):
    """The lists are by direction."""

    x: int
    y: int
    half: int
    seat: int
    place: int  # Among its side's bodies.
    paired_x: int  # Where it was when its pairs were found.
    paired_y: int
    next_in_band: int
    from_x: int
    from_y: int
    step_x: int
    step_y: int
    queue: int  # Friends that walk to one target share a number. One that stands has 0.
    strength: int
    backing: Annotated[list[int], Length(4)]  # The greatest strength that has pushed it that way.
    pushes: Annotated[list[int], Length(4)]  # These two gather during a pass, and take effect after it.
    pushers: Annotated[list[int], Length(4)]
    blocker: int  # Whoever has been most in its way.
    blocked_by: int
    balked: bool


class Pair(NarrowRecord):
    first: Short
    second: Short


class Crowd(Record):
    count: int
    pair_count: int
    bands: Annotated[list[int], Length(_BANDS)]  # Each one's last mover.
    movers: Annotated[list[Mover], Length(_MOVERS)]
    pairs: Annotated[list[Pair], Length(_MOVERS * (_MOVERS - 1) // 2 + 1)]


CROWD = dtype_of(Crowd)


@rule
def room_in(arena: Arena) -> int:
    """The least gap between two units. Below 0 they may collide, which is the answer for any but a few."""
    if arena.sides[0].count + arena.sides[1].count > 2 * TOWERS + _FEW:
        return -1
    room = 2 * HALF_HEIGHT
    for seat in range(2):
        side, enemies = arena.sides[seat], arena.sides[1]
        for i in range(TOWERS, index(side.count)):
            for j in range(TOWERS, i):
                room = min(room, gap_between(side.bodies[i], side.bodies[j], 1))
            for j in range(TOWERS, index(enemies.count) if seat == 0 else 0):
                room = min(room, gap_between(side.bodies[i], enemies.bodies[j], -1))
    return room


@rule
def gap_between(unit: Body, other: Body, turn: int) -> int:
    """`turn` is 1 for a friend and -1 for an enemy, whose frame is turned."""
    return max(abs(unit.x - turn * other.x), abs(unit.y - turn * other.y)) - unit.half - other.half


@rule
def gather(arena: Arena, crowd: Crowd) -> None:
    crowd.count = 0
    for seat in range(2):
        side, turn = arena.sides[seat], 1 - 2 * seat
        for place in range(TOWERS, index(side.count)):
            unit, one = side.bodies[place], crowd.movers[index(crowd.count)]
            one.x, one.y, one.half, one.seat, one.place = turn * unit.x, turn * unit.y, unit.half, seat, place
            crowd.count += 1


@rule
def find_pairs(crowd: Crowd) -> bool:
    """Returns whether any collide. Each mover is compared only with those in its own band of rows, or the next."""
    for band in range(_BANDS):
        crowd.bands[band] = NOBODY
    count, nearest = 0, 0
    for i in range(crowd.count):
        one = crowd.movers[i]
        own = index(one.y + HALF_HEIGHT) // _BAND + 1
        for band in range(own - 1, own + 2):
            j = crowd.bands[band]
            while j >= 0:
                gap = -overlap(one, crowd.movers[j])
                crowd.pairs[index(count)].first, crowd.pairs[index(count)].second = i, j
                count += gap < 2 * SLACK
                nearest, j = min(nearest, gap), crowd.movers[j].next_in_band
        one.paired_x, one.paired_y, one.next_in_band, crowd.bands[own] = one.x, one.y, crowd.bands[own], i
    crowd.pair_count = count
    return nearest < 0


@rule
def has_strayed(one: Mover) -> bool:
    return max(abs(one.x - one.paired_x), abs(one.y - one.paired_y)) > SLACK


@rule
def overlap(one: Mover, other: Mover) -> int:
    """How deep two squares are in each other; 0 or less if they do not collide."""
    return one.half + other.half - max(abs(one.x - other.x), abs(one.y - other.y))


@rule
def reach_of(one: Mover, other: Mover) -> int:
    """How far apart their centres must end this tick. Two that began it in each other, in a pile, part by degrees."""
    reach, apart = one.half + other.half, max(abs(one.from_x - other.from_x), abs(one.from_y - other.from_y))
    return min(reach, apart + reach // SPILL_TICKS + 1)


@rule
def normal_of(one: Mover, other: Mover, other_axis: bool) -> tuple[int, int]:
    """The way that `one` is pushed: along the axis on which they were further apart, so that neither jumps through.

    Corner to corner, that is judged after their steps, or one that had just slid clear would be caught for ever.
    """
    dx, dy = one.from_x - other.from_x, one.from_y - other.from_y
    if min(abs(dx), abs(dy)) >= one.half + other.half:
        dx, dy = dx + one.step_x - other.step_x, dy + one.step_y - other.step_y
    tie_x, tie_y = _parting(one, other)
    sideways = abs(dx) > abs(dy) if dx or dy else abs(tie_x) > abs(tie_y)
    return (sign(dx or tie_x or tie_y), 0) if sideways != other_axis else (0, sign(dy or tie_y or tie_x))


@rule
def _parting(one: Mover, other: Mover) -> tuple[int, int]:
    """From one point, enemies part towards their own ends, and friends into rows in their order of dropping."""
    turn = 1 - 2 * one.seat
    if one.seat != other.seat:
        return 0, -turn
    rows = other.place // _PILE_WIDTH - one.place // _PILE_WIDTH
    return turn * (one.place % _PILE_WIDTH - other.place % _PILE_WIDTH), turn * rows


@rule
def direction_of(dx: int, dy: int) -> int:
    return RIGHT if dx > 0 else LEFT if dx < 0 else UP if dy > 0 else DOWN
