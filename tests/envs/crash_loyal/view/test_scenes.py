"""The scenes, as `watch --scene` shows them."""

import numpy as np
import pytest
from PIL import Image

from questgym.envs.crash_loyal.view.scenes import SCENES
from sandpit import NORTH, SOUTH, Sandpit


def run(name, only=None, ticks=None):
    pit, length = Sandpit.scene(name, only)
    return pit, pit.tracks(ticks or length)


def test_push_the_giant_ignores_three_swordsmen_and_arrives_when_it_would_have_alone():
    (pit, (giant, *swordsmen)), (_, [alone]) = run("push"), run("push", only=1)
    assert np.array_equal(giant, alone)
    assert (pit.unit(SOUTH).in_range, pit.units(NORTH)["hp"].tolist()) == (True, [1452] * 3)
    for swordsman in swordsmen:
        met = swordsman[:45, 1].argmin()
        assert swordsman[met + 15, 1] > swordsman[met, 1] + 1  # Pushed back.
    assert max(abs(swordsman[:, 0] - 3.5).max() for swordsman in swordsmen) > 1.09  # And aside.


def test_follow_the_leader_arrives_when_it_would_have_alone():
    pit, (follower, leader) = run("follow", ticks=90)
    [by_itself] = Sandpit(SCENES["follow"].drops[1]).tracks(90)
    assert np.array_equal(leader, by_itself)
    assert follower[1, 1] < follower[0, 1] + 0.15
    assert pit.deepest_overlap() == 0


def test_head_on_both_giants_give_way_and_pass():
    pit, (south, north) = run("head-on")
    assert SCENES["head-on"].drops[0][2] + SCENES["head-on"].drops[1][2] == (3.5, 9, 3.5, 13)
    assert south[:, 0].max() > 4.2
    assert north[:, 0].min() < 2.8
    assert south[-1, 1] > 15 > 10 > north[-1, 1]
    assert pit.unit(NORTH).in_range


def test_overtake_the_archer_gets_round_the_giant_on_its_own_half_without_catching():
    (_, (giant, archer)), (_, [alone]) = run("overtake"), run("overtake", only=1)
    assert np.array_equal(giant, alone)
    past = np.argmax(archer[:, 1] - giant[:, 1] >= 1.05)
    assert 0 < archer[past, 1] < 15
    clear = np.argmax(abs(archer[:, 0] - giant[:, 0]) > 1.049)
    assert np.diff(archer[clear : past + 1, 1]).min() > 0.24  # At full speed from the moment that it clears the corner.


def test_bridge_queue_swordsmen_stay_behind_their_giant_and_dry_then_pass_it():
    _, (giant, *swordsmen) = run("bridge-queue")
    on_bridge = abs(giant[:, 1] - 16) < 1
    for swordsman in swordsmen:
        assert np.all(giant[on_bridge, 1] - swordsman[on_bridge, 1] > 1.099)
        assert swordsman[-1, 1] > giant[-1, 1]


def test_across_the_swordsman_takes_the_bridge_also_after_being_shoved():
    pit, (swordsman, *_) = run("across", ticks=90)
    [unshoved, _] = Sandpit(*SCENES["across"].drops[::2]).tracks(60)
    assert swordsman[:, 1].min() < unshoved[:, 1].min() - 0.8
    assert np.all(abs(swordsman[abs(swordsman[:, 1] - 16) < 1, 0] - 3.5) <= 0.75)
    assert pit.unit(SOUTH).locked
    assert len(pit.tick(50).units(NORTH)) == 0


def test_tower_units_dropped_behind_their_own_towers_walk_round_them():
    _, tracks = run("tower", ticks=90)
    for track, (seat, *_) in zip(tracks, SCENES["tower"].drops, strict=True):
        assert (track[-1, 1] > 8.6) if seat == SOUTH else (track[-1, 1] < 23.4)
        assert np.hypot(*np.diff(track[:50], axis=0).T).min() > 0.07  # A right-angle turn at most, never a halt.


def test_pile_thirty_swordsmen_spread_out_within_two_seconds_and_all_cross():
    pit, length = Sandpit.scene("pile")
    assert len({tuple(row) for row in pit.squares()}) == 1
    assert pit.tick(3).deepest_overlap() > 0.2  # It spills, and does not jump.
    assert pit.tick(7).deepest_overlap() < 0.05
    pit.tracks(30)
    assert pit.deepest_overlap() < 0.025
    assert pit.tracks(length - 40)[:, -1, 1].min() > 17.25
    assert len(pit.units(SOUTH)) == 30


def test_giants_the_one_in_front_keeps_its_pace_and_all_cross():
    _, tracks = run("giants")
    alone = [Sandpit(drop).tracks(80)[0, -1, 1] for drop in SCENES["giants"].drops]
    assert tracks[:, 80, 1].max() > max(alone) - 0.2
    assert tracks[:, -1, 1].min() > 17


@pytest.mark.parametrize("name", SCENES)
def test_each_scene_can_be_watched(command, name):
    status, out, _ = command("watch", "arena", "--scene", name.upper(), "--text", "--out", "scene.gif", "--speed", 10)
    assert (status, out.splitlines()[0]) == (0, SCENES[name].shows)
    with Image.open("scene.gif") as gif:
        assert gif.n_frames > 4


def test_a_wrong_scene_is_refused(command):
    assert "did you mean 'pile'" in command("watch", "arena", "--scene", "pyle")[2]
    assert "has no scenes" in command("watch", "combat", "--scene", "pile")[2]
    assert "takes no agent" in command("watch", "arena", "rush", "--scene", "pile")[2]
