"""Each rule of a quest, with dice that the test dictates."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adventure import (
    CROSSBOW,
    ENEMY,
    EVIL,
    EXPLORE,
    FLAIL,
    GOOD,
    ILLEGAL,
    ITEM,
    KNIFE,
    LARGE,
    MACE,
    RUN,
    SMALL,
    SWORD,
    TRAVEL,
    WEAPON,
    Adventure,
)
from questgym.envs.dungeon_escape.player import weapons_of
from questgym.envs.dungeon_escape.state import Outcome, in_battle

WELLS, CATHEDRALS, GRAVEYARDS, EXIT = (4, 17), (7, 14), (10, 21), 25
PLAIN = sorted(set(range(28)) - {*WELLS, *CATHEDRALS, *GRAVEYARDS, EXIT})
SURE_RUN = 1


def land_on(space, *values, **fields):
    return Adventure(position=(space - 1) % 28, **fields).step(TRAVEL, 1, *values)


def test_he_starts_good_and_whole_on_start_with_a_knife_and_an_empty_bag_of_five():
    game = Adventure()
    assert (game.hp, game.xp, game.position, game.alignment, game.bag_slots) == (100, 0, 0, GOOD, 5)
    assert (game.bag.tolist(), list(map(str, weapons_of(game.quest)))) == ([0, 0, 0], ["Knife +2"])
    assert (game.equipped, game.equipped_modifier, game.legal) == (0, 2, [TRAVEL, EXPLORE])


def test_travel_is_1d6_round_and_round_and_spaces_passed_do_not_act():
    game = Adventure(position=24, xp=20, bag=[0, 0, 1]).step(TRAVEL, 6, ITEM, 1)
    assert (game.asked[0], game.position, game.outcome) == ((1, 6), 2, Outcome.UNDECIDED)
    assert game.step(TRAVEL, 6, ITEM, 1).xp == 20


@given(st.sampled_from(CATHEDRALS + GRAVEYARDS), st.sampled_from([GOOD, EVIL]), st.integers(1, 100))
def test_a_shrine_gives_or_takes_a_fifth_of_current_hp_rounded_up(space, alignment, hp):
    sign = 1 if (space in CATHEDRALS) == (alignment == GOOD) else -1
    assert land_on(space, hp=hp, alignment=alignment).hp == min(hp + sign * math.ceil(hp / 5), 100)


@pytest.mark.parametrize(("space", "alignment"), [(7, EVIL), (14, EVIL), (10, GOOD), (21, GOOD)])
def test_a_shrine_can_kill(space, alignment):
    assert land_on(space, hp=1, alignment=alignment).outcome == Outcome.DEAD
    assert land_on(space, hp=2, alignment=alignment).outcome == Outcome.UNDECIDED


@pytest.mark.parametrize("space", WELLS)
def test_a_well_gives_2_xp_and_flips_the_alignment_each_time_it_acts(space):
    game = land_on(space)
    assert (game.xp, game.alignment) == (2, EVIL)
    game.step(EXPLORE)
    assert (game.xp, game.alignment) == (4, GOOD)


@pytest.mark.parametrize(
    ("xp", "relics", "says"),
    [
        (20, 1, "Yarra escapes the dungeon"),
        (19, 1, "needs 1 more XP."),
        (20, 0, "needs a Magic Relic."),
        (0, 0, "needs 20 more XP and a Magic Relic."),
    ],
)
def test_the_exit_asks_20_xp_and_a_relic_held_and_says_what_is_missing(xp, relics, says):
    game = land_on(EXIT, xp=xp, bag=[0, 0, relics])
    assert says in game.told()[-1]
    assert (game.outcome == Outcome.ESCAPED) == ("escapes" in says)
    assert game.legal == [TRAVEL]


@pytest.mark.parametrize("space", PLAIN)
def test_any_other_space_brings_an_enemy_an_item_or_a_weapon_a_third_each(space):
    assert in_battle(land_on(space, ENEMY, 1, 1).quest)
    assert land_on(space, ITEM, 1).bag.sum() == 1
    game = land_on(space, WEAPON, 1, 1)
    assert (len(weapons_of(game.quest)), game.asked[1:]) == (2, [(1, 3), (1, 6), (1, 20)])


def test_exploring_is_once_for_each_landing():
    game = Adventure().step(EXPLORE, ITEM, 3)
    assert game.legal == [TRAVEL]
    assert EXPLORE in game.step(TRAVEL, 1, ITEM, 3).legal


@pytest.mark.parametrize("way_out", [(KNIFE, 6), (RUN, SURE_RUN)], ids=["won", "fled"])
def test_a_battle_does_not_use_up_the_exploring_or_give_it_back(way_out):
    game = land_on(1, ENEMY, 1, 1).step(*way_out)
    assert game.step(EXPLORE, ENEMY, 1, 1).step(*way_out).legal == [TRAVEL]


def test_the_six_types_are_found_and_every_weapon_joins_the_collection():
    game = Adventure()
    for roll, modifier in [*zip(range(1, 7), range(15, 21), strict=True), (1, 3), (1, 3)]:
        game.quest.explored = False
        game.step(EXPLORE, WEAPON, roll, modifier)
    assert ", ".join(map(str, weapons_of(game.quest))) == (
        "Knife +2, Crossbow +3, Crossbow +3, Crossbow +15, Flail +16, Whip +17, Mace +18, Staff +19, Broad Sword +20"
    )


@given(st.lists(st.tuples(st.integers(CROSSBOW, SWORD), st.sampled_from([0, 1, 99])), min_size=12, max_size=50))
def test_no_weapon_of_a_long_collection_is_lost(found):
    held = [(KNIFE + weapon.type, weapon.modifier) for weapon in weapons_of(Adventure(weapons=found).quest)]
    assert held == [(KNIFE, 2), *sorted(found)]


@pytest.mark.parametrize(("roll", "bag"), [(1, [1, 0, 0]), (2, [0, 1, 0]), (3, [0, 0, 1])])
def test_the_three_items_are_equally_likely(roll, bag):
    game = land_on(1, ITEM, roll)
    assert (game.asked[-1], game.bag.tolist()) == ((1, 3), bag)


@pytest.mark.parametrize(("held", "slots", "after"), [(4, 5, 5), (5, 5, 10), (9, 10, 10), (10, 10, 15)])
def test_the_bag_grows_by_five_when_a_find_does_not_fit(held, slots, after):
    game = land_on(1, ITEM, 2, bag=[held - 1, 0, 1], bag_slots=slots)
    assert (game.bag.sum(), game.bag_slots) == (held + 1, after)


@pytest.mark.parametrize(
    ("potion", "hp", "after"), [(SMALL, 50, 55), (LARGE, 50, 60), (LARGE, 95, 100), (SMALL, 100, 100)]
)
def test_a_potion_heals_up_to_full_and_is_used_up_even_there(potion, hp, after):
    game = Adventure(hp=hp, bag=[1, 1, 0]).step(potion)
    assert (game.hp, game.legal) == (after, [TRAVEL, EXPLORE, SMALL + LARGE - potion])


@pytest.mark.parametrize(("xp", "most"), [(0, 5), (1, 5), (7, 35), (1_000_000, 5_000_000)])
def test_an_enemy_has_up_to_five_hp_for_each_xp_and_does_not_strike_as_it_appears(xp, most):
    game = land_on(1, ENEMY, most, 1, xp=xp)
    assert (game.asked[2], game.enemy.hp, game.hp) == ((1, most), most, 100)


def test_an_enemy_is_immune_to_one_of_the_six_types_and_never_the_knife():
    games = [land_on(1, ENEMY, 1, roll) for roll in range(1, 7)]
    assert [game.enemy.immunity for game in games] == [1, 2, 3, 4, 5, 6]
    assert games[0].asked[-1] == (1, 6)


def test_an_attack_uses_and_equips_the_best_of_its_type_for_1d6_plus_its_modifier():
    game = Adventure(weapons=[(MACE, 4), (MACE, 9), (MACE, 2), (FLAIL, 20)]).facing(50).step(MACE, 3, 7)
    assert (game.asked, game.enemy.hp, game.hp) == ([(1, 6), (1, 10)], 38, 93)
    assert (game.equipped, game.equipped_modifier) == (MACE - KNIFE, 9)


def test_an_immune_enemy_takes_nothing_and_that_type_stays_legal():
    game = Adventure(weapons=[(CROSSBOW, 20)], bag=[0, 1, 1]).facing(5, immune_to=CROSSBOW).step(CROSSBOW, 6, 1)
    assert (game.enemy.hp, game.hp, game.legal) == (5, 99, [RUN, LARGE, KNIFE, CROSSBOW])
    assert "immune" in game.told()[0]


@pytest.mark.parametrize(("xp", "after"), [(0, 0), (1, 2), (2, 3), (10, 13), (11, 15), (900_000, 1_000_000)])
def test_a_kill_raises_xp_by_30_percent_rounded_up_and_the_dead_do_not_strike(xp, after):
    game = Adventure(xp=xp).facing(3).step(KNIFE, 1)
    assert (game.xp, game.hp, in_battle(game.quest)) == (after, 100, False)


def test_a_well_too_stops_at_a_million_xp():
    assert land_on(4, xp=999_999).xp == 1_000_000


@pytest.mark.parametrize(("roll", "bag"), [(1, [1, 1, 1]), (2, [1, 1, 1]), (3, [2, 0, 1]), (4, [2, 1, 0])])
def test_running_loses_any_one_item_even_a_relic(roll, bag):
    game = Adventure(bag=[2, 1, 1]).facing(9).step(RUN, 100, roll)
    assert (game.asked[1], game.bag.tolist(), game.hp, in_battle(game.quest)) == ((1, 4), bag, 100, False)


def test_running_with_an_empty_bag_loses_nothing():
    assert Adventure().facing(9).step(RUN, SURE_RUN).bag.tolist() == [0, 0, 0]


def test_in_deadly_running_works_half_the_time_and_a_failure_costs_a_d20_blow_but_no_item():
    game = Adventure(scenario="deadly", bag=[0, 0, 1]).facing(9).step(RUN, 51, 20)
    assert (game.asked, game.hp, game.bag.sum()) == ([(1, 100), (1, 20)], 80, 1)
    assert not in_battle(game.step(RUN, 50, 1).quest)


def test_the_enemy_strikes_after_a_potion_and_after_an_illegal_action():
    assert Adventure(hp=50, bag=[0, 1, 0]).facing(9).step(LARGE, 3).step(ILLEGAL, 4).hp == 53


def test_an_illegal_action_on_the_board_wastes_only_the_step():
    game, expected = Adventure().step(ILLEGAL), Adventure(steps=1)
    assert game.quest == expected.quest


def test_a_blow_that_takes_the_last_hp_kills():
    game = Adventure(hp=4).facing(99).step(KNIFE, 1, 10)
    assert (game.hp, game.outcome) == (0, Outcome.DEAD)
    assert game.told()[-1].startswith("Yarra dies")


def test_step_1000_runs_out_only_a_game_that_it_leaves_undecided():
    assert land_on(EXIT, steps=998).outcome == Outcome.UNDECIDED
    assert land_on(EXIT, steps=999).outcome == Outcome.OUT_OF_STEPS
    assert land_on(EXIT, steps=999, xp=20, bag=[0, 0, 1]).outcome == Outcome.ESCAPED


def test_what_was_proved_against_one_enemy_is_forgotten_with_it():
    game = Adventure(weapons=[(SWORD, 1)]).facing(9).step(SWORD, 1, 1).step(RUN, SURE_RUN)
    assert not game.step(EXPLORE, ENEMY, 1, 1).enemy.proofs.any()


def test_the_board_is_drawn_as_a_ring():
    game = Adventure(position=27)
    assert [row[:15] for row in game.narrator.status(game.quest).splitlines()[:8]] == [
        "S * * * W * * C",
        "@             *",
        "*             *",
        "E             G",
        "*             *",
        "*             *",
        "*             *",
        "G * * * W * * C",
    ]


def test_a_scenario_may_limit_the_types_that_are_found_and_that_enemies_are_immune_to():
    quest = Adventure("weapons.types=2").step(TRAVEL, 1, WEAPON, 2, 7)
    assert quest.asked[2] == (1, 2)
    assert quest.step(EXPLORE, ENEMY, 1, 2).asked[-1] == (1, 2)


def test_a_find_past_the_most_of_its_kind_is_left_behind():
    quest = Adventure("items.most_of_each=1").step(TRAVEL, 1, ITEM, 1).step(EXPLORE, ITEM, 1)
    assert list(quest.bag) == [1, 0, 0]
    assert list(quest.step(TRAVEL, 1, ITEM, 2).bag) == [1, 1, 0]
