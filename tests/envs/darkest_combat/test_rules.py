"""Each rule of a battle, with dice that the test dictates."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fight import (
    CRIT,
    CRUSADER,
    CRUSADER_2,
    DEFENDER,
    DEFENDER_2,
    HIT,
    MISS,
    MOVE,
    NO_CRIT,
    SOLDIER,
    SOLDIER_2,
    VESTAL,
    VESTAL_2,
    Fight,
)
from loaded_dice import rolls
from questgym.envs.darkest_combat import rules
from questgym.envs.darkest_combat.mechanics import skills, wounds
from questgym.envs.darkest_combat.state import PASS, Outcome, action_of, at_deaths_door, is_alive
from questgym.envs.darkest_combat.tables import PERCENT
from questgym.envs.darkest_combat.view.roster import order_of


@pytest.mark.parametrize(("chance", "successes"), [(85, 86), (9.5, 10), (0, 1), (-0.5, 0), (99, 100), (100, 101)])
def test_a_check_succeeds_on_the_draws_of_0_to_100_that_are_at_most_the_chance(chance, successes):
    with rolls(wounds, *range(101)) as asked:
        assert sum(wounds.check(None, round(chance * PERCENT)) for _ in range(101)) == successes
    assert set(asked) == {(0, 100)}


def test_the_living_act_once_each_highest_total_first():
    fight = Fight()
    fight.kill(SOLDIER_2)
    with rolls(rules, 1, 8, 8, 1, 1, 7, 3):  # Totals 2, 9, 12, 5, 3, 8, 4.
        rules.begin_round(fight.battle, fight.tables)
    actors = []
    while fight.battle.rounds == 2:
        actors.append(fight.acting)
        fight.step()
    assert actors == [VESTAL, CRUSADER_2, DEFENDER, VESTAL_2, DEFENDER_2, SOLDIER, CRUSADER]


def test_speed_may_be_negative():
    fight = Fight("classes.vestal.speed=-20")
    assert set(order_of(fight.battle)[6:]) == {VESTAL, VESTAL_2}


def test_ties_fall_in_uniformly_random_order():
    fight, orders = Fight("heroes=[crusader, crusader]", "monsters=[bone_defender]"), Counter()
    for _ in range(1800):
        with rolls(rules, 4, 4, 4):
            rules.begin_round(fight.battle, fight.tables)
        orders[tuple(order_of(fight.battle)[:3])] += 1
    assert len(orders) == 6
    assert sum((count - 300) ** 2 / 300 for count in orders.values()) < 20.5  # Chi-squared at 0.1%.


def test_a_unit_that_died_before_its_turn_has_none():
    fight = Fight()
    fight.order(CRUSADER, SOLDIER, VESTAL)
    fight[SOLDIER].stunned = True
    fight.step(action_of(0, 1), HIT, CRIT)
    assert (fight.acting, len(fight.told())) == (VESTAL, 1)


def test_the_dead_leave_the_line_and_those_behind_close_up():
    fight = Fight()
    fight[DEFENDER].hp = 1
    fight.use(CRUSADER, 0, 2, HIT, CRIT)
    assert fight.line(1) == [SOLDIER, SOLDIER_2, DEFENDER_2]
    assert [fight[unit].rank for unit in fight.line(1)] == [1, 2, 3]


@given(st.integers(1, 4), st.integers(1, 4))
def test_a_move_shifts_those_in_between_by_one(start, end):
    fight, line = Fight(), [0, 1, 2, 3]
    assert fight.targets(start - 1, MOVE) == [rank for rank in range(1, 5) if rank != start]
    if start != end:
        fight.use(start - 1, MOVE, end)
        line.insert(end - 1, line.pop(start - 1))
    assert fight.line(0) == line
    assert [fight[unit].rank for unit in line] == [1, 2, 3, 4]


def test_empty_ranks_cannot_be_struck_healed_or_moved_to():
    fight = Fight()
    fight.kill(VESTAL_2, SOLDIER, DEFENDER)
    assert [fight.targets(VESTAL, slot) for slot in (1, 2, MOVE)] == [[1, 2], [1, 2, 3], [1, 2]]


def test_passing_is_legal_only_when_nothing_else_is():
    fight = Fight("classes.vestal.skills.mace_bash=false")
    fight.kill(CRUSADER, CRUSADER_2)
    assert not fight.mask(VESTAL)[PASS]
    fight.kill(VESTAL_2)
    assert fight.mask(VESTAL).nonzero()[0].tolist() == [PASS]
    fight.order(VESTAL, SOLDIER)
    fight.step(PASS)
    assert (fight.told(), fight.acting) == (["Vestal #1 can do nothing and passes."], SOLDIER)


def test_the_accuracy_modifier_adds_to_the_hit_chance():
    fight = Fight("classes.crusader.accuracy_mod=7")
    fight.use(CRUSADER, 0, 1, 83)
    assert fight[SOLDIER].hp == 10
    fight.use(CRUSADER, 0, 1, 82, NO_CRIT, 6)
    assert fight[SOLDIER].hp == 5


def test_damage_is_rounded_down_once_at_the_end():
    fight = Fight("classes.crusader.damage=[7, 7]", "classes.bone_defender.prot=5")
    fight.use(CRUSADER, 0, 2, HIT, CRIT)  # 10.5 x 0.95 is 9.975.
    assert fight[DEFENDER].hp == 22 - 9
    fight = Fight("classes.crusader.damage=[7, 7]", "classes.bone_defender.prot=4")
    fight.use(CRUSADER, 1, 2, HIT, CRIT, 100)  # 10.5 x 0.5 x 0.96 is 5.04; rounding at any step gives 4.
    assert fight[DEFENDER].hp == 22 - 5


@pytest.mark.parametrize(("prot", "buff", "damage"), [(-50, 0, 8), (150, 0, 0), (90, 20, 0), (-10, 35, 6)])
def test_prot_with_its_buff_counts_as_0_to_100(prot, buff, damage):
    fight = Fight(f"classes.crusader.prot={prot}")
    fight[CRUSADER].buff_prot = buff
    fight.use(SOLDIER, 0, 1, HIT, NO_CRIT, 8)
    assert fight[CRUSADER].hp == 33 - damage


def test_a_hero_who_reaches_0_is_at_deaths_door_with_no_check_for_that_blow():
    fight = Fight()
    fight[CRUSADER].hp = 1
    fight.use(SOLDIER, 0, 1, HIT, CRIT)
    assert (fight[CRUSADER].hp, at_deaths_door(fight[CRUSADER])) == (0, True)


def test_no_damage_at_deaths_door_makes_no_check():
    fight = Fight("classes.crusader.prot=100")
    fight[CRUSADER].hp = 0
    assert len(fight.use(SOLDIER, 0, 1, HIT, CRIT)) == 2
    assert is_alive(fight[CRUSADER])


def test_a_heal_ends_deaths_door_so_the_next_blow_makes_no_check():
    fight = Fight()
    fight[CRUSADER].hp = 0
    fight.use(VESTAL, 2, 1, 4)
    assert (fight[CRUSADER].hp, at_deaths_door(fight[CRUSADER])) == (4, False)
    fight.use(SOLDIER, 0, 1, HIT, CRIT)
    assert at_deaths_door(fight[CRUSADER])


def test_a_party_heal_rolls_for_each_member_and_stops_at_full_hp():
    fight = Fight()
    for unit, hp in enumerate((10, 32, 24, 0)):
        fight[unit].hp = hp
    fight.use(VESTAL, 3, 3, 1, 3, 3, 2)
    assert [fight[unit].hp for unit in range(4)] == [11, 33, 24, 2]


def test_a_blow_of_no_damage_can_stun():
    fight = Fight()
    fight.use(VESTAL, 1, 2, HIT, NO_CRIT, 4, 0)
    assert (fight[DEFENDER].hp, fight[DEFENDER].stunned) == (22, True)


def test_a_miss_or_a_killing_blow_makes_no_stun_check():
    fight = Fight()
    fight[SOLDIER].hp = 1
    assert len(fight.use(CRUSADER, 1, 1, MISS)) == 1
    assert len(fight.use(CRUSADER, 1, 1, HIT, CRIT)) == 2


def test_the_death_blow_check_comes_before_the_stun_check():
    fight = Fight()
    fight[CRUSADER].hp = 0
    fight.use(DEFENDER, 1, 1, HIT, CRIT, 67, 81)
    assert (is_alive(fight[CRUSADER]), fight[CRUSADER].stunned) == (True, False)


@pytest.mark.parametrize("order", [(CRUSADER, SOLDIER), (SOLDIER, CRUSADER)], ids=["this round", "next round"])
@pytest.mark.parametrize("stuns", [1, 2])
def test_stun_costs_exactly_one_turn_and_does_not_stack(order, stuns):
    fight = Fight("heroes=[crusader]", "monsters=[bone_soldier]")
    fight.order(*order)
    fight.battle.turn = order.index(CRUSADER)
    for _ in range(stuns):
        fight.use(CRUSADER, 1, 1, HIT, NO_CRIT, 6, 0)
    fight.told()
    while fight.battle.rounds < 4:
        fight.step()
    soldiers_turns = [line for line in fight.told() if line.startswith("Bone Soldier")]
    assert ["stunned" in line for line in soldiers_turns] == [True, False, False][: len(soldiers_turns)]
    assert len(soldiers_turns) >= 2


def test_a_resisted_stun_does_not_lift_an_earlier_one():
    fight = Fight()
    fight[DEFENDER].stunned = True
    fight.use(CRUSADER, 1, 2, HIT, NO_CRIT, 6, 100)
    assert fight[DEFENDER].stunned


def prot_by_round(fight, cast_in):
    prots = []
    for this_round in range(1, 7):
        if this_round in cast_in:
            fight.use(CRUSADER, 3, 1)
        seen = set()
        while fight.battle.rounds == this_round:
            seen.add(skills.prot_of(fight.tables, fight[CRUSADER]))
            fight.step()
            fight.told()
        prots += seen
    return prots


def test_a_buff_lasts_the_round_of_casting_and_the_next_two():
    assert prot_by_round(Fight(), cast_in=[2]) == [0, 20, 20, 20, 0, 0]


def test_casting_a_buff_again_restarts_it_and_does_not_stack():
    assert prot_by_round(Fight(), cast_in=[1, 3]) == [20, 20, 20, 20, 20, 0]


def test_a_skill_moves_its_user_only_as_far_as_the_line_goes():
    fight = Fight("classes.crusader.skills.smite.advance=-3", "classes.crusader.skills.holy_lance.advance=3")
    fight.kill(VESTAL_2)
    fight.use(CRUSADER, 0, 1, MISS)
    assert fight[CRUSADER].rank == 3
    fight.use(CRUSADER, 2, 2, MISS)
    assert fight[CRUSADER].rank == 1


def test_the_last_death_ends_the_battle_at_once():
    fight = Fight("monsters=[bone_soldier]")
    fight.order(CRUSADER)
    fight.step(action_of(0, 1), HIT, CRIT)
    assert (fight.battle.outcome, fight.battle.rounds) == (Outcome.HEROES_WIN, 1)
    assert not any("End of Round" in line for line in fight.told())
