"""The step that a unit tries: along the shortest walk to its target, over a bridge and round the towers.

A shortest walk among rectangles turns only at their corners, and `path_tables.py` holds the walks between those. A unit
keeps just the next corner. It plans again from where it stands whenever it is pushed, so it never goes back for a
corner that it was pushed past.
"""

import math
from typing import Annotated, Any

import numpy as np

from ...core.compile.decorators import index
from ...core.compile.intrinsics import scratch
from ...core.records import NarrowRecord, dtype_of
from ...kit import Length, large_rule, rule
from ..state import CORNERS, LEFT_TOWER, NO_TARGET, RIGHT_TOWER, TOWERS, Body, Side
from ..tables import ENEMY_TOWERS, OWN_TOWERS, UNREACHABLE, Routes, Tables
from .ground import is_clear, length, nearest_fit, stands

CHASE_TICKS = 4
"""How long a corner holds on the way to a target that moves."""
FOR_GOOD = 30_000


class Costs(NarrowRecord):
    """The length of a walk by each corner. The loops over these keep to 32 bits, and so do several at a time."""

    by: Annotated[list[int], Length(CORNERS)]


COSTS = dtype_of(Costs)


@rule
def choose_step(tables: Tables, side: Side, unit: Body, enemies: Side, they_have_moved: bool) -> None:
    """It goes by where its target stood as the tick began."""
    if unit.in_range or unit.target == NO_TARGET:
        unit.step_x = unit.step_y = unit.plan_ticks = 0
        return
    x, y, stride = unit.x, unit.y, tables.kinds[index(unit.kind)].speed
    if unit.plan_ticks == 0:
        plan(tables, side, unit, x, y, enemies.bodies[unit.target], they_have_moved)
    distance = length(unit.way_x - x, unit.way_y - y)
    if distance <= stride:  # Turn the corner, and spend the rest of the stride beyond it.
        x, y, stride = unit.way_x, unit.way_y, stride - distance
        plan(tables, side, unit, x, y, enemies.bodies[unit.target], they_have_moved)
        distance = length(unit.way_x - x, unit.way_y - y)
    unit.plan_ticks -= 1
    unit.step_x = x - unit.x + share_of(unit.way_x - x, stride, distance)
    unit.step_y = y - unit.y + share_of(unit.way_y - y, stride, distance)


@rule
def share_of(offset: int, stride: int, distance: int) -> int:
    """Rounded to the nearest. A double is exact at the halves, and its error is far too small to cross one."""
    return offset if distance <= stride else math.floor(offset * stride / distance + 0.5)


@large_rule
def plan(tables: Tables, side: Side, unit: Body, x: int, y: int, target: Body, has_moved: bool) -> None:
    """Set the point to walk to from (x, y)."""
    to_tower, walls, unit.beyond = unit.target < TOWERS, side.walls, 0
    if to_tower:
        unit.way_x, unit.way_y = -target.x, -target.y
        walls &= ~(1 << (ENEMY_TOWERS + unit.target))
    else:
        at_x, at_y = (target.from_x, target.from_y) if has_moved else (target.x, target.y)
        unit.way_x, unit.way_y = nearest_fit(tables, walls, unit.half, -at_x, -at_y)
    if is_clear(tables, walls, unit.half, x, y, unit.way_x, unit.way_y):
        unit.plan_ticks = FOR_GOOD if to_tower else 1
        return
    routes, costs = tables.charts[unit.kind].layouts[layout_of(side.walls)], scratch(COSTS)
    if to_tower:
        for corner in range(CORNERS):
            costs.by[corner] = int(routes.to_tower[unit.target].of[corner])
    else:
        cost_from_corners(tables, side, unit, routes, costs)
    head_for_best_corner(tables, side, unit, x, y, costs)
    unit.plan_ticks = FOR_GOOD if to_tower else CHASE_TICKS


@rule
def layout_of(walls: int) -> int:
    own = stands(walls, OWN_TOWERS + LEFT_TOWER) + 2 * stands(walls, OWN_TOWERS + RIGHT_TOWER)
    return own + 4 * stands(walls, ENEMY_TOWERS + LEFT_TOWER) + 8 * stands(walls, ENEMY_TOWERS + RIGHT_TOWER)


@rule
def cost_from_corners(tables: Tables, side: Side, unit: Body, routes: Routes, costs: Costs) -> None:
    """The walk from each corner to the unit's way point, through any last corner that has it in plain view."""
    chart = tables.charts[unit.kind]
    for corner in range(CORNERS):
        costs.by[corner] = UNREACHABLE
    for last in range(CORNERS):
        x, y = chart.xs[last], chart.ys[last]
        if is_clear(tables, side.walls, unit.half, x, y, unit.way_x, unit.way_y):
            rest = length(unit.way_x - x, unit.way_y - y)
            for corner in range(CORNERS):
                walk: Any = np.int32(routes.to_corner[last].of[corner] + rest)
                costs.by[corner] = min(costs.by[corner], walk)


@rule
def head_for_best_corner(tables: Tables, side: Side, unit: Body, x: int, y: int, costs: Costs) -> None:
    """Try the corners from the shortest trip up, until one is in plain view. If none is, head straight on."""
    chart = tables.charts[unit.kind]
    for corner in range(CORNERS):
        dx, dy = float(np.int32(chart.xs[corner] - x)), float(np.int32(chart.ys[corner] - y))
        distance: Any = np.int32(math.sqrt(dx * dx + dy * dy))
        costs.by[corner] += distance if distance > 0 else UNREACHABLE
    while True:
        least, best = costs.by[0], 0
        for corner in range(CORNERS):
            least = min(least, costs.by[corner])
        if least >= UNREACHABLE:
            return
        while costs.by[best] != least:
            best += 1
        if is_clear(tables, side.walls, unit.half, x, y, chart.xs[best], chart.ys[best]):
            unit.way_x, unit.way_y = chart.xs[best], chart.ys[best]
            unit.beyond = costs.by[best] - length(unit.way_x - x, unit.way_y - y)
            return
        costs.by[best] = UNREACHABLE


def route(tables: Tables, side: Side, unit: Body) -> list[tuple[int, int]]:
    """For a view: the corners still ahead of a unit that is walking to a tower."""
    chart, corners = tables.charts[unit.kind], [(unit.way_x, unit.way_y)]
    routes = chart.layouts[layout_of(side.walls)]
    xs, ys, left = np.array(chart.xs), np.array(chart.ys), np.array(routes.to_tower[unit.target].of)
    here = np.flatnonzero((xs == unit.way_x) & (ys == unit.way_y) & (left < UNREACHABLE))
    if len(here):
        on_the_way = np.flatnonzero(np.array(routes.to_corner[here[0]].of) + left == left[here[0]])
        corners += [(xs[i], ys[i]) for i in sorted(on_the_way, key=lambda i: -left[i])]
    return corners
