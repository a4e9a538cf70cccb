"""The rules of a match: the step, the tick and the result. Each phase of a tick reads the state from before it."""

from ..core.compile.decorators import index
from ..core.compile.intrinsics import prefetch
from ..kit import POINT, WASTED, Log, Result, copy_record, large_rule, note, rule
from .mechanics import collisions, collisions_v0
from .mechanics.ground import EVERY_WALL, TOWER_XS, TOWER_YS, nearest_fit
from .mechanics.pathing import choose_step
from .mechanics.targeting import aim, swing, take_aim_at
from .state import (
    DROP_XS,
    DROP_YS,
    GRAVES,
    KING,
    KING_TOWER,
    NO_TARGET,
    NORTH,
    PRINCESS,
    SOUTH,
    TICKS_PER_STEP,
    TOWERS,
    WAIT,
    Arena,
    Body,
    Happened,
    Outcome,
    Side,
    kind_row_column,
)
from .tables import ENEMY_TOWERS, OWN_TOWERS, Tables

EVERYTHING = 10**6
_BUSY_BYTES = 512  # Of a side: its towers and its first few units.


@rule
def fetch(arena: Arena) -> None:
    for side in arena.sides:
        prefetch(side, _BUSY_BYTES)


@large_rule
def start(arena: Arena, tables: Tables, log: Log) -> None:
    for side in arena.sides:
        side.elixir = tables.first_elixir
        side.walls = EVERY_WALL
        for tower in range(TOWERS):
            add_body(tables, side, KING if tower == KING_TOWER else PRINCESS, TOWER_XS[tower], TOWER_YS[tower])
    note(log, arena, Happened.BEGUN, 0, 0, 0)


@rule
def step(arena: Arena, tables: Tables, actions: list[int], log: Log) -> None:
    for seat in range(2):
        if actions[seat] == WASTED:
            note(log, arena, Happened.WASTED, seat, 0, 0)
        elif actions[seat] != WAIT:
            kind, row, column = kind_row_column(actions[seat])
            arena.sides[seat].elixir -= tables.kinds[kind].cost
            drop(arena, tables, seat, kind, DROP_XS[column], DROP_YS[row])
            note(log, arena, Happened.DROPPED, seat, arena.sides[seat].count - 1, 0)
    stir = EVERYTHING
    for _ in range(1 if arena.sandbox else TICKS_PER_STEP):
        stir = tick(arena, tables, stir, log)
        if arena.outcome != Outcome.UNDECIDED:
            note(log, arena, Happened.ENDED, 0, 0, 0)
            return


@rule
def tick(arena: Arena, tables: Tables, stir: int, log: Log) -> int:
    """`stir` is the most that any distance between bodies changed in the last tick. Returns the same for this one."""
    arena.tick += 1
    anyone_fell = fight(arena, tables, stir, log)
    for seat in range(2 if anyone_fell else 0):
        bury(arena, tables, seat, log)
    for seat in range(2):
        side = arena.sides[seat]
        side.elixir = min(side.elixir + 1, tables.max_elixir)
        for i in range(TOWERS, index(side.count)):
            choose_step(tables, side, side.bodies[i], arena.sides[1 - seat])
    if tables.is_v0:
        collisions_v0.walk_and_collide(arena, tables)
    else:
        collisions.walk_and_collide(arena, tables)
    decide_outcome(arena, tables)
    note(log, arena, Happened.TICKED, 0, 0, 0)
    return EVERYTHING if anyone_fell else longest_move(arena.sides[SOUTH]) + longest_move(arena.sides[NORTH])


@rule
def longest_move(side: Side) -> int:
    """It errs on the long side."""
    longest = 0
    for i in range(TOWERS, index(side.count)):
        unit = side.bodies[i]
        longest = max(longest, abs(unit.x - unit.from_x) + abs(unit.y - unit.from_y))
    return longest


@large_rule
def drop(arena: Arena, tables: Tables, seat: int, kind: int, x: int, y: int) -> None:
    """Add a unit to a side that is not full, at the nearest place where it fits."""
    side = arena.sides[seat]
    x, y = nearest_fit(tables, side.walls, tables.kinds[kind].half, x, y)
    unit = add_body(tables, side, kind, x, y)
    side.dropped += 1
    unit.serial, unit.dropped_tick = side.dropped, arena.tick


@rule
def add_body(tables: Tables, side: Side, kind: int, x: int, y: int) -> Body:
    body = side.bodies[side.count]
    side.count += 1
    body.kind, body.half, body.hp = kind, tables.kinds[kind].half, tables.kinds[kind].hp
    body.x = body.from_x = x
    body.y = body.from_y = y
    body.target = NO_TARGET
    return body


