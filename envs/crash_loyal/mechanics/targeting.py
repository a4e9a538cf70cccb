"""Whom each body goes for, and its blows."""

from ...kit import rule
from ..state import NO_TARGET, TILE, TOWERS, Body, Side
from ..tables import Stats

MARGIN = TILE // 2
"""How far beyond its range a unit keeps a target that it has begun on."""


@rule
def gap_squared(body: Body, enemy: Body) -> int:
    """Between their squares. The enemy's frame is turned, so the offset between them is a sum."""
    reach = body.half + enemy.half
    dx, dy = max(abs(body.x + enemy.x) - reach, 0), max(abs(body.y + enemy.y) - reach, 0)
    return dx * dx + dy * dy


@rule
def nearest(body: Body, enemies: Side, first: int, end: int, limit: int) -> int:
    """Of the living enemies in those places within `limit`; on a tie, the one dropped first."""
    best, best_gap = NO_TARGET, limit * limit + 1
    for i in range(first, end):
        gap = gap_squared(body, enemies.bodies[i])
        if gap < best_gap and enemies.bodies[i].hp > 0:
            best, best_gap = i, gap
    return best


@rule
def aim(body: Body, stats: Stats, is_tower: bool, enemies: Side) -> None:
    keep = stats.reach + (0 if is_tower else MARGIN)
    if not body.locked or gap_squared(body, enemies.bodies[body.target]) > keep * keep:
        target = nearest(body, enemies, TOWERS, enemies.count, stats.sight) if stats.attacks_units else NO_TARGET
        if target == NO_TARGET and not is_tower:
            target = nearest(body, enemies, 0, TOWERS, 100 * TILE)
        if body.locked or target != body.target:
            take_aim_at(body, target)
    body.in_range = body.target != NO_TARGET and gap_squared(body, enemies.bodies[body.target]) <= stats.reach**2


@rule
def take_aim_at(body: Body, target: int) -> None:
    body.target = target
    body.locked = body.in_range = False
    body.swing = body.plan_ticks = 0


@rule
def swing(body: Body, stats: Stats) -> bool:
    """Whether a blow lands now. One that is begun goes on counting out of range; the next begins only in range."""
    lands = body.swing == 1
    body.swing = max(body.swing - 1, 0)
    if body.swing == 0 and body.in_range:
        body.swing = stats.blow_ticks
        body.locked = True
    return lands
