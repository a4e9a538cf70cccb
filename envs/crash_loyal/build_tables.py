"""From the content model to the tables that the rules read."""

from ..kit import blank
from .features import ELIXIR_SCALE
from .mechanics.ground import BRIDGE_HALF, BRIDGE_X, HALF_WIDTH, RIVER_HALF, TOWER_XS, TOWER_YS
from .mechanics.path_tables import Rectangle, chart_for
from .scenario import Scenario, Tower, Unit
from .state import KING, PRINCESS, TICKS_PER_SECOND, TILE, UNIT_KINDS
from .tables import Stats, Tables


def kinds_of(scenario: Scenario) -> list[Unit | Tower]:
    units, towers = scenario.units, scenario.towers
    return [units.swordsman, units.archer, units.giant, towers.princess, towers.king]


def build_tables(scenario: Scenario, is_v0: bool = False) -> Tables:
    tables: Tables = blank(Tables)
    tables.is_v0 = is_v0
    tables.match_ticks = scenario.seconds * TICKS_PER_SECOND
    tables.ticks_per_elixir = round(scenario.elixir.seconds_each * TICKS_PER_SECOND)
    tables.first_elixir = scenario.elixir.start * tables.ticks_per_elixir
    tables.max_elixir = scenario.elixir.max * tables.ticks_per_elixir
    for stats, kind in zip(tables.kinds, kinds_of(scenario), strict=True):
        _write_kind(stats, kind, tables.ticks_per_elixir)
    obstacles = _obstacles(int(tables.kinds[KING].half), int(tables.kinds[PRINCESS].half))
    for row, rectangle in zip(tables.obstacles, obstacles, strict=True):
        row.x, row.y, row.half_width, row.half_height = rectangle
    for kind_index in range(UNIT_KINDS):
        tables.charts[kind_index] = chart_for(obstacles, int(tables.kinds[kind_index].half))
    seen, units = tables.empty_arena, scenario.units
    seen.max_elixir = scenario.elixir.max / ELIXIR_SCALE
    seen.swordsman_cost = units.swordsman.elixir / ELIXIR_SCALE
    seen.archer_cost = units.archer.elixir / ELIXIR_SCALE
    seen.giant_cost = units.giant.elixir / ELIXIR_SCALE
    return tables


def _write_kind(stats: Stats, kind: Unit | Tower, ticks_per_elixir: int) -> None:
    stats.half = round(kind.size * TILE / 2)
    stats.hp, stats.damage = kind.hp, kind.damage
    stats.reach = stats.sight = round(kind.range * TILE)
    stats.blow_ticks = round(kind.seconds_per_blow * TICKS_PER_SECOND)
    stats.attacks_units = True
    if isinstance(kind, Unit):
        stats.cost = kind.elixir * ticks_per_elixir
        stats.speed = round(kind.speed * TILE / TICKS_PER_SECOND)
        stats.mass = kind.mass
        stats.sight = round(kind.sight * TILE)
        stats.attacks_units = kind.attacks == "anything"


def _obstacles(king: int, princess: int) -> tuple[Rectangle, ...]:
    outer = HALF_WIDTH - BRIDGE_X - BRIDGE_HALF  # The outer stretches are centred on the edges.
    river = [
        (0, 0, BRIDGE_X - BRIDGE_HALF, RIVER_HALF),
        *((x, 0, outer, RIVER_HALF) for x in (-HALF_WIDTH, HALF_WIDTH)),
    ]
    towers = list(zip(TOWER_XS, TOWER_YS, (king, princess, princess), strict=True))
    return (*river, *((turn * x, turn * y, half, half) for turn in (1, -1) for x, y, half in towers))
