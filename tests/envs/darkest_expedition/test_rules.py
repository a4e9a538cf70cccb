"""The rules of an expedition, by example and by property."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from delve import HARMLESS, Delve
from helpers import legal_actions
from questgym.envs.core.game import Result
from questgym.envs.darkest_combat.state import MOVE_SLOT, PASS, action_of
from questgym.envs.darkest_expedition.state import CAMP, FIRST_BEARER, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH, Stage

ID = "questgym/DarkestExpedition-v0"
EFFECTS = ("strong_good", "mild_good", "mild_bad", "strong_bad")
KEYS = ("heal", "stress", "damage", "prot", "speed")


def every_curio(**effect):
    return [f"curios.{name}.{key}={effect.get(key, 0)}" for name in EFFECTS for key in KEYS]


def only_prize(**prize):
    return [*(f"prizes.gift.{key}={amount}" for key, amount in prize.items()), 'doors.easy.prizes=["gift"]']


def test_the_stops_come_round_in_order_with_no_camp_before_the_first_room():
    delve, met = Delve(*HARMLESS, *only_prize(damage=1), "rooms=[100, 100]"), []
    while not delve.batch.ended[0]:
        met += [] if delve.it.stage == Stage.BATTLE else [(delve.it.stage, delve.legal)]
        delve.step(delve.legal[0])
    curio, doors = (Stage.CURIO, [LEAVE, TOUCH]), (Stage.DOORS, [25, 26, 27])
    assert met == [curio, doors, (Stage.TRINKET, [28, 29, 30, 31]), curio, (Stage.CAMP, [PRESS_ON, CAMP]), doors]
    assert delve.batch.report[["result", "success", "terminated"]].tolist() == [(Result.WON, True, True)]
    assert delve.told()[-1] == "The dungeon is won, with 2 of 2 rooms cleared."


def test_each_room_pays_a_twelfth():
    delve = Delve(*HARMLESS)
    assert delve.go_to(Stage.BATTLE) == 0
    assert delve.go_to(Stage.CURIO) == pytest.approx(1 / 12, abs=1e-6)
    assert delve.go_to(Stage.VICTORY) == pytest.approx(11 / 12, abs=1e-6)


def test_wounds_stress_and_ranks_last_and_stuns_buffs_and_doses_do_not():
    delve = Delve(*HARMLESS)
    delve.go_to(Stage.BATTLE)
    own_rank = next(rank for rank in range(1, 5) if delve.look()[f"ally_{rank}_acting"])
    delve.step(action_of(MOVE_SLOT, 1 + own_rank % 4))
    ranks, vestal = delve.heroes["rank"].tolist(), delve.heroes[3]
    vestal.hp, vestal.stress, vestal.afflicted, vestal.buff_prot, vestal.buff_rounds = 0, 120, True, 20, 50
    delve.it.battle.units[4].bleed[:] = 5  # It dies at its next turn, while the heroes waste theirs.
    delve.heroes[0].blight[2] = 1
    while delve.it.stage == Stage.BATTLE:
        delve.step(PASS)
    assert ranks != [1, 2, 3, 4]
    assert delve.heroes["rank"].tolist() == ranks
    assert (vestal.hp, vestal.stress, vestal.afflicted) == (0, 120, True)
    assert not any(delve.heroes[name].any() for name in ("stunned", "buff_prot", "buff_rounds", "bleed", "blight"))


def test_dread_adds_stress_at_the_end_of_each_round_from_the_sixth():
    delve, stress = Delve(*HARMLESS, "dread={from_round=6, stress=5}"), {}
    delve.go_to(Stage.BATTLE)
    while delve.it.battle.rounds < 9:
        stress[int(delve.it.battle.rounds)] = delve.heroes["stress"].tolist(), round(6 * delve.look()["calm"])
        delve.step(PASS)
    assert [stress[each] for each in (1, 5, 6, 7, 8)] == [
        ([0] * 4, 5),
        ([0] * 4, 1),
        *(([5 * i] * 4, 0) for i in range(3)),
    ]
    assert any(line.startswith("Dread sets in: Crusader stress +5") for line in delve.told())


def test_a_battle_at_its_limit_of_rounds_truncates():
    delve = Delve(*HARMLESS, "max_rounds=2")
    delve.go_to(Stage.BATTLE)
    while not delve.batch.ended[0]:
        delve.step(PASS)
    assert delve.batch.report[["terminated", "truncated", "score"]].tolist() == [(False, True, 0)]


def test_a_camp_burns_firewood_heals_up_to_full_and_needs_firewood():
    delve = Delve(*HARMLESS, *only_prize(speed=1), "firewood=1", "camp.heal=50", "camp.stress=-30")
    delve.go_to(Stage.CAMP)
    full = delve.heroes["hp"].tolist()
    delve.heroes["hp"], delve.heroes["stress"] = [0, 1, full[2] - 1, full[3]], [0, 10, 30, 150]
    delve.step(CAMP)
    assert delve.heroes["hp"].tolist() == [full[0] // 2, 1 + full[1] // 2, full[2], full[3]]
    assert (delve.heroes["stress"].tolist(), delve.it.firewood) == ([0, 0, 0, 120], 0)
    delve.go_to(Stage.CURIO)
    delve.step(LEAVE)
    assert delve.it.stage == Stage.DOORS


def test_firewood_is_kept_and_asks_for_no_bearer():
    delve = Delve(*HARMLESS, *only_prize(firewood=2), "firewood=1")
    delve.go_to(Stage.BATTLE)
    delve.fight()
    assert (delve.it.stage, delve.it.firewood) == (Stage.CURIO, 3)


def test_a_trinket_goes_for_good_to_the_hero_in_that_rank_alone():
    delve = Delve(*HARMLESS, *only_prize(damage=4, prot=25, speed=3))
    before = delve.look()
    delve.go_to(Stage.TRINKET)
    delve.step(FIRST_BEARER + delve.heroes[1].rank - 1)
    delve.go_to(Stage.DOORS)
    figures = {"damage_min": 20, "damage_max": 20, "prot": 100, "speed": 10}
    gained = {
        (rank, name): round(scale * (delve.look()[f"ally_{rank}_{name}"] - before[f"ally_{rank}_{name}"]))
        for rank in range(1, 5)
        for name, scale in figures.items()
    }
    assert {key: each for key, each in gained.items() if each} == {
        (2, "damage_min"): 4,
        (2, "damage_max"): 4,
        (2, "prot"): 25,
        (2, "speed"): 3,
    }


def test_a_monster_grows_by_its_rooms_strength_times_its_doors():
    delve = Delve('monsters=["bone_soldier"]', "rooms=[200]", "doors.hard.strength=150", "classes.bone_soldier.hp=10",
                  "classes.bone_soldier.damage=[3, 7]")  # fmt: skip
    delve.step(LEAVE, FIRST_DOOR + 2)
    seen = delve.look()
    assert round(50 * seen["enemy_1_max_hp"]) == 30
    assert [round(20 * seen[f"enemy_1_damage_{end}"]) for end in ("min", "max")] == [13, 17]


@given(st.integers(0, 10**6), st.integers(0, 2))
def test_a_door_shows_the_monsters_and_the_prize_behind_it(seed, door):
    delve = Delve(seed=seed)
    delve.step(LEAVE)
    shown = delve.look()
    delve.step(FIRST_DOOR + door)
    found = delve.look()
    for place, unit in enumerate(delve.it.battle.units[4:]):  # A quick one may already have changed its rank.
        monster, enemy = f"door_{door + 1}_monster_{place + 1}", f"enemy_{unit.rank}"
        figures = found[f"{enemy}_max_hp"], (found[f"{enemy}_damage_min"] + found[f"{enemy}_damage_max"]) / 2
        assert (shown[f"{monster}_hp"], shown[f"{monster}_damage"]) == pytest.approx(figures)
    assert all(shown[f"door_{door + 1}_{name}"] == found[name] for name in found if name.startswith("prize_"))
    assert not any(each for name, each in found.items() if name.startswith("door_"))


def test_a_curio_can_wound_and_kill_and_so_end_it():
    delve = Delve('heroes=["vestal"]', "classes.vestal.death_blow_resist=-1", *every_curio(heal=-10))
    delve.heroes[0].hp = 0
    delve.step(TOUCH)
    assert delve.batch.report[["result", "terminated"]].tolist() == [(Result.LOST, True)]
    assert delve.told()[-1] == "The party is lost, with 0 of 12 rooms cleared."


def test_each_deal_of_effects_is_as_likely_and_lasts():
    harmless = {"extends": "classic", "rooms": [1] * 40, "curios": {name: dict.fromkeys(KEYS, 0) for name in EFFECTS}}
    envs = gym.make_vec(ID, 1200, scenario=harmless | {"monsters": ["bone_soldier"]})
    envs.reset(seed=0)
    known = np.zeros((1200, 4), int)
    for _ in range(120):
        masks = envs.action_masks()
        envs.step(np.where(masks[:, TOUCH], TOUCH, masks.argmax(axis=1)))
        effects = envs.get_state()["state"]["effects"]
        assert (effects == known)[known != 0].all()
        known = effects
    deals = Counter(map(tuple, known[known.all(axis=1)].tolist()))
    assert {tuple(sorted(deal)) for deal in deals} == {(1, 2, 3, 4)}
    assert len(deals) == 24
    assert 25 < min(deals.values()) <= max(deals.values()) < 80


@pytest.mark.parametrize(("scenario", "remembers"), [("classic", True), ("forgetful", False)])
def test_what_a_curio_proved_is_shown_on_the_next_step_and_later_only_on_classic(scenario, remembers):
    delve = Delve(*HARMLESS, scenario=scenario)
    name = f"proved_kind_{delve.it.curio + 1}"
    assert delve.look()[name] == 0
    delve.step(TOUCH)
    proved = {1: 1, 2: 0.5, 3: -0.5, 4: -1}[delve.it.effects[delve.it.curio]]
    assert delve.look()[name] == proved
    delve.step(FIRST_DOOR)
    assert delve.look()[name] == proved * remembers


@pytest.mark.parametrize("stage", [Stage.CURIO, Stage.CAMP, Stage.DOORS, Stage.TRINKET])
def test_between_battles_an_illegal_action_does_what_the_first_legal_one_does(stage):
    first, second = (Delve(*HARMLESS, *only_prize(prot=5)) for _ in range(2))
    for delve, action in ((first, None), (second, 0)):
        delve.go_to(stage)
        delve.step(delve.legal[0] if action is None else action)
    assert first.it.tobytes() == second.it.tobytes()
    assert [delve.batch.report["illegal"][0] for delve in (first, second)] == [False, True]


@given(st.integers(0, 10**6))
def test_the_dead_stay_dead_rooms_stay_cleared_and_the_return_is_their_share(seed):
    env, rng, total = gym.make(ID), np.random.default_rng(seed), 0.0
    (_, info), dead, cleared, ended = env.reset(seed=seed), set(), 0, False
    while not ended:
        _, reward, terminated, truncated, info = env.step(legal_actions(info["action_mask"], rng))
        now = set(np.flatnonzero(env.unwrapped.get_state()["state"]["battle"]["units"]["rank"][:4] == 0))
        assert dead <= now
        assert info["cleared"] - cleared in (0, 1)
        dead, cleared, total, ended = now, info["cleared"], total + reward, terminated or truncated
    assert total == pytest.approx(cleared / 12, abs=1e-5)
    assert len(dead) == 4 or truncated or cleared == 12


def test_every_event_of_a_battle_shows_the_party_in_battle():
    delve = Delve()
    delve.step(LEAVE)
    delve.events.clear()
    delve.step(FIRST_DOOR)
    assert len(delve.events) > 1
    assert {event.state.stage for event in delve.events} == {Stage.BATTLE}


def test_the_narration_says_how_a_curio_leaves_each_hero():
    delve = Delve(*every_curio(heal=-50, stress=10), 'heroes=["vestal", "jester"]')
    delve.step(TOUCH)
    assert "Vestal: 12/24 HP, stress 10. Jester: 10/19 HP, stress 10." in delve.told()
