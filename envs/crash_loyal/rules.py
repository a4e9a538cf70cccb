"""The rules of a match: the step, the tick and the result. Each phase of a tick reads the state from before it."""

from ..core.compile.decorators import index
from ..core.compile.intrinsics import prefetch
from ..kit import POINT, WASTED, Log, Result, copy_record, large_rule, note, rule
from .mechanics import collisions, collisions_v0
from .mechanics.ground import EVERY_WALL, TOWER_XS, TOWER_YS, nearest_fit
from .mechanics.stir import Stir, stir_of, stood_still
from .mechanics.targeting import aim, alert, first_awake, swing, take_aim_at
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
    stir, room = stir_of(arena), 0
    for _ in range(1 if arena.sandbox else TICKS_PER_STEP):
        stir, room = tick(arena, tables, stir, room, log)
        if arena.outcome != Outcome.UNDECIDED:
            note(log, arena, Happened.ENDED, 0, 0, 0)
            return


@rule
def tick(arena: Arena, tables: Tables, stir: Stir, room: int, log: Log) -> tuple[Stir, int]:
    """`stir` is of the last tick, and no two units are nearer than `room`. Returns the same after this one."""
    arena.tick += 1
    if fight(arena, tables, stir, log):
        for seat in range(2):
            bury(arena, tables, seat, log)
    for side in arena.sides:
        side.elixir = min(side.elixir + 1, tables.max_elixir)
    if tables.is_v0:
        collisions_v0.walk_and_collide(arena, tables)
        stir = stir_of(arena)
    else:
        stir, room = collisions.walk_and_collide(arena, tables, room)
    decide_outcome(arena, tables)
    note(log, arena, Happened.TICKED, 0, 0, 0)
    return stir, room


@large_rule
def drop(arena: Arena, tables: Tables, seat: int, kind: int, x: int, y: int) -> None:
    """Add a unit to a side that is not full, at the nearest place where it fits."""
    side = arena.sides[seat]
    x, y = nearest_fit(tables, side.walls, tables.kinds[kind].half, x, y)
    unit = add_body(tables, side, kind, x, y)
    side.dropped += 1
    unit.serial, unit.dropped_tick = side.dropped, arena.tick
    alert(arena.sides[1 - seat])


@rule
def add_body(tables: Tables, side: Side, kind: int, x: int, y: int) -> Body:
    body = side.bodies[side.count]
    copy_record(body, tables.no_body)  # In a state from outside, a free place may hold anything.
    side.count += 1
    body.kind, body.half, body.hp = kind, tables.kinds[kind].half, tables.kinds[kind].hp
    body.x = body.from_x = x
    body.y = body.from_y = y
    body.target = NO_TARGET
    return body


@rule
def fight(arena: Arena, tables: Tables, stir: Stir, log: Log) -> bool:
    """Everyone aims and swings, and only then is damage done. Returns whether anyone was brought down."""
    south = attack(arena, tables, SOUTH, stir[SOUTH], stir[NORTH], log)
    north = attack(arena, tables, NORTH, stir[NORTH], stir[SOUTH], log)
    return (south or north) and take_damage(arena)


@rule
def attack(arena: Arena, tables: Tables, seat: int, own_stir: int, their_stir: int, log: Log) -> bool:
    """Returns whether a blow landed."""
    side, enemies, struck = arena.sides[seat], arena.sides[1 - seat], False
    for i in range(first_awake(side, their_stir), index(side.count)):
        body, stir = side.bodies[index(i)], 0 if i < TOWERS else own_stir + their_stir
        if body.swing > 1 and stood_still(body) and stood_still(enemies.bodies[index(body.target)]):
            body.swing -= 1
        elif body.leeway > stir:
            body.leeway -= stir
        elif body.hp > 0:
            stats = tables.kinds[index(body.kind)]
            aim(body, stats, i < TOWERS, enemies)
            if body.in_range and not body.locked and body.target < TOWERS:
                note(log, arena, Happened.BESIEGED, seat, i, body.target)
            if swing(body, stats):
                struck = True
                wound(enemies.bodies[body.target], stats.damage, arena.tick)
    return struck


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
    alert(enemies)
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
