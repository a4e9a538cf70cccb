"""The collisions of `CrashLoyal-v0`, which are frozen. `collisions.py` has today's, in which groups do not jam.

Each unit works out its own share of a contact in its own frame; `turn` is 1 for a friend and -1 for an enemy.
"""

from typing import Annotated

from ...core.compile.intrinsics import scratch
from ...core.records import dtype_of
from ...kit import Length, Record, large_rule, rule
from ..state import MAX_UNITS, TICKS_PER_SECOND, TILE, TOWERS, Arena, Body, sign
from ..tables import Tables
from .crowd import DOWN, LEFT, RIGHT, UP, direction_of
from .ground import BRIDGE_HALF, RIVER_HALF, fits, sweep
from .pathing import choose_step

MAX_PASSES = 48
IMMOVABLE = 10**6
YIELDS, SHARES, HOLDS = -1, 0, 1
DETOUR, DEADLOCKED, WILL_SHOVE = 1, 2, 4  # A body's `v0_flags`.

LEVEL = TILE // 20
"""Two units are level if neither is this far ahead."""
DEADLOCK_TICKS = TICKS_PER_SECOND
VEER_TICKS = 6
"""How long a unit remembers which way round it was going, so that it does not dither along a row of others."""
PILE_WIDTH = 5


class Unit(Record):
    """A body during one tick. The lists are by direction."""

    x: int
    y: int
    half: int
    kind: int
    serial: int
    from_x: int
    from_y: int
    step_x: int
    step_y: int
    veer: int
    veer_ticks: int
    deadlock_ticks: int
    shifted: bool
    detour: bool  # The ground has shut the nearer way round, so it takes the other whatever its heading.
    slid: int
    deadlocked: bool
    shoving: bool  # It has won a deadlock through another unit.
    will_shove: bool
    backing: Annotated[list[int], Length(4)]  # The greatest strength that has pushed it that way.
    next_veer: int  # These five gather during a pass, and take effect after it.
    next_slid: int
    next_detour: bool
    pushes: Annotated[list[int], Length(4)]
    pushers: Annotated[list[int], Length(4)]


class Side(Record):
    count: int
    walls: int
    bodies: Annotated[list[Unit], Length(TOWERS + MAX_UNITS)]


class Field(Record):
    sides: Annotated[list[Side], Length(2)]


FIELD = dtype_of(Field)


@large_rule
def walk_and_collide(arena: Arena, tables: Tables) -> None:
    field: Field = scratch(FIELD)
    for seat in range(2):
        side = field.sides[seat]
        side.count, side.walls = arena.sides[seat].count, arena.sides[seat].walls
        for i in range(TOWERS, side.count):
            choose_step(tables, arena.sides[seat], arena.sides[seat].bodies[i], arena.sides[1 - seat], False)
            take_step(tables, side, side.bodies[i], arena.sides[seat].bodies[i])
    for _ in range(MAX_PASSES):
        if not gather_pushes(field, tables):
            break
        for side in field.sides:
            for i in range(TOWERS, side.count):
                apply_pushes(tables, side, side.bodies[i])
    for seat in range(2):
        for i in range(TOWERS, field.sides[seat].count):
            put_back(field.sides[seat].bodies[i], arena.sides[seat].bodies[i])


@rule
def take_step(tables: Tables, side: Side, unit: Unit, body: Body) -> None:
    unit.x = unit.from_x = body.x
    unit.y = unit.from_y = body.y
    unit.half, unit.kind, unit.serial = body.half, body.kind, body.serial
    unit.step_x, unit.step_y = body.step_x, body.step_y
    unit.veer, unit.veer_ticks = body.veer, max(body.veer_ticks - 1, 0)
    unit.deadlock_ticks = min(body.deadlock_ticks + 1, DEADLOCK_TICKS) if body.v0_flags & DEADLOCKED else 0
    unit.detour, unit.shoving = body.v0_flags & DETOUR != 0, body.v0_flags & WILL_SHOVE != 0
    unit.deadlocked = unit.will_shove = unit.shifted = unit.next_detour = False
    unit.slid = unit.next_veer = unit.next_slid = 0
    for direction in range(4):
        unit.backing[direction] = unit.pushes[direction] = unit.pushers[direction] = 0
    if not is_walking(unit):
        return
    if fits(tables, side.walls, unit.half, unit.x + unit.step_x, unit.y + unit.step_y):
        unit.x += unit.step_x
        unit.y += unit.step_y
    else:
        shift(tables, side, unit, unit.step_x, unit.step_y)


