"""Writing a player's observation and mask, and the exact state that PettingZoo's `state()` gives."""

import numpy as np
from numpy.typing import NDArray

from ..kit import Mask, copy_record, rule
from .features import ELIXIR_SCALE, GRID_COLUMNS, GRID_ROWS, Observation, SeenSide
from .mechanics.ground import HALF_HEIGHT, HALF_WIDTH
from .state import (
    ARCHER,
    COLUMNS,
    KIND_KEYS,
    KING,
    KING_TOWER,
    LEFT_TOWER,
    MAX_UNITS,
    PLACES,
    PRINCESS,
    RIGHT_TOWER,
    ROWS,
    SWORDSMAN,
    TILE,
    TOWERS,
    UNIT_KINDS,
    WAIT,
    Arena,
    Side,
    action_of,
    is_full,
)
from .tables import Tables

ACTION_NAMES = (
    "wait",
    *(
        f"{KIND_KEYS[kind]}_row_{row + 1}_column_{column + 1}"
        for kind in range(UNIT_KINDS)
        for row in range(ROWS)
        for column in range(COLUMNS)
    ),
)


@rule
def observe(arena: Arena, tables: Tables, seat: int, seen: Observation) -> None:
    copy_record(seen, tables.empty_arena)
    seen.time_left = max(tables.match_ticks - arena.tick, 0) / tables.match_ticks
    see_side(arena.sides[seat], tables, 1, seen.own)
    see_side(arena.sides[1 - seat], tables, -1, seen.enemy)


@rule
def see_side(side: Side, tables: Tables, turn: int, seen: SeenSide) -> None:
    seen.elixir = side.elixir / (tables.ticks_per_elixir * ELIXIR_SCALE)
    seen.king = side.bodies[KING_TOWER].hp / tables.kinds[KING].hp
    seen.left_princess = side.bodies[LEFT_TOWER if turn > 0 else RIGHT_TOWER].hp / tables.kinds[PRINCESS].hp
    seen.right_princess = side.bodies[RIGHT_TOWER if turn > 0 else LEFT_TOWER].hp / tables.kinds[PRINCESS].hp
    for i in range(TOWERS, side.count):
        unit = side.bodies[i]
        row = seen.rows[(turn * int(unit.y) + HALF_HEIGHT) * GRID_ROWS // (2 * HALF_HEIGHT)]
        column = (turn * int(unit.x) + HALF_WIDTH) * GRID_COLUMNS // (2 * HALF_WIDTH)
        share = np.float32(unit.hp / tables.kinds[unit.kind].hp)
        if unit.kind == SWORDSMAN:
            row.swordsmen[column] += share  # type: ignore[call-overload]
        elif unit.kind == ARCHER:
            row.archers[column] += share  # type: ignore[call-overload]
        else:
            row.giants[column] += share  # type: ignore[call-overload]


@rule
def mask(arena: Arena, tables: Tables, seat: int, legal: Mask) -> None:
    legal[WAIT] = True
    side = arena.sides[seat]
    for kind in range(UNIT_KINDS):
        if side.elixir >= tables.kinds[kind].cost and not is_full(side):
            for place in range(PLACES):
                legal[action_of(kind, 0, 0) + place] = True


EXACT_STATE_SIZE = 3 + 2 * (TOWERS + MAX_UNITS) * 4
EXACT_STATE_LIMIT = 100_000


def exact_state(arena: Arena, tables: Tables) -> NDArray[np.float64]:
    """The tick and both sides' elixir; then south's and north's 43 bodies as kind + 1, x, y and HP, or zeros."""
    bodies = np.zeros((2, TOWERS + MAX_UNITS, 4))
    for rows, side, turn in zip(bodies, arena.sides, (1, -1), strict=True):
        for row, body in zip(rows, side.bodies[: side.count], strict=False):
            row[:] = (
                body.kind + 1,
                (turn * int(body.x) + HALF_WIDTH) / TILE,
                (turn * int(body.y) + HALF_HEIGHT) / TILE,
                body.hp,
            )
    return np.array([arena.tick, *(side.elixir / tables.ticks_per_elixir for side in arena.sides), *bodies.flat])
