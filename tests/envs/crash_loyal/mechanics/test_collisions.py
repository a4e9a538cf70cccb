"""The six collision rules one by one, and what must hold in any crowd."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crowds
from collisions import judge_life, measure
from questgym.envs.core.records import record_dtype
from questgym.envs.crash_loyal.mechanics import collisions
from sandpit import ARCHER, GIANT, HARMLESS, NORTH, SOUTH, SWORDSMAN, Sandpit


def widened(dtype):
    """As it is with the compiler off, so that rules can run on it from Python."""
    if dtype.subdtype:
        return np.dtype((widened(dtype.base), dtype.shape))
    return record_dtype(**{name: widened(dtype[name]) for name in dtype.names}) if dtype.names else np.dtype(np.int64)


def resolve(*movers, slides=False):
    """Run collisions alone on (seat, kind, place, step as south sees it). Gives how far each is pushed, or slides."""
    pit, serials = Sandpit(*(mover[:3] for mover in movers)), [0, 0]
    names = []
    for seat, _, _, step in movers:
        serials[seat] += 1
        names.append((seat, serials[seat]))
        unit = pit.unit(*names[-1])
        unit.step_x, unit.step_y = (round(1000 * part * (1 - 2 * seat)) for part in step)
        unit.target = len(names)
        unit.way_x, unit.way_y = unit.x, 15_000
    wide = pit.batch.states.astype(widened(pit.batch.states.dtype))
    for side in wide[0].sides:
        for unit in side.bodies[3 : side.count]:
            collisions.take_step(pit.batch.tables, side.walls, unit)
    collisions.collide(wide[0], pit.batch.tables)
    pit.batch.states[:] = wide
    assert not pit.in_the_ground()
    if slides:
        return [(pit.unit(*name).slide_x * (1 - 2 * name[0]) / 1000) for name in names]
    assert pit.deepest_overlap() == 0
    pushes = [np.subtract(pit.at(*name), mover[2]) - mover[3] for name, mover in zip(names, movers, strict=True)]
    return [tuple(push) for push in np.round(pushes, 3).tolist()]


STILL = (0, 0)


def test_squares_collide_only_when_nearer_than_their_mean_size_on_both_axes():
    for place in ((9.45, 11), (9, 11.45), (9.45, 11.45)):
        assert resolve((SOUTH, SWORDSMAN, (9, 11), STILL), (SOUTH, ARCHER, place, STILL)) == [STILL, STILL]
    assert resolve((SOUTH, SWORDSMAN, (9, 11), STILL), (SOUTH, ARCHER, (9.449, 11.4), STILL))[1] == (0.001, 0)


def test_a_unit_is_parted_from_all_that_it_touches_even_standing_or_fighting():
    around = [(NORTH, SWORDSMAN, (9 + dx, 11 + dy), STILL) for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    assert resolve((SOUTH, GIANT, (9, 11), STILL), *around) == [STILL, (0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1)]


def test_1_only_the_lighter_moves_and_it_is_pushed_back_and_aside():
    pair = (SOUTH, GIANT, (9, 11), (0, 0.1)), (NORTH, SWORDSMAN, (9.2, 12.1), STILL)
    assert (resolve(*pair), resolve(*pair, slides=True)) == ([STILL, (0, 0.1)], [0, 0.075])


def test_1_the_heavier_gives_way_only_to_a_lighter_that_is_trapped_even_through_another():
    giant, *_ = resolve(
        (SOUTH, GIANT, (9, 13.25), (0, 0.1)), (SOUTH, ARCHER, (9, 14.3), STILL), (SOUTH, SWORDSMAN, (9, 14.75), STILL)
    )
    assert giant == (0, -0.1)


def test_2_of_equals_going_the_same_way_the_one_behind_is_pushed_back_whoever_was_dropped_first():
    front, behind = (SOUTH, SWORDSMAN, (9, 11.5), (0.1, 0.1)), (SOUTH, SWORDSMAN, (9, 11), (0, 0.15))
    assert resolve(front, behind)[0] == resolve(behind, front)[1] == STILL
    assert resolve(front, behind)[1][1] == -0.05


def test_3_equals_going_opposite_ways_are_both_moved_back():
    pair = (SOUTH, GIANT, (9, 10), (0, 0.1)), (NORTH, GIANT, (9, 11.7), (0, -0.1))
    assert (resolve(*pair), resolve(*pair, slides=True)) == ([(0, -0.1), (0, 0.1)], [0.05, -0.05])


@pytest.mark.parametrize("spots", [((13, 13.9), (16.2, 13.9)), ((13.5, 12), (15.5, 12))], ids=["meeting", "level"])
def test_2_of_friends_bound_for_one_target_the_one_with_less_to_walk_keeps_its_speed(spots):
    for order in (spots, spots[::-1]):
        together = Sandpit(*((SOUTH, GIANT, spot) for spot in order), changes=HARMLESS).tracks(100)
        alone = [Sandpit((SOUTH, GIANT, spot), changes=HARMLESS).tracks(100)[0] for spot in order]
        first = int(alone[1][-1, 1] > alone[0][-1, 1])
        assert np.array_equal(together[first], alone[first])
        assert together[1 - first, -1, 1] < together[first, -1, 1] - 1.69


def test_3_any_other_equals_share_the_push():
    assert resolve((SOUTH, GIANT, (9, 11), STILL), (SOUTH, GIANT, (10.5, 11), STILL)) == [(-0.1, 0), (0.1, 0)]
    crossing = resolve((SOUTH, GIANT, (9, 11), (0.1, 0)), (NORTH, GIANT, (10.7, 11), (0, -0.1)))
    assert [push[0] for push in crossing] == [-0.05, 0.05]


@pytest.mark.parametrize(
    ("x", "south_y", "north_y", "winner"),
    [
        (3.5, 14, 17.6, NORTH),
        (14.5, 14, 17.6, NORTH),
        (3.5, 14.4, 18, SOUTH),
        (14.5, 14, 18, SOUTH),
        (3.5, 14, 18, NORTH),
    ],
)
def test_3_on_a_bridge_after_a_second_the_giant_further_across_or_on_its_right_hand_bridge_wins(
    x, south_y, north_y, winner
):
    south, north = Sandpit((SOUTH, GIANT, (x, south_y)), (NORTH, GIANT, (x, north_y)), changes=HARMLESS).tracks(160)
    met = np.argmax(north[:, 1] - south[:, 1] < 1.701)
    assert np.ptp(south[met : met + 20, 1]) < 0.01
    assert south[met + 30, 1] - south[met, 1] == pytest.approx(1 if winner == SOUTH else -1, abs=0.11)
    assert south[-1, 1] > 17 > 15 > north[-1, 1]


def test_3_nor_does_a_lighter_unit_caught_between_two_giants_hold_the_bridge_for_ever():
    drops = (SOUTH, GIANT, (3.5, 14.8)), (SOUTH, ARCHER, (3.5, 16.2)), (NORTH, GIANT, (3.5, 17.6))
    south, _, north = Sandpit(*drops, changes=HARMLESS).tracks(160)
    assert south[-1, 1] > north[-1, 1]


@pytest.mark.parametrize(("x", "slide"), [(9.3, 0.125), (8.7, -0.125)])
def test_4_a_push_against_its_heading_slides_a_unit_to_the_nearer_corner_at_half_its_speed(x, slide):
    assert resolve((SOUTH, GIANT, (9, 12), STILL), (SOUTH, ARCHER, (x, 10.95), (0, 0.25)), slides=True) == [0, slide]


def test_4_it_slides_to_the_further_corner_if_the_nearer_is_not_free():
    assert resolve((SOUTH, GIANT, (1, 12), STILL), (SOUTH, ARCHER, (0.7, 10.95), (0, 0.25)), slides=True)[1] == 0.125


@pytest.mark.parametrize("place", [(9, 14.75), (0.25, 11), (3.5, 8)], ids=["river", "edge", "tower"])
def test_5_the_ground_always_wins(place):
    step = {14.75: (0, 0.15), 11: (-0.15, 0), 8: (0, -0.15)}[place[1]]
    assert resolve((SOUTH, SWORDSMAN, place, step)) == [(-step[0], -step[1])]


def test_6_one_push_is_passed_down_a_whole_row():
    row = [(SOUTH, ARCHER, (6.05 + 0.4 * i, 11), STILL) for i in range(12)]
    assert [push[0] for push in resolve((SOUTH, GIANT, (5, 11), (0.1, 0)), *row)] == [0] + [0.1] * 12


def test_from_one_point_enemies_part_towards_their_own_ends_within_half_a_second():
    changes = (*HARMLESS, "units.archer.range=40")
    south, north = Sandpit((SOUTH, ARCHER, (9, 11)), (NORTH, ARCHER, (9, 11)), changes=changes).tracks(10)
    gaps = north[:, 1] - south[:, 1]
    assert 0 < np.diff(gaps[:8]).min() <= np.diff(gaps).max() < 0.06
    assert gaps[-1] == pytest.approx(0.4, abs=0.002)


def within_the_limits(groups, game="arena"):
    found = crowds.measure(groups, game)
    return ((found.fell_back <= 0.5) & (found.first_late <= 1.5) & np.isfinite(found.all_across)).tolist()


def test_the_groups_that_jam_in_version_0_do_not():
    six = (14.3, 11.1), (16.4, 11.6), (13.3, 11.7), (15.4, 13.1), (12.9, 13.8), (15.2, 10.2)
    bought = (11.5, 8.5), (16.5, 11.5), (16.5, 14), (14.5, 14), (16.5, 14)
    groups = [[crowds.Drop(0, GIANT, spot) for spot in spots] for spots in ([(14.5, 13)] * 3, six)]
    groups.append([crowds.Drop(10 * i, GIANT, spot) for i, spot in enumerate(bought)])
    assert (within_the_limits(groups), within_the_limits(groups, "arena-v0")) == ([True] * 3, [False] * 3)


@settings(max_examples=4)
@given(st.integers(0, 2**32))
@pytest.mark.parametrize("kinds", crowds.KINDS.values(), ids=crowds.KINDS)
def test_in_any_group_the_one_in_front_keeps_its_speed_and_all_get_across(kinds, seed):
    rng = np.random.default_rng(seed)
    assert all(within_the_limits([crowds.random_group(rng, kinds) for _ in range(130)]))


spots = st.tuples(st.floats(-1, 19), st.floats(-1, 33)) | st.sampled_from([(3.5, 16), (9, 3), (0, 0), (14.5, 25.5)])
army = st.lists(st.tuples(st.sampled_from([SWORDSMAN, ARCHER, GIANT]), spots, st.integers(1, 12)), max_size=40)


@settings(max_examples=12)
@given(army, army)
def test_up_to_forty_a_side_dropped_anywhere_never_enter_the_ground(south, north):
    drops = [
        [(seat, kind, spot) for kind, spot, count in groups for _ in range(count)][:40]
        for seat, groups in enumerate((south, north))
    ]
    pit = Sandpit(*drops[0], *drops[1])
    for _ in range(150):
        assert not pit.in_the_ground()
        pit.tick()


def test_the_limits_hold_over_random_matches():
    found = measure(60)
    assert (found.inside_ground, found.stuck_alone) == (0, 0)
    assert found.deepest_overlap < 0.5
    assert found.deep_contacts < 0.001
    assert found.stuck < 0.01
    assert found.jitter < 0.001


def test_the_measures_notice_jitter_and_a_stuck_unit():
    shaking, walking = np.array([(0, 60 * (i % 2)) for i in range(120)]), np.array([(0, 60 * i) for i in range(120)])
    yes, no = np.ones(120, int), np.zeros(120, int)
    assert judge_life(shaking, yes, no) == {"jitter": 118, "stuck": 1, "stuck alone": 1}
    assert judge_life(walking, yes, no) == {"jitter": 0, "stuck": 0, "stuck alone": 0}


@pytest.mark.parametrize("enemies", [0, 40])
def test_a_mixed_crowd_forced_through_one_bridge_never_overlaps_by_a_tenth(enemies):
    """Among much else, two swordsmen between two giants must pass the giants' weight on, or they stay in each other."""
    rng = np.random.default_rng(0)
    drops = [
        (seat, int(rng.choice(3, p=[0.6, 0.3, 0.1])), (rng.uniform(1, 8), y + rng.uniform(-2, 2)))
        for seat, count, y in ((SOUTH, 40, 11), (NORTH, enemies, 21))
        for _ in range(count)
    ]
    pit = Sandpit(*drops, changes=HARMLESS).tick(10)
    assert max(pit.tick().deepest_overlap() for _ in range(300)) < 0.04
