"""The figures, drops, targets, paths and the result of a match."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from questgym.envs.crash_loyal.mechanics import ground
from questgym.envs.crash_loyal.state import Outcome
from sandpit import ARCHER, GIANT, HARMLESS, KING, LEFT, NORTH, QUIET_TOWERS, RIGHT, SOUTH, SWORDSMAN, Sandpit

# HP, speed, size, mass, damage, range, seconds a blow.
UNITS = {
    SWORDSMAN: (1452, 3, 0.5, 3, 167, 0.2, 1.2),
    ARCHER: (216, 5, 0.4, 2, 100, 6.5, 0.7),
    GIANT: (3275, 2, 1.7, 8, 211, 0.5, 1.5),
}
every_unit = pytest.mark.parametrize("kind", UNITS)


def test_the_towers_stand_where_the_rules_say():
    pit = Sandpit()
    assert pit.squares(towers=True).tolist() == [
        *([9, 3, 1.75], [3.5, 6.5, 1.25], [14.5, 6.5, 1.25]),
        *([9, 29, 1.75], [14.5, 25.5, 1.25], [3.5, 25.5, 1.25]),
    ]
    assert [pit.tower(NORTH, tower).hp for tower in (KING, LEFT, RIGHT)] == [4008, 2534, 2534]


@every_unit
def test_a_units_hp_size_mass_and_speed(kind):
    hp, speed, size, mass, *_ = UNITS[kind]
    pit = Sandpit((SOUTH, kind, (3.5, 9)))
    assert (pit.unit(SOUTH).hp, 2 * pit.squares()[0, 2], pit.batch.tables.kinds[kind].mass) == (hp, size, mass)
    assert pit.tick(20).at(SOUTH) == (3.5, 9 + speed)


@every_unit
def test_a_unit_stands_in_range_and_lands_each_blow_one_full_interval_on(kind):
    _, _, size, _, damage, reach, seconds = UNITS[kind]
    y, ticks = 24.25 - size / 2 - reach, round(20 * seconds)
    assert Sandpit((SOUTH, kind, (3.5, y - 0.001))).tick().at(SOUTH)[1] > y
    pit, hps = Sandpit((SOUTH, kind, (3.5, y)), changes=QUIET_TOWERS), []
    for _ in range(2 * ticks + 1):
        hps.append(2534 - pit.tick().tower(NORTH, RIGHT).hp)
    assert hps == [0] * ticks + [damage] * ticks + [2 * damage]
    assert pit.at(SOUTH) == pytest.approx((3.5, y))


@pytest.mark.parametrize(
    ("tower", "x", "front", "reach", "ticks"), [(LEFT, 3.5, 7.75, 7.5, 16), (KING, 9, 4.75, 7, 20)]
)
def test_a_tower_shoots_what_is_in_range_for_90(tower, x, front, reach, ticks):
    fallen = [(SOUTH, other) for other in (LEFT, RIGHT) if other != tower]
    assert not Sandpit((NORTH, GIANT, (x, front + reach + 0.851)), fallen=fallen).tick().tower(SOUTH, tower).locked
    pit = Sandpit((NORTH, GIANT, (x, front + reach + 0.85)), fallen=fallen, changes=["units.giant.speed=0.2"])
    assert [3275 - pit.tick(wait).unit(NORTH).hp for wait in (ticks, 1, ticks - 1, 1)] == [0, 90, 90, 180]


def test_a_tower_keeps_its_target_while_it_stays_in_range():
    pit = Sandpit((NORTH, GIANT, (3.5, 15)), (NORTH, SWORDSMAN, (8, 15)), changes=HARMLESS).tick()
    first = pit.tower(SOUTH, LEFT).target
    pit.unit(NORTH, 2).x, pit.unit(NORTH, 2).y = 5500, 7000  # Right beside the tower.
    assert pit.tick(5).tower(SOUTH, LEFT).target == first == 3
    pit.unit(NORTH, 1).y = -101  # A hair out of range: a tower has no margin.
    assert pit.tick().tower(SOUTH, LEFT).target == 4


@pytest.mark.parametrize(("kind", "sight"), [(SWORDSMAN, 5), (ARCHER, 8)])
def test_a_unit_goes_for_a_unit_in_sight_by_the_gap_between_squares_and_else_a_tower(kind, sight):
    corner = 0.85 + UNITS[kind][2] / 2
    for extra, sees in ((0, True), (0.002, False)):
        place = (2 + corner + 0.8 * sight + extra, 8.5 + corner + 0.6 * sight)
        pit = Sandpit((SOUTH, kind, (2, 8.5)), (NORTH, GIANT, place), fallen=[(SOUTH, LEFT)])
        pit.unit(NORTH).x, pit.unit(NORTH).y = round(9000 - 1000 * place[0]), round(16_000 - 1000 * place[1])
        assert pit.tick().unit(SOUTH).target == (3 if sees else RIGHT)


def test_it_is_the_nearest_unit_and_on_a_tie_the_one_dropped_first():
    enemies = [(NORTH, GIANT, place) for place in ((9, 13.5), (6.5, 10), (11.5, 10))]
    assert Sandpit((SOUTH, SWORDSMAN, (9, 10)), *enemies).tick().unit(SOUTH).target == 4


def test_a_giant_attacks_only_towers():
    pit = Sandpit((SOUTH, GIANT, (3.5, 20)), (NORTH, ARCHER, (4.6, 20))).tick(40)
    assert (pit.unit(SOUTH).target, pit.unit(NORTH).hp) == (RIGHT, 216)


def test_a_begun_blow_keeps_its_target_within_half_a_tile_beyond_range_and_no_further():
    for gap, target in ((0.7, 3), (0.701, 4)):
        drops = (SOUTH, SWORDSMAN, (9, 11)), (NORTH, GIANT, (10.2, 11)), (NORTH, GIANT, (7.5, 11))
        pit = Sandpit(*drops, changes=HARMLESS).tick()
        pit.unit(NORTH, 1).x, pit.unit(NORTH, 1).y = -round(1100 + 1000 * gap), 5000
        assert pit.tick().unit(SOUTH).target == target


def test_a_chaser_hits_a_walking_giant():
    pit = Sandpit((NORTH, GIANT, (3.5, 22)), (SOUTH, SWORDSMAN, (3.5, 23.2)), changes=QUIET_TOWERS)
    assert pit.tick(25).unit(NORTH).hp == 3275 - 167
    assert pit.at(SOUTH)[1] < 21.5


def test_blows_in_one_tick_all_land_so_two_equals_kill_each_other():
    pit = Sandpit((SOUTH, ARCHER, (9, 14)), (NORTH, ARCHER, (9, 18)), changes=QUIET_TOWERS)
    assert pit.tick(42).squares()[:, :2].tolist() == [[9, 14], [9, 18]]  # They shoot across the river.
    assert len(pit.tick().squares()) == 0


def test_targets_stay_right_when_an_earlier_unit_dies():
    drops = (NORTH, ARCHER, (3.5, 12)), (NORTH, GIANT, (14.5, 12)), (SOUTH, ARCHER, (14.5, 9))
    pit = Sandpit(*drops).tick(50)
    assert (len(pit.units(NORTH)), pit.unit(SOUTH).target, pit.unit(SOUTH).locked) == (1, 3, True)


@pytest.mark.parametrize(
    ("kind", "asked", "placed"),
    [
        (SWORDSMAN, (9, 15.4), (9, 14.75)),
        (SWORDSMAN, (4.6, 16), (4.25, 16)),
        (ARCHER, (3.5, 7.5), (3.5, 7.95)),
        (ARCHER, (-3, 40), (0.2, 31.8)),
        (SWORDSMAN, (9, 0.5), (9, 0.5)),
        (GIANT, (8.9, 0.5), (6.4, 0.85)),
    ],
)
def test_a_drop_goes_to_the_nearest_place_where_it_fits(kind, asked, placed):
    assert Sandpit((SOUTH, kind, asked)).at(SOUTH) == pytest.approx(placed)


@given(st.sampled_from([200, 250, 850]), st.integers(-10_000, 10_000), st.integers(-17_000, 17_000))
def test_no_place_on_a_fine_grid_is_nearer_than_the_nearest_fit(half, x, y):
    tables = Sandpit().batch.tables
    best = math.dist((x, y), ground.nearest_fit(tables, ground.EVERY_WALL, half, x, y))
    xs, ys = np.meshgrid(np.arange(half - 9000, 9001 - half, 50), np.arange(half - 16_000, 16_001 - half, 50))
    free = np.all(
        [(abs(xs - w.x) >= w.half_width + half) | (abs(ys - w.y) >= w.half_height + half) for w in tables.obstacles],
        axis=0,
    )
    assert best <= np.hypot(xs - x, ys - y)[free].min() <= best + 71


@pytest.mark.parametrize(
    ("start", "target", "bridge"), [(8, 11.5, 14.5), (10, 6.5, 3.5), (8.9, 9, 3.5), (9.1, 9, 14.5)]
)
def test_the_bridge_is_the_one_that_makes_the_whole_trip_shortest(start, target, bridge):
    changes = [*HARMLESS, "units.swordsman.sight=40", "units.archer.range=40", "units.archer.sight=40"]
    track, _ = Sandpit((SOUTH, SWORDSMAN, (start, 14)), (NORTH, ARCHER, (target, 18)), changes=changes).tracks(120)
    assert track[np.argmax(track[:, 1] > 16), 0] == pytest.approx(bridge, abs=0.75)
    assert math.dist(track[-1], (target, 18)) < 1


@given(
    st.sampled_from(list(UNITS)),
    st.floats(0, 18),
    st.floats(0, 32),
    st.sets(st.tuples(st.integers(0, 1), st.integers(1, 2))),
)
def test_a_unit_alone_reaches_a_tower_from_anywhere_at_full_speed_touching_nothing(kind, x, y, fallen):
    pit, stride = Sandpit((SOUTH, kind, (x, y)), changes=HARMLESS, fallen=sorted(fallen)), UNITS[kind][1] / 20
    for _ in range(400):
        before, unit = pit.at(SOUTH), pit.tick().unit(SOUTH)
        if unit.in_range:
            break
        assert (unit.x - unit.from_x, unit.y - unit.from_y) == (unit.step_x, unit.step_y)
        assert 0.65 * stride < math.dist(before, pit.at(SOUTH)) < stride + 0.003
    assert unit.in_range


def test_a_giants_path_avoids_the_gap_behind_the_king_and_a_swordsmans_uses_it():
    changes = [*HARMLESS, "units.archer.range=40", "units.archer.sight=40", "units.giant.attacks=anything"]
    for kind, behind in ((GIANT, False), (SWORDSMAN, True)):
        sights = ["units.giant.sight=40", "units.swordsman.sight=40"]
        track, _ = Sandpit((SOUTH, kind, (6, 1)), (NORTH, ARCHER, (13, 1)), changes=changes + sights).tracks(150)
        assert (track[:, 1].max() < 1.25, track[-1, 0] > 11) == (behind, True)


def test_a_fallen_tower_stops_blocking_the_way_and_stops_shooting():
    pit = Sandpit(
        (SOUTH, ARCHER, (3.5, 4.5)), (NORTH, GIANT, (1, 14)), changes=["units.archer.sight=0"], fallen=[(SOUTH, LEFT)]
    )
    assert set(pit.tracks(20)[0, :, 0]) == {3.5}
    assert pit.unit(NORTH).hp == 3275


def finish(south, north, tick):
    """The outcome one tick on, given each side's tower HP."""
    pit = Sandpit()
    pit.arena.sandbox, pit.arena.tick = False, tick
    for seat, hps in enumerate((south, north)):
        pit.arena.sides[seat].bodies["hp"][:3] = hps
    return pit.tick().arena.outcome


@pytest.mark.parametrize(
    ("south", "north", "tick", "outcome"),
    [
        ((1, 0, 0), (0, 2534, 2534), 0, Outcome.SOUTH_WINS),
        ((0, 9, 9), (0, 0, 0), 0, Outcome.DRAW),
        ((9, 9, 9), (1, 0, 0), 3589, Outcome.UNDECIDED),
        ((4008, 2534, 0), (1, 1, 1), 3590, Outcome.NORTH_WINS),
        ((9, 9, 0), (9, 0, 8), 3590, Outcome.SOUTH_WINS),
        ((9, 9, 0), (10, 0, 8), 3590, Outcome.DRAW),
    ],
)
def test_the_king_decides_and_after_180_seconds_towers_and_then_their_hp(south, north, tick, outcome):
    assert finish(south, north, tick) == outcome
