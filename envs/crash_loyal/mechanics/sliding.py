"""Working round what is in the way: a unit that was blocked adds to its next step a slide towards a free corner."""

from ...kit import rule
from ..state import Body, sign
from ..tables import Tables
from .crowd import Mover, normal_of
from .ground import fits

VEER_TICKS = 6
"""How long a unit keeps to the way round that it chose, so that it does not dither along a row of others."""


@rule
def note_blocker(one: Mover, other: Mover, index: int, normal_x: int, normal_y: int, depth: int) -> None:
    """Of those who push it against its heading, or walk into it, it minds the deepest. Ties go by side and place."""
    claim = (2 * depth + (one.seat != other.seat)) * 64 + other.place
    is_head_on = one.step_x * normal_x + one.step_y * normal_y < 0
    if claim > one.blocked_by and (
        is_head_on or (other.strength > one.strength and walks_along(other, normal_x, normal_y))
    ):
        one.blocker, one.blocked_by = index, claim


@rule
def walks_along(one: Mover, dx: int, dy: int) -> bool:
    """Within 45 degrees."""
    return one.step_x * dx + one.step_y * dy > abs(one.step_x * dy - one.step_y * dx)


@rule
def plan_slide(tables: Tables, walls: int, unit: Body, one: Mover, other: Mover, is_lighter: bool) -> None:
    normal_x, normal_y = normal_of(one, other, False)
    right_x, right_y, reach = -normal_y, normal_x, one.half + other.half  # Its right hand, as it faces the other.
    offset = (one.x - other.x) * right_x + (one.y - other.y) * right_y
    forward, sideways = -one.step_x * normal_x - one.step_y * normal_y, one.step_x * right_x + one.step_y * right_y
    is_queuing = one.queue == other.queue and one.strength < other.strength and not is_lighter
    if forward > 0 and unit.veer_ticks > 0 and not is_queuing:
        veer = unit.veer
    elif forward > abs(sideways):
        veer = sign(offset * forward + sideways * reach) or 1  # The side on which its line of travel passes.
    elif is_lighter and walks_along(other, normal_x, normal_y):
        veer = sign(offset) or 1
    else:
        return  # The push is glancing, and its own step carries it past.
    if not is_free(tables, walls, one, other, veer * right_x, veer * right_y):
        veer = -veer
        if is_queuing or not is_free(tables, walls, one, other, veer * right_x, veer * right_y):
            return  # There is no sense in the long way round one who is going the same way, and as fast.
    # Half its speed, but not past the corner, on top of undoing any of its own step that goes the other way.
    amount = min(tables.kinds[unit.kind].speed // 2, max(reach - veer * offset, 0)) + max(-veer * sideways, 0)
    amount *= veer * (1 - 2 * one.seat)
    unit.slide_x, unit.slide_y, unit.veer, unit.veer_ticks = amount * right_x, amount * right_y, veer, VEER_TICKS


@rule
def is_free(tables: Tables, walls: int, one: Mover, other: Mover, right_x: int, right_y: int) -> bool:
    """Whether the ground leaves room for it at that corner of the other, and beside it."""
    reach = one.half + other.half
    x, y = other.x + right_x * reach, other.y + right_y * reach
    corner_x, corner_y = (x, one.y) if right_x else (one.x, y)
    return fits(tables, walls, one.half, x, y) and fits(tables, walls, one.half, corner_x, corner_y)
