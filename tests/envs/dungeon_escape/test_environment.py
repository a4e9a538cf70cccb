"""Escape as an environment: the known answers, rewards, the hidden immunity, scenarios and the Player."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adventure import CROSSBOW, FLAIL, KNIFE, MACE, SWORD, Adventure
from helpers import episode, same
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.envs.dungeon_escape import Alignment, Item, Weapon, WeaponType
from questgym.envs.dungeon_escape.view.names import ring_cells

CLASSIC, DEADLY = "questgym/DungeonEscape-v0", "questgym/DungeonEscapeDeadly-v0"
ARMOURY = [(action, 5) for action in range(CROSSBOW, SWORD + 1)]


def env_at(game, env_id=CLASSIC, **options):
    env = gym.make(env_id, **options).unwrapped
    env.reset(seed=0)
    state = env.get_state()
    game.quest.dice, game.quest.steps = state.state.dice, 0
    state.state = game.quest
    return env, env.set_state(state)


@pytest.mark.parametrize(("env_id", "wins", "steps"), [(CLASSIC, 0.270, 104.6), (DEADLY, 0.072, 69.7)])
def test_known_answers_for_random_play(env_id, wins, steps):
    """Each bound is about four standard errors of the difference between this sample and the reference's 45,000."""
    result = evaluate("random", env_id, 45_000)
    assert result.win_rate == pytest.approx(wins, abs=4 * (2 * wins * (1 - wins) / 45_000) ** 0.5)
    assert result.mean_length == pytest.approx(steps, abs=1.1)


def test_scripted_clears_its_marks_without_an_illegal_action():
    assert evaluate("scripted", CLASSIC, 3000, strict=True).mean_return_ci[0] > 0.82
    assert evaluate("scripted", DEADLY, 3000, strict=True).win_rate_ci[0] > 0.60


@given(st.integers(0, 2**32), st.sampled_from([CLASSIC, DEADLY]))
def test_every_step_costs_the_same_and_the_last_adds_the_outcome(seed, env_id):
    *steps, last = episode(gym.make(env_id), seed)[1:]
    assert {step[1] for step in steps} == {-0.002}
    assert last[1] == (0.998 if last[-1]["is_success"] else -1.002)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_nothing_that_is_handed_out_or_shown_reveals_the_immunity(mode):
    outputs = []
    for immune_to in range(FLAIL, SWORD + 1):
        env, start = env_at(
            Adventure(weapons=ARMOURY).facing(500, immune_to), render_mode=mode, shaping=1, shaping_discount=1
        )
        outputs.append([start, env.render(), env.step(KNIFE), env.step(CROSSBOW), env.render(), env.action_masks()])
    assert all(same(output, outputs[0]) for output in outputs)


def immunities(env):
    state, counts = env.get_state(), Counter()
    for seed in range(600):
        env.set_state(state, seed)
        counts[int(env.get_state().state.enemy.immunity) + KNIFE] += 1
    env.set_state(state)
    return counts


def test_a_seed_redraws_the_immunity_evenly_among_the_types_not_ruled_out():
    env, _ = env_at(Adventure(weapons=ARMOURY).facing(500, immune_to=MACE))
    assert sorted(immunities(env)) == list(range(CROSSBOW, SWORD + 1))
    for action in (KNIFE, CROSSBOW, SWORD):
        env.step(action)
    counts = immunities(env)
    assert sorted(counts) == list(range(FLAIL, SWORD))
    assert min(counts.values()) > 115
    seen = env.features(env.step(MACE)[0])
    assert immunities(env) == {MACE: 600}
    proved = [name for name, value in seen.items() if value and name.endswith(("works", "immune"))]
    assert proved == ["weapon_1_works", "weapon_2_works", "weapon_5_immune", "weapon_7_works"]