@rule
def fight(arena: Arena, tables: Tables, stir: int, log: Log) -> bool:
    """Everyone aims and swings, and only then is damage done. Returns whether anyone was brought down."""
    struck = False
    for seat in range(2):
        side, enemies = arena.sides[seat], arena.sides[1 - seat]
        for i in range(0 if enemies.count > TOWERS else TOWERS, index(side.count)):  # With no enemy, towers rest.
            body = side.bodies[index(i)]
            if body.leeway > stir:
                body.leeway -= stir
            elif body.hp > 0:
                stats = tables.kinds[index(body.kind)]
                aim(body, stats, i < TOWERS, enemies)
                if body.in_range and not body.locked and body.target < TOWERS:
                    note(log, arena, Happened.BESIEGED, seat, i, body.target)
                if swing(body, stats):
                    struck = True
                    wound(enemies.bodies[body.target], stats.damage, arena.tick)
    return struck and take_damage(arena)


@rule
def wound(body: Body, damage: int, now: int) -> None:
    body.hurt = damage + (body.hurt if body.hurt_tick == now else 0)
    body.hurt_tick = now


@rule
def take_damage(arena: Arena) -> bool:
    anyone_fell = False
    for side in arena.sides:
        for i in range(side.count):
            body = side.bodies[i]
            if body.hurt_tick == arena.tick:
                body.hp = max(body.hp - body.hurt, 0)
                anyone_fell |= body.hp == 0
    return anyone_fell


@large_rule
def bury(arena: Arena, tables: Tables, seat: int, log: Log) -> None:
    side = arena.sides[seat]
    for i in range(side.count - 1, -1, -1):
        body = side.bodies[i]
        if body.hp == 0 and body.hurt_tick == arena.tick:
            note(log, arena, Happened.FELL, seat, i, 0)
            grave = side.graves[side.buried % GRAVES]
            grave.x, grave.y, grave.kind, grave.tick = body.x, body.y, body.kind, arena.tick
            side.buried += 1
            remove(arena, tables, seat, i)


@rule
def remove(arena: Arena, tables: Tables, seat: int, place: int) -> None:
    """A tower stops blocking the way; a unit leaves its side's list, and those after it move up."""
    side, enemies = arena.sides[seat], arena.sides[1 - seat]
    for i in range(enemies.count):
        enemy = enemies.bodies[i]
        if enemy.target == place:
            take_aim_at(enemy, NO_TARGET)
        elif enemy.target > place >= TOWERS:
            enemy.target -= 1
    if place >= TOWERS:
        side.count -= 1
        for i in range(place, side.count):
            copy_record(side.bodies[i], side.bodies[i + 1])
        copy_record(side.bodies[side.count], tables.no_body)
        return
    side.bodies[place].hp = 0
    take_aim_at(side.bodies[place], NO_TARGET)
    side.walls &= ~(1 << (OWN_TOWERS + place))
    enemies.walls &= ~(1 << (ENEMY_TOWERS + place))
    for each in arena.sides:
        for i in range(TOWERS, each.count):
            each.bodies[i].plan_ticks = 0


@rule
def decide_outcome(arena: Arena, tables: Tables) -> None:
    south, north = arena.sides[SOUTH], arena.sides[NORTH]
    if south.bodies[KING_TOWER].hp == 0 or north.bodies[KING_TOWER].hp == 0:
        lead = south.bodies[KING_TOWER].hp - north.bodies[KING_TOWER].hp
    elif arena.tick >= tables.match_ticks and not arena.sandbox:
        lead = towers_standing(south) - towers_standing(north) or tower_hp(south) - tower_hp(north)
    else:
        return
    arena.outcome = Outcome.SOUTH_WINS if lead > 0 else Outcome.NORTH_WINS if lead < 0 else Outcome.DRAW


@rule
def towers_standing(side: Side) -> int:
    count = 0
    for tower in range(TOWERS):
        count += 1 if side.bodies[tower].hp > 0 else 0
    return count


@rule
def tower_hp(side: Side) -> int:
    total = 0
    for tower in range(TOWERS):
        total += side.bodies[tower].hp
    return total


@rule
def result(arena: Arena, tables: Tables, seat: int) -> Result:
    if arena.outcome == Outcome.UNDECIDED:
        return Result.PLAYING
    if arena.outcome == Outcome.DRAW:
        return Result.DRAWN
    return Result.WON if (arena.outcome == Outcome.SOUTH_WINS) == (seat == SOUTH) else Result.LOST


@rule
def score(arena: Arena, tables: Tables, seat: int) -> int:
    outcome = result(arena, tables, seat)
    return POINT if outcome == Result.WON else -POINT if outcome == Result.LOST else 0


@large_rule
def potential(arena: Arena, tables: Tables, seat: int) -> int:
    full = tables.kinds[KING].hp + 2 * tables.kinds[PRINCESS].hp
    return POINT * tower_hp(arena.sides[seat]) // full - POINT * tower_hp(arena.sides[1 - seat]) // full