@rule
def put_back(unit: Unit, body: Body) -> None:
    body.x, body.y, body.from_x, body.from_y = unit.x, unit.y, unit.from_x, unit.from_y
    body.veer, body.veer_ticks, body.deadlock_ticks = unit.veer, unit.veer_ticks, unit.deadlock_ticks
    body.v0_flags = DETOUR * unit.detour + DEADLOCKED * unit.deadlocked + WILL_SHOVE * unit.will_shove
    body.plan_ticks *= not unit.shifted


@rule
def is_walking(unit: Unit) -> bool:
    return unit.step_x != 0 or unit.step_y != 0


@rule
def overlap(unit: Unit, other: Unit, turn: int) -> int:
    """How deep two squares are in each other; 0 or less if they do not collide."""
    return unit.half + other.half - max(abs(unit.x - turn * other.x), abs(unit.y - turn * other.y))


@rule
def gather_pushes(field: Field, tables: Tables) -> bool:
    """Visit every pair that collides, from both its sides. Returns whether there was one."""
    collided = False
    for own in range(2):
        side = field.sides[own]
        for i in range(TOWERS, side.count):
            for theirs in range(own, 2):
                others, turn = field.sides[theirs], 1 if theirs == own else -1
                for j in range(i + 1 if theirs == own else TOWERS, others.count):
                    if overlap(side.bodies[i], others.bodies[j], turn) > 0:
                        collided = True
                        meet(tables, side, side.bodies[i], others.bodies[j], turn)
                        meet(tables, others, others.bodies[j], side.bodies[i], turn)
    return collided


