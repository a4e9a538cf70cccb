"""The path planner's tables: the shortest walks between the corners of the obstacles, for one size of unit."""

from functools import lru_cache
from itertools import product

import numpy as np

from ...kit import blank
from ..state import CORNERS, LEFT_TOWER, RIGHT_TOWER, TOWERS
from ..tables import ENEMY_TOWERS, LAYOUTS, OBSTACLES, OWN_TOWERS, RIVERS, UNREACHABLE, Chart
from .ground import BRIDGE_HALF, BRIDGE_X, HALF_HEIGHT, HALF_WIDTH, RIVER_HALF, crosses, length

CLEARANCE = 10
"""How far a walk keeps from a corner, so that rounding a step does not clip it."""

Rectangle = tuple[int, int, int, int]
_PRINCESSES = [towers + tower for towers in (OWN_TOWERS, ENEMY_TOWERS) for tower in (LEFT_TOWER, RIGHT_TOWER)]


@lru_cache(maxsize=32)
def chart_for(obstacles: tuple[Rectangle, ...], half: int) -> Chart:
    signs, margin = list(product((-1, 1), repeat=2)), half + CLEARANCE
    bridge_mouths = [
        (bridge + sx * (BRIDGE_HALF - margin), sy * (RIVER_HALF + margin), 0)
        for bridge in (BRIDGE_X, -BRIDGE_X)
        for sx, sy in signs
    ]
    tower_corners = [
        (x + sx * (width + margin), y + sy * (height + margin), 1 << i)
        for i, (x, y, width, height) in enumerate(obstacles)
        if i >= RIVERS
        for sx, sy in signs
    ]
    xs, ys, owners = zip(*bridge_mouths, *tower_corners, strict=True)
    corners = list(zip(xs, ys, strict=True))
    ends = corners + [obstacles[ENEMY_TOWERS + tower][:2] for tower in range(TOWERS)]

    def blockers(x: int, y: int, dx: int, dy: int) -> int:
        grown = ((x - cx, y - cy, dx, dy, width + half, height + half) for cx, cy, width, height in obstacles)
        return sum(crosses(*line) << i for i, line in enumerate(grown))

    blocked = np.array([[blockers(x, y, to_x - x, to_y - y) for to_x, to_y in ends] for x, y in corners])
    blocked[:, CORNERS:] &= ~(1 << ENEMY_TOWERS + np.arange(TOWERS))  # A tower does not block the way to itself.
    straight = np.array([[length(to_x - x, to_y - y) for to_x, to_y in ends] for x, y in corners])
    inside = np.array([blockers(x, y, 1, 0) for x, y in corners])
    in_arena = (np.abs(xs) + half <= HALF_WIDTH) & (np.abs(ys) + half <= HALF_HEIGHT)

    chart: Chart = blank(Chart)
    chart.xs, chart.ys = list(xs), list(ys)
    for layout in range(LAYOUTS):
        walls = (1 << OBSTACLES) - 1 - sum(1 << tower for i, tower in enumerate(_PRINCESSES) if not layout >> i & 1)
        usable = in_arena & (inside & walls == 0) & (np.array(owners) & ~walls == 0)
        walks = np.where((blocked & walls == 0) & usable[:, None], straight, UNREACHABLE)
        walks[:, :CORNERS][:, ~usable] = UNREACHABLE
        for via in range(CORNERS):  # Floyd and Warshall's algorithm.
            walks = np.minimum(walks, walks[:, via, None] + walks[via])
        routes = chart.layouts[layout]
        for distances, column in zip([*routes.to_corner, *routes.to_tower], walks.T, strict=True):
            distances.of = column
    return chart
