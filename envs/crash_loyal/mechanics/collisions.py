"""Taking each unit's step, then pushing apart every pair that overlaps.

Of two that collide, the weaker moves, and for the rest of the tick pushes on with the stronger one's strength. Strength
is mass first and then nearness to the target, so a group has one order, and nobody behind can hold up the one in front.
Every move is swept against the ground, so no unit is ever in water, a tower or the edge.
"""

from ...core.compile.decorators import index
from ...core.compile.intrinsics import scratch
from ...kit import large_rule, rule
from ..state import NORTH, SOUTH, TICKS_PER_SECOND, TILE, TOWERS, Arena, Body, Side, is_walking, sign
from ..tables import Tables
from .crowd import (
    CROWD,
    DOWN,
    LEFT,
    NOBODY,
    RIGHT,
    UP,
    Crowd,
    Mover,
    direction_of,
    find_pairs,
    gather,
    has_strayed,
    normal_of,
    overlap,
    reach_of,
    room_in,
)
from .ground import HALF_HEIGHT, RIVER_HALF, fits, length, sweep
from .pathing import CHASE_TICKS, choose_step
from .sliding import note_blocker, plan_slide
from .stir import Stir, stir_of

MAX_PASSES = 48
SETTLED = TILE // 200
"""Pushes no greater than this are made, but call for no further pass."""
YIELDS, SHARES, HOLDS = -1, 0, 1
DEADLOCK_TICKS = TICKS_PER_SECOND
# A strength's parts, each above all that follow.
IMMOVABLE, MASS, SHOVING, NEARNESS = 2**50, 2**32, 2**31, 2**6
_FARTHEST = 2**20
BALK, BALK_FADES, MOST_BALKED = TILE // 2, TILE // 20, 4 * TILE


@rule
def walk_and_collide(arena: Arena, tables: Tables, room: int) -> tuple[Stir, int]:
    """No two units are nearer than `room`. Returns how far they moved, and the room that is left."""
    south, north = arena.sides[SOUTH], arena.sides[NORTH]
    stir = walk(tables, south, north, False), walk(tables, north, south, True)
    left = room - 2 * max(stir[SOUTH], stir[NORTH])
    if left <= 0:
        left = room_in(arena)
    if left >= 0:
        return stir, left
    collide(arena, tables)
    return stir_of(arena), 0


@rule
def walk(tables: Tables, side: Side, enemies: Side, they_have_moved: bool) -> int:
    """Returns the longest move."""
    longest = 0
    for place in range(TOWERS, index(side.count)):
        unit = side.bodies[place]
        choose_step(tables, side, unit, enemies, they_have_moved)
        longest = max(longest, take_step(tables, side.walls, unit))
    return longest


@rule
def take_step(tables: Tables, walls: int, unit: Body) -> int:
    """Returns the most that it moved."""
    unit.deadlock_ticks = held_up_for(unit) if abs(unit.y) - unit.half < RIVER_HALF else 0
    unit.from_x, unit.from_y = unit.x, unit.y
    dx, dy = unit.step_x + unit.slide_x, unit.step_y + unit.slide_y
    if unit.veer_ticks | unit.balked:
        unit.veer_ticks, unit.balked = max(unit.veer_ticks - 1, 0), max(unit.balked - BALK_FADES, 0)
        unit.slide_x = unit.slide_y = 0
    if not dx | dy:
        return 0
    if fits(tables, walls, unit.half, unit.x + dx, unit.y + dy):
        unit.x, unit.y = unit.x + dx, unit.y + dy
    else:
        unit.x, unit.y = sweep(tables, walls, unit.half, unit.x, unit.y, dx, dy)
        unit.plan_ticks = 0
    return abs(dx) + abs(dy)


@rule
def held_up_for(unit: Body) -> int:
    """On a bridge. Once that is a second, it shoves until it is off the bridge or stops."""
    headway = (unit.x - unit.from_x) * unit.step_x + (unit.y - unit.from_y) * unit.step_y
    is_held = unit.deadlock_ticks >= DEADLOCK_TICKS or 4 * headway < unit.step_x**2 + unit.step_y**2
    return min(unit.deadlock_ticks + 1, DEADLOCK_TICKS) if is_held and is_walking(unit) else 0


