"""Whether a state from outside is one that the rules can safely go on from."""

from ..kit import large_rule, rule
from .mechanics.ground import HALF_HEIGHT, TOWER_XS, TOWER_YS, fits, stands
from .state import (
    KING,
    KING_TOWER,
    MAX_UNITS,
    NO_TARGET,
    PRINCESS,
    TILE,
    TOWERS,
    UNIT_KINDS,
    Arena,
    Body,
    Outcome,
    Side,
)
from .tables import ENEMY_TOWERS, OWN_TOWERS, RIVERS, UNREACHABLE, Tables


@large_rule
def is_sound(arena: Arena, tables: Tables) -> bool:
    for side in arena.sides:
        if not (TOWERS <= side.count <= TOWERS + MAX_UNITS and 0 <= side.elixir <= tables.max_elixir):
            return False
    for seat in range(2):
        side, enemies = arena.sides[seat], arena.sides[1 - seat]
        if not has_sound_ground(side, enemies):
            return False
        for i in range(side.count):
            if not is_sound_body(tables, side, side.bodies[i], i < TOWERS, enemies):
                return False
    return 0 <= arena.tick <= tables.match_ticks and 0 <= arena.outcome <= Outcome.DRAW and not arena.sandbox


@rule
def has_sound_ground(side: Side, enemies: Side) -> bool:
    for i in range(TOWERS):
        tower = side.bodies[i]
        if tower.kind != (KING if i == KING_TOWER else PRINCESS) or tower.x != TOWER_XS[i] or tower.y != TOWER_YS[i]:
            return False
        if not (tower.hp > 0) == stands(side.walls, OWN_TOWERS + i) == stands(enemies.walls, ENEMY_TOWERS + i):
            return False
    return ~side.walls & ((1 << RIVERS) - 1) == 0


@rule
def is_sound_body(tables: Tables, side: Side, body: Body, is_tower: bool, enemies: Side) -> bool:
    if not (is_tower or 0 <= body.kind < UNIT_KINDS):
        return False
    for value in (body.x, body.y, body.way_x, body.way_y, body.from_x, body.from_y):
        if not -HALF_HEIGHT <= value <= HALF_HEIGHT:
            return False
    return (
        body.half == tables.kinds[body.kind].half
        and (0 if is_tower else 1) <= body.hp <= tables.kinds[body.kind].hp
        and (0 if body.locked or body.swing or body.in_range else NO_TARGET) <= body.target < enemies.count
        and body.hurt >= 0
        and -1 <= body.veer <= 1
        and -TILE < body.slide_x < TILE
        and -TILE < body.slide_y < TILE
        and 0 <= body.beyond <= UNREACHABLE
        and (is_tower or fits(tables, side.walls, body.half, body.x, body.y))
    )
