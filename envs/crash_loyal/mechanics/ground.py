"""What never moves: the edges, the river and the towers, and where a square fits among them.

A square of half-side `half` is treated as its centre, among obstacles grown by `half`. Touching is not colliding.
"""

import math

from ...kit import large_rule, rule
from ..state import KING, KING_TOWER, LEFT_TOWER, PRINCESS, RIGHT_TOWER, TILE
from ..tables import ENEMY_TOWERS, OBSTACLES, OWN_TOWERS, Tables

HALF_WIDTH, HALF_HEIGHT = 9 * TILE, 16 * TILE
RIVER_HALF = TILE
BRIDGE_X, BRIDGE_HALF = 11 * TILE // 2, TILE
TOWER_XS = (0, -BRIDGE_X, BRIDGE_X)
KING_Y, PRINCESS_Y = 13 * TILE, 19 * TILE // 2
TOWER_YS = (-KING_Y, -PRINCESS_Y, -PRINCESS_Y)
EVERY_WALL = (1 << OBSTACLES) - 1


@rule
def root(square: int) -> int:
    """Rounded down. A double holds these squares exactly and its root is correctly rounded, on every machine."""
    return int(math.sqrt(square))


@rule
def length(dx: int, dy: int) -> int:
    return root(dx * dx + dy * dy)


@rule
def stands(walls: int, obstacle: int) -> bool:
    return (walls >> obstacle) & 1 == 1


@rule
def fits(tables: Tables, walls: int, half: int, x: int, y: int) -> bool:
    """The ground is alike in all four quarters, so only one bridge and two towers can be in the way."""
    across, along, from_lane = abs(x), abs(y), abs(abs(x) - BRIDGE_X)
    towers, princess = OWN_TOWERS if y < 0 else ENEMY_TOWERS, LEFT_TOWER if (x < 0) == (y < 0) else RIGHT_TOWER
    if across + half > HALF_WIDTH or along + half > HALF_HEIGHT:
        return False
    if along < RIVER_HALF + half:
        return from_lane + half <= BRIDGE_HALF
    if max(from_lane, abs(along - PRINCESS_Y)) < tables.kinds[PRINCESS].half + half and stands(
        walls, towers + princess
    ):
        return False
    return not (
        max(across, abs(along - KING_Y)) < tables.kinds[KING].half + half and stands(walls, towers + KING_TOWER)
    )


@rule
def crosses(x: int, y: int, dx: int, dy: int, half_width: int, half_height: int) -> bool:
    """Whether the line from (x, y) by (dx, dy) goes through a rectangle round the origin: no axis separates them."""
    return (
        abs(2 * y + dy) < 2 * half_height + abs(dy)
        and abs(2 * x + dx) < 2 * half_width + abs(dx)
        and abs(x * dy - y * dx) < half_width * abs(dy) + half_height * abs(dx)
    )


@rule
def is_clear(tables: Tables, walls: int, half: int, x: int, y: int, to_x: int, to_y: int) -> bool:
    inner, outer = min(abs(y), abs(to_y)) - half, max(abs(y), abs(to_y)) + half
    if y * to_y > 0 and inner >= RIVER_HALF and outer <= PRINCESS_Y - tables.kinds[PRINCESS].half:
        return True  # Nothing stands between the river and the towers.
    for i in range(OBSTACLES):
        wall = tables.obstacles[i]
        if stands(walls, i) and crosses(
            x - wall.x, y - wall.y, to_x - x, to_y - y, wall.half_width + half, wall.half_height + half
        ):
            return False
    return True


@rule
def nearest_fit(tables: Tables, walls: int, half: int, x: int, y: int) -> tuple[int, int]:
    """The nearest place lies level with the point, or with an obstacle's side, on each axis."""
    if fits(tables, walls, half, x, y):
        return x, y
    best, best_x, best_y = -1, x, y
    for i in range(-1, 2 * OBSTACLES):
        wall = tables.obstacles[max(i, 0) // 2]
        try_x = within(x if i < 0 else wall.x + (wall.half_width + half) * (i % 2 * 2 - 1), HALF_WIDTH - half)
        if 0 <= best <= (try_x - x) ** 2:
            continue
        for j in range(-1, 2 * OBSTACLES):
            wall = tables.obstacles[max(j, 0) // 2]
            try_y = within(y if j < 0 else wall.y + (wall.half_height + half) * (j % 2 * 2 - 1), HALF_HEIGHT - half)
            distance = (try_x - x) ** 2 + (try_y - y) ** 2
            if (best < 0 or distance < best) and fits(tables, walls, half, try_x, try_y):
                best, best_x, best_y = distance, try_x, try_y
    return best_x, best_y


@rule
def within(value: int, limit: int) -> int:
    return min(max(value, -limit), limit)


@rule
def sweep(tables: Tables, walls: int, half: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    """Where a square that fits ends up, moved along x and then along y until something stops it. It still fits."""
    is_short = max(abs(dx), abs(dy)) < TILE  # And so cannot jump an obstacle.
    if is_short and fits(tables, walls, half, x + dx, y) and fits(tables, walls, half, x + dx, y + dy):
        return x + dx, y + dy
    return _sweep_to_a_wall(tables, walls, half, x, y, dx, dy)


@large_rule
def _sweep_to_a_wall(tables: Tables, walls: int, half: int, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    to_x = within(x + dx, HALF_WIDTH - half)
    for i in range(OBSTACLES if dx else 0):
        wall = tables.obstacles[i]
        if abs(y - wall.y) < wall.half_height + half and stands(walls, i):
            to_x = stop_at(x, to_x, wall.x, wall.half_width + half)
    to_y = within(y + dy, HALF_HEIGHT - half)
    for i in range(OBSTACLES if dy else 0):
        wall = tables.obstacles[i]
        if abs(to_x - wall.x) < wall.half_width + half and stands(walls, i):
            to_y = stop_at(y, to_y, wall.y, wall.half_height + half)
    return to_x, to_y


@rule
def stop_at(start: int, end: int, centre: int, reach: int) -> int:
    return min(end, centre - reach) if start < centre else max(end, centre + reach)