@large_rule
def collide(arena: Arena, tables: Tables) -> None:
    """A pass gathers all pushes before it applies any."""
    walls = arena.sides[SOUTH].walls
    crowd: Crowd = scratch(CROWD)
    gather(arena, crowd)
    if not find_pairs(crowd):
        return
    for i in range(crowd.count):
        one = crowd.movers[i]
        take_up(tables, one, arena.sides[one.seat].bodies[one.place])
    for _ in range(MAX_PASSES):
        deepest, strayed = 0, False
        for k in range(crowd.pair_count):
            i, j = index(crowd.pairs[k].first), index(crowd.pairs[k].second)
            if overlap(crowd.movers[i], crowd.movers[j]) > 0:
                deepest = max(deepest, meet(crowd.movers[i], crowd.movers[j], i, j))
        for i in range(crowd.count if deepest else 0):
            strayed |= apply_pushes(tables, walls, crowd.movers[i])
        if deepest <= SETTLED:
            break
        if strayed:
            find_pairs(crowd)
    for i in range(crowd.count):
        one = crowd.movers[i]
        unit = arena.sides[one.seat].bodies[one.place]
        put_back(one, unit)
        if one.blocker != NOBODY:
            other = crowd.movers[one.blocker]
            plan_slide(tables, walls, unit, one, other, other.strength // MASS > one.strength // MASS)


@rule
def take_up(tables: Tables, one: Mover, unit: Body) -> None:
    turn = 1 - 2 * one.seat
    one.from_x, one.from_y = turn * unit.from_x, turn * unit.from_y
    one.step_x, one.step_y = turn * unit.step_x, turn * unit.step_y
    one.queue = turn * (unit.target + 1) if is_walking(unit) else 0
    one.strength = MASS * tables.kinds[unit.kind].mass + standing_of(unit) * NEARNESS + NEARNESS - 1 - one.place
    one.blocker, one.blocked_by, one.balked = NOBODY, 0, False
    for direction in range(4):
        one.backing[direction] = one.pushes[direction] = one.pushers[direction] = 0


@rule
def standing_of(unit: Body) -> int:
    """Among equals, the less left to walk the better; in a deadlock, further across, then its right-hand bridge."""
    if unit.deadlock_ticks >= DEADLOCK_TICKS:
        return SHOVING // NEARNESS + 2 * (unit.from_y + HALF_HEIGHT) + (unit.from_x > 0)
    walk = length(unit.way_x - unit.from_x, unit.way_y - unit.from_y) + unit.beyond + unit.balked
    return _FARTHEST - walk * is_walking(unit)


@rule
def put_back(one: Mover, unit: Body) -> None:
    x, y = (1 - 2 * one.seat) * one.x, (1 - 2 * one.seat) * one.y
    if x != unit.x or y != unit.y:
        unit.x, unit.y, unit.plan_ticks = x, y, min(unit.plan_ticks, CHASE_TICKS - 1)
    unit.balked = min(unit.balked + BALK * one.balked, MOST_BALKED)


@rule
def meet(one: Mover, other: Mover, i: int, j: int) -> int:
    """Note the pushes that part a pair. Returns how far that is."""
    reach = reach_of(one, other)
    if overlap(one, other) <= one.half + other.half - reach:
        return 0
    normal_x, normal_y = normal_of(one, other, False)
    ours, theirs = strength_along(one, -normal_x, -normal_y), strength_along(other, normal_x, normal_y)
    if ours == theirs == IMMOVABLE:  # Wedged from wall to wall, as across a bridge.
        normal_x, normal_y = normal_of(one, other, True)
        ours, theirs = strength_along(one, -normal_x, -normal_y), strength_along(other, normal_x, normal_y)
    depth = reach - (one.x - other.x) * normal_x - (one.y - other.y) * normal_y
    way = right_of_way(one, other, ours, theirs)
    if way != HOLDS:
        push(one, other, j, normal_x, normal_y, depth, way, theirs)
    if way != YIELDS:
        push(other, one, i, -normal_x, -normal_y, depth, -way, ours)
    return depth


@rule
def strength_along(one: Mover, dx: int, dy: int) -> int:
    """Its own, or that of whatever has pushed it this way: a stronger unit, or a wall."""
    return max(one.strength, one.backing[direction_of(dx, dy)])


@rule
def right_of_way(one: Mover, other: Mover, ours: int, theirs: int) -> int:
    """Strength decides, except between free equals in different queues. They share, unless one follows the other."""
    are_free = ours == one.strength and theirs == other.strength and not (ours | theirs) & SHOVING
    if not are_free or ours // MASS != theirs // MASS or one.queue == other.queue != 0:
        return sign(ours - theirs)
    along = one.step_x * other.step_x + one.step_y * other.step_y
    if along < abs(one.step_x * other.step_y - one.step_y * other.step_x) or along == 0:  # Not within 45 degrees.
        return SHARES
    dx, dy = one.from_x - other.from_x, one.from_y - other.from_y
    return sign(dx * (one.step_x + other.step_x) + dy * (one.step_y + other.step_y))


@rule
def push(one: Mover, by: Mover, by_index: int, dx: int, dy: int, depth: int, way: int, strength: int) -> None:
    """Of several pushes one way only the greatest counts, since it satisfies the others."""
    direction = direction_of(dx, dy)
    one.pushes[direction] = max(one.pushes[direction], depth if way == YIELDS else (depth + 1) // 2)
    if way == YIELDS or strength > by.strength:
        one.pushers[direction] = max(one.pushers[direction], strength)
    if strength == IMMOVABLE and one.strength > by.strength and one.queue == by.queue:
        one.balked |= one.step_x * dx + one.step_y * dy < 0  # The other is against a wall, so it had better go first.
    note_blocker(one, by, by_index, dx, dy, depth)


@rule
def apply_pushes(tables: Tables, walls: int, one: Mover) -> bool:
    """As far as the ground allows. What stops a unit backs it against whoever pushed it. Returns whether it strayed."""
    if not one.pushes[RIGHT] | one.pushes[LEFT] | one.pushes[UP] | one.pushes[DOWN]:
        return False
    dx, dy = one.pushes[RIGHT] - one.pushes[LEFT], one.pushes[UP] - one.pushes[DOWN]
    for direction in range(4):
        one.backing[direction] = max(one.backing[direction], one.pushers[direction])
        one.pushes[direction] = one.pushers[direction] = 0
    x, y = sweep(tables, walls, one.half, one.x, one.y, dx, dy)
    if x != one.x + dx:
        one.backing[direction_of(-dx, 0)] = IMMOVABLE
    if y != one.y + dy:
        one.backing[direction_of(0, -dy)] = IMMOVABLE
    one.x, one.y = x, y
    return has_strayed(one)