def test_the_observation_holds_what_he_knows():
    game = Adventure(hp=40, xp=30, alignment=1, position=21, bag=[1, 2, 1], weapons=[(FLAIL, 10)], explored=True)
    env, (observation, _) = env_at(game.facing(70))
    expected = {"hp": 0.4, "xp": 1.5, "enough_xp": 1, "evil": 1, "explored": 1, "small_potions": 0.2}
    expected |= {"large_potions": 0.4, "relics": 0.2, "has_relic": 1, "bag_slots": 1, "in_battle": 1, "enemy_hp": 0.7}
    expected |= {"weapon_1_held": 1, "weapon_1_modifier": 0.1, "weapon_1_equipped": 1, "weapon_3_held": 1}
    expected |= {"weapon_3_modifier": 0.5, "position": 0.75, "graveyard": 1, "ahead_4_exit": 1, "to_exit": 4 / 28}
    expected |= {"to_cathedral": 0.5, "to_graveyard": 17 / 28, "to_well": 11 / 28, "max_hp": 1, "exit_xp": 1}
    expected |= {"weapon_3_strongest": 1, "attacks_needed": 70 / 13.5 / 5}
    expected |= {"attack_die": 0.3, "strike_die": 0.5, "run_chance": 1, "small_potion_hp": 0.05, "large_potion_hp": 0.1}
    assert {name: value for name, value in env.features(observation).items() if value} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"board": "S**W"}, "board: has no Exit"),
        ({"board": "SSWE"}, "one Start"),
        ({"board": "SWXE"}, "'X' is no kind of space"),
        ({"board": "SWE"}, "4 to 64 spaces"),
        ({"board": "SW\nE*"}, "one line"),
        ({"board": "S**E"}, "can never be reached"),
        ({"events": {"item": 0}}, "no relic"),
        ({"player": {"max_xp": 10}}, "above player.max_xp"),
    ],
)
def test_a_scenario_that_cannot_be_won_is_refused(change, message):
    with pytest.raises(QuestGymError, match=message):
        gym.make(CLASSIC, scenario={"extends": "classic", **change})


def test_a_board_may_be_typed_loosely_and_start_anywhere():
    env = gym.make(CLASSIC, scenario={"extends": "classic", "board": " w * s e\n"}).unwrapped
    env.reset(seed=0)
    assert (env.scenario.board, env.player.position) == ("W*SE", 2)


@given(st.integers(4, 64))
def test_any_board_is_drawn_as_a_chain_of_neighbouring_cells(spaces):
    cells = ring_cells(spaces)
    assert len(set(cells)) == spaces
    assert set(np.abs(np.diff(cells, axis=0)).sum(axis=1)) == {1}


def test_the_player_shows_the_seven_traits_as_they_change():
    env, _ = env_at(Adventure(hp=50, xp=6, position=3, bag=[1, 0, 2], weapons=[(MACE, 7), (MACE, 3)]))
    player, knife = env.player, Weapon(WeaponType.KNIFE, 2)
    assert (player.hp, player.xp, player.position, player.alignment) == (50, 6, 3, Alignment.GOOD)
    assert player.weapons == [knife, Weapon(WeaponType.MACE, 3), Weapon(WeaponType.MACE, 7)]
    assert (player.equipped_weapon, player.bag) == (knife, [Item.SMALL_POTION, Item.MAGIC_RELIC, Item.MAGIC_RELIC])
    player.use_item("Small Potion")
    assert (player.hp, len(player.bag), player.change_alignment()) == (55, 2, Alignment.EVIL)
    assert env.features(env.step(2)[0])["evil"] == 1
    assert not hasattr(gym.make("questgym/DarkestCombat-v0").unwrapped, "player")


def test_the_players_methods_are_steps_of_the_same_rules():
    def armed():
        return env_at(Adventure(weapons=ARMOURY, hp=90, bag=[0, 2, 0]).facing(40, immune_to=FLAIL))[0]

    by_method, by_action = armed(), armed()
    damage = by_method.player.weapon_attack(WeaponType.MACE)
    assert (damage, by_method.player.equipped_weapon) == (40 - by_method.get_state().state.enemy.hp, Weapon(4, 5))
    assert 6 <= damage <= 11
    assert by_method.player.weapon_attack("flail") == 0
    by_method.player.use_item(Item.LARGE_POTION)
    assert by_method.player.run() is True
    for action in (MACE, FLAIL, 4, 2):
        by_action.step(action)
    assert by_method.get_state() == by_action.get_state()


def test_what_the_player_cannot_do_is_refused_and_costs_nothing():
    calm, fighting = env_at(Adventure(bag=[0, 0, 1]))[0], env_at(Adventure().facing(9))[0]
    refusals = [
        (calm, lambda player: player.run(), "no enemy"),
        (calm, lambda player: player.weapon_attack("knife"), "no enemy"),
        (calm, lambda player: player.use_item("magic relic"), "carried to the Exit"),
        (calm, lambda player: player.use_item("small potion"), "no Small Potion"),
        (fighting, lambda player: player.weapon_attack("Broad Sword"), "no Broad Sword"),
        (fighting, lambda player: player.weapon_attack("knif"), "did you mean 'knife'"),
    ]
    for env, deed, message in refusals:
        before = env.get_state()
        with pytest.raises(QuestGymError, match=message):
            deed(env.player)
        assert env.get_state() == before
