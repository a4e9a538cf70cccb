"""Whom each body goes for, and its blows."""

from ...core.compile.decorators import index
from ...kit import rule
from ..state import NO_TARGET, TILE, TOWERS, Body, Side
from ..tables import Stats
from .ground import root

MARGIN = TILE // 2
"""How far beyond its range a unit keeps a target that it has begun on."""
_FAR, _MOST_LEEWAY = 100 * TILE, 30 * TILE


@rule
def gap_squared(body: Body, enemy: Body) -> int:
    """Between their squares. The enemy's frame is turned, so the offset between them is a sum."""
    reach = body.half + enemy.half
    dx, dy = max(abs(body.x + enemy.x) - reach, 0), max(abs(body.y + enemy.y) - reach, 0)
    return dx * dx + dy * dy


@rule
def nearest(body: Body, enemies: Side, first: int, end: int) -> tuple[int, int, int]:
    """Of the living enemies in those places; on a tie, the one dropped first. Then its gap and the next, squared."""
    best, best_gap, next_gap = NO_TARGET, _FAR**2, _FAR**2
    for i in range(first, index(end)):
        gap = gap_squared(body, enemies.bodies[i]) if enemies.bodies[i].hp > 0 else _FAR**2
        best = i if gap < best_gap else best
        best_gap, next_gap = min(best_gap, gap), min(next_gap, max(best_gap, gap))
    return best, best_gap, next_gap


@rule
def aim(body: Body, stats: Stats, is_tower: bool, enemies: Side) -> None:
    """With no enemy in sight, it also works out its `leeway`."""
    keep, body.leeway = stats.reach + (0 if is_tower else MARGIN), 0
    if body.locked:
        gap = gap_squared(body, enemies.bodies[index(body.target)])
        if gap <= keep * keep:
            body.in_range = gap <= stats.reach**2
            return
    target, gap, _ = nearest(body, enemies, TOWERS, enemies.count if stats.attacks_units else TOWERS)
    if gap > stats.sight**2:
        target, leeway = NO_TARGET, root(gap) - stats.sight
        if not is_tower:
            target, gap, next_gap = nearest(body, enemies, 0, TOWERS)
            leeway = min(leeway, (root(next_gap) - root(gap)) // 2, root(gap) - stats.reach)
        body.leeway = min(max(leeway - 1, 0), _MOST_LEEWAY)
    if body.locked or target != body.target:
        take_aim_at(body, target)
    body.in_range = target != NO_TARGET and gap <= stats.reach**2


@rule
def first_awake(side: Side, their_stir: int) -> int:
    """Take the enemy's stir from the towers' leeway. Returns the first body that may have something to do."""
    first = TOWERS
    for i in range(TOWERS - 1, -1, -1):
        tower = side.bodies[i]
        tower.leeway = max(tower.leeway - their_stir, 0)
        first = i if (tower.leeway == 0) & (tower.hp > 0) else first
    return first


@rule
def alert(side: Side) -> None:
    """An enemy has come or gone, so each must look again."""
    for i in range(side.count):
        side.bodies[i].leeway = 0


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