@large_rule
def meet(tables: Tables, side: Side, unit: Unit, other: Unit, turn: int) -> None:
    """Note the push that `unit` takes from `other`."""
    dx, dy = approach(unit, other, turn)
    normal_x, normal_y = (sign(dx), 0) if parts_sideways(unit, other, turn, dx, dy) else (0, sign(dy))
    mine, theirs = strengths(tables, unit, other, turn, normal_x, normal_y)
    if mine == theirs == IMMOVABLE:  # Wedged from wall to wall, as across a bridge: part along the other axis.
        tie_x, tie_y = parting(unit, other, turn)
        normal_x, normal_y = (0, sign(dy or tie_y or tie_x)) if normal_x else (sign(dx or tie_x or tie_y), 0)
        mine, theirs = strengths(tables, unit, other, turn, normal_x, normal_y)
    standing = sign(mine - theirs)
    if mine == theirs == strength_of(tables, unit) == strength_of(tables, other):
        standing = right_of_way(unit, other, turn)
        theirs += 1 if standing == YIELDS else 0  # Having given way, it is not pushed back in by an equal.
    elif normal_y < 0 and strength_of(tables, other) < theirs == strength_of(tables, unit):
        shove_through(unit, other, turn)
    if standing == HOLDS:
        return
    apart = (unit.x - turn * other.x) * normal_x + (unit.y - turn * other.y) * normal_y
    depth = unit.half + other.half - apart
    direction = direction_of(normal_x, normal_y)
    unit.pushes[direction] = max(unit.pushes[direction], depth if standing == YIELDS else (depth + 1) // 2)
    if standing == YIELDS or theirs > strength_of(tables, other):
        unit.pushers[direction] = max(unit.pushers[direction], theirs)
    if unit.slid < tables.kinds[unit.kind].speed // 2:
        slide(tables, side, unit, other, turn, normal_x, normal_y, depth)


@rule
def approach(unit: Unit, other: Unit, turn: int) -> tuple[int, int]:
    """The offset between them as the tick began. They part along it, so that neither jumps through the other."""
    dx, dy = unit.from_x - turn * other.from_x, unit.from_y - turn * other.from_y
    return (dx, dy) if dx or dy else parting(unit, other, turn)


@rule
def parts_sideways(unit: Unit, other: Unit, turn: int, dx: int, dy: int) -> bool:
    """They part on the axis on which they were further apart. Corner to corner, that is judged after their steps.

    Otherwise a unit that had just slid clear of another's back would be caught on its corner for ever.
    """
    if min(abs(dx), abs(dy)) >= unit.half + other.half:
        dx, dy = dx + unit.step_x - turn * other.step_x, dy + unit.step_y - turn * other.step_y
    return abs(dx) > abs(dy)


@rule
def parting(unit: Unit, other: Unit, turn: int) -> tuple[int, int]:
    """From one point, enemies part towards their own ends, and friends into rows in their order of dropping."""
    if turn < 0:
        return 0, -1
    return unit.serial % PILE_WIDTH - other.serial % PILE_WIDTH, other.serial // PILE_WIDTH - unit.serial // PILE_WIDTH


@rule
def strengths(tables: Tables, unit: Unit, other: Unit, turn: int, normal_x: int, normal_y: int) -> tuple[int, int]:
    """Each pushes with its own weight, or with that of whatever has pushed it this way: a heavier unit, or a wall."""
    mine = max(strength_of(tables, unit) + unit.shoving, unit.backing[direction_of(-normal_x, -normal_y)])
    theirs = other.backing[direction_of(turn * normal_x, turn * normal_y)]
    return mine, max(strength_of(tables, other) + other.shoving, theirs)


@rule
def strength_of(tables: Tables, unit: Unit) -> int:
    """Twice its mass, which leaves room for a tie-break of 1."""
    return 2 * tables.kinds[unit.kind].mass


@rule
def right_of_way(unit: Unit, other: Unit, turn: int) -> int:
    """Between equal masses."""
    if not (is_walking(unit) and is_walking(other)):
        return SHARES
    other_x, other_y = turn * other.step_x, turn * other.step_y
    along = unit.step_x * other_x + unit.step_y * other_y
    in_line = abs(along) >= abs(unit.step_x * other_y - unit.step_y * other_x)  # Within 45 degrees.
    if in_line and along < 0:
        return head_on(unit, other) if turn < 0 else SHARES
    if in_line:
        both_x, both_y = unit.step_x + other_x, unit.step_y + other_y
        ahead = (unit.from_x - turn * other.from_x) * both_x + (unit.from_y - turn * other.from_y) * both_y
        if ahead * ahead > LEVEL * LEVEL * (both_x * both_x + both_y * both_y):
            return sign(ahead)
    return sign(other.serial - unit.serial) if turn > 0 else SHARES


@rule
def head_on(unit: Unit, enemy: Unit) -> int:
    """Both give way, until they have stood a second on a bridge too narrow for them to pass."""
    on_bridge = min(abs(unit.from_y) - unit.half, abs(enemy.from_y) - enemy.half) < RIVER_HALF
    if not on_bridge or unit.half + enemy.half <= BRIDGE_HALF:
        return SHARES
    unit.deadlocked = True
    if max(unit.deadlock_ticks, enemy.deadlock_ticks) < DEADLOCK_TICKS:
        return SHARES
    return sign(
        unit.from_y - enemy.from_y or unit.from_x - enemy.from_x
    )  # Further across, or on its right-hand bridge.


@rule
def shove_through(unit: Unit, between: Unit, turn: int) -> None:
    """The same deadlock, with a lighter unit caught between. Where that one stands says who is further across."""
    if is_walking(unit) and abs(between.from_y) - between.half < RIVER_HALF:
        unit.deadlocked = True
        unit.will_shove |= unit.deadlock_ticks >= DEADLOCK_TICKS and turn * (between.from_y or between.from_x) > 0


@rule
def slide(
    tables: Tables, side: Side, unit: Unit, other: Unit, turn: int, normal_x: int, normal_y: int, depth: int
) -> None:
    """A push against its heading, or from a heavier unit that is walking into it, also moves it towards a corner."""
    right_x, right_y = -normal_y, normal_x  # Its right hand, as it faces the other.
    offset = (unit.x - turn * other.x) * right_x + (unit.y - turn * other.y) * right_y
    forward = -(unit.step_x * normal_x + unit.step_y * normal_y)
    sideways = unit.step_x * right_x + unit.step_y * right_y
    reach = unit.half + other.half
    on_detour = unit.detour and unit.veer_ticks > 0 and forward > 0
    if forward > abs(sideways) or on_detour:  # Otherwise the push is glancing, and its own step carries it past.
        nearer = sign(offset * forward + sideways * reach)  # The side on which its line of travel passes.
    elif is_ploughing(tables, other, unit, turn * normal_x, turn * normal_y):
        nearer = sign(offset)
    else:
        return
    veer = unit.veer if on_detour else choose_veer(unit, other, turn, nearer, forward, sideways)
    if not is_free(tables, side, unit, other, turn, veer * right_x, veer * right_y):
        veer = -veer
        if not is_free(tables, side, unit, other, turn, veer * right_x, veer * right_y):
            return
        unit.next_detour = True
    unit.next_detour |= on_detour
    # Half its speed, less if it is barely held up, and on top of undoing any of its own step that went the other way.
    amount = min(tables.kinds[unit.kind].speed // 2 - unit.slid, 2 * depth)
    unit.next_slid = max(unit.next_slid, amount)
    amount = min(amount + (max(-veer * sideways, 0) if unit.slid == 0 else 0), reach - veer * offset)
    unit.next_veer += veer
    direction = direction_of(veer * right_x, veer * right_y)
    unit.pushes[direction] = max(unit.pushes[direction], amount)


@rule
def choose_veer(unit: Unit, other: Unit, turn: int, nearer: int, forward: int, sideways: int) -> int:
    """It keeps to the way that it last chose, until its heading points well to the other."""
    veer = unit.veer if unit.veer_ticks > 0 and -3 * unit.veer * sideways <= 2 * max(forward, 0) else nearer or 1
    if turn > 0 and is_walking(other) and other.veer_ticks > 0 and veer == other.veer and unit.slid == 0:
        return nearer or -veer  # A file that all went round the same way would only move sideways, and stay a file.
    return veer


@rule
def is_ploughing(tables: Tables, heavy: Unit, light: Unit, normal_x: int, normal_y: int) -> bool:
    forward = heavy.step_x * normal_x + heavy.step_y * normal_y
    is_heavier = strength_of(tables, heavy) > strength_of(tables, light)
    return is_heavier and forward > abs(heavy.step_x * normal_y - heavy.step_y * normal_x)


@rule
def is_free(tables: Tables, side: Side, unit: Unit, other: Unit, turn: int, right_x: int, right_y: int) -> bool:
    """Whether the ground leaves room for the unit at that corner of the other, and beside it."""
    reach = unit.half + other.half
    x, y = turn * other.x + right_x * reach, turn * other.y + right_y * reach
    corner_x, corner_y = (x, unit.from_y) if right_x else (unit.from_x, y)
    return fits(tables, side.walls, unit.half, x, y) and fits(tables, side.walls, unit.half, corner_x, corner_y)


@rule
def apply_pushes(tables: Tables, side: Side, unit: Unit) -> None:
    """Of several pushes one way only the greatest counts, since it satisfies the others."""
    dx, dy = unit.pushes[RIGHT] - unit.pushes[LEFT], unit.pushes[UP] - unit.pushes[DOWN]
    for direction in range(4):
        unit.backing[direction] = max(unit.backing[direction], unit.pushers[direction])
        unit.pushes[direction] = unit.pushers[direction] = 0
    if unit.next_slid:
        unit.veer, unit.veer_ticks = sign(unit.next_veer) or 1, VEER_TICKS
        unit.slid, unit.detour = unit.slid + unit.next_slid, unit.next_detour
        unit.next_veer, unit.next_slid, unit.next_detour = 0, 0, False
    if dx or dy:
        shift(tables, side, unit, dx, dy)


@large_rule
def shift(tables: Tables, side: Side, unit: Unit, dx: int, dy: int) -> None:
    """Move as far as the ground allows. What stops a unit backs it against whoever pushed it there."""
    x, y = sweep(tables, side.walls, unit.half, unit.x, unit.y, dx, dy)
    if x != unit.x + dx:
        unit.backing[direction_of(-dx, 0)] = IMMOVABLE
    if y != unit.y + dy:
        unit.backing[direction_of(0, -dy)] = IMMOVABLE
    unit.x, unit.y = x, y
    unit.shifted = True
