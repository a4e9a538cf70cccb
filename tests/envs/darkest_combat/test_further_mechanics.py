"""Sweep, bleed, blight, shove, cure and stress; the classes that carry them; and the gauntlet."""

from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

from fight import CRIT, HIT, MISS, NO_CRIT, Fight
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.envs.darkest_combat import AttackSkill
from questgym.envs.darkest_combat.state import Outcome, is_alive
from questgym.envs.darkest_combat.view.sprites import ADVENTURER, FIEND, silhouette

GAUNTLET = "questgym/DarkestCombatGauntlet-v0"
CRUSADER, HIGHWAYMAN, DOCTOR, JESTER, BRAWLER, SPITTER, ACOLYTE, COURTIER = range(8)


def motley(*changes):
    heroes = "heroes=[crusader, highwayman, plague_doctor, jester]"
    return Fight(heroes, "monsters=[cultist_brawler, spitter, cultist_acolyte, bone_courtier]", *changes)


def hp_on_each_turn(fight, unit, turns, *values):
    hps = []
    for _ in range(turns):
        fight.order(CRUSADER if unit != CRUSADER else JESTER, unit, HIGHWAYMAN)
        fight.step(-1, *values)
        hps.append(fight[unit].hp)
    return hps


def test_a_sweep_strikes_those_who_stood_in_its_ranks_front_first_each_with_its_own_checks():
    fight = motley()
    fight[BRAWLER].hp = 1
    fight.use(HIGHWAYMAN, 2, 1, HIT, NO_CRIT, 10, MISS, HIT, CRIT)
    assert [fight[unit].hp for unit in (BRAWLER, SPITTER, ACOLYTE, COURTIER)] == [0, 7, 13 - 6, 10]
    assert fight.told() == [
        "Highwayman uses Grapeshot on all in its reach: hit on Cultist Brawler for 4 damage; Cultist Brawler dies;"
        " miss on Spitter; critical hit on Cultist Acolyte for 6 damage."
    ]


def test_a_sweep_has_one_legal_action_the_frontmost_that_it_strikes():
    fight = motley()
    assert fight.targets(DOCTOR, 1) == [3]
    fight.kill(BRAWLER, SPITTER)
    assert fight.targets(DOCTOR, 1) == []


def test_bleed_hurts_at_the_start_of_three_turns_stunned_or_not_and_ignores_prot():
    fight = motley("classes.cultist_brawler.prot=100")
    fight.use(HIGHWAYMAN, 3, 1, HIT, NO_CRIT, 5, 80)
    fight[BRAWLER].stunned = True
    assert fight.seen()["enemy_1_due_3"] == 0.1
    assert hp_on_each_turn(fight, BRAWLER, 4) == [13, 11, 9, 9]
    assert "Cultist Brawler takes 2 damage from bleed or blight (13/15 HP)." in fight.told()


def test_doses_stack_each_with_its_own_timer():
    fight = motley("classes.cultist_brawler.prot=100", "classes.cultist_brawler.hp=100")
    fight.use(HIGHWAYMAN, 3, 1, HIT, CRIT, 0)
    assert hp_on_each_turn(fight, BRAWLER, 1) == [98]
    fight.use(HIGHWAYMAN, 3, 1, HIT, CRIT, 0)
    fight.use(DOCTOR, 0, 1, HIT, CRIT, 0)
    assert hp_on_each_turn(fight, BRAWLER, 4) == [89, 80, 73, 73]


def test_all_that_is_due_is_one_blow_with_one_death_blow_check():
    fight = motley()
    fight[DOCTOR].hp, fight[DOCTOR].bleed[:], fight[DOCTOR].blight[:] = 1, 2, 3
    hp_on_each_turn(fight, DOCTOR, 1)
    hp_on_each_turn(fight, DOCTOR, 1, 67)
    assert (is_alive(fight[DOCTOR]), fight.acting) == (True, DOCTOR)
    hp_on_each_turn(fight, DOCTOR, 1, 68)
    assert (is_alive(fight[DOCTOR]), fight.acting) == (False, HIGHWAYMAN)


def test_blight_can_end_the_battle():
    fight = motley()
    fight.kill(BRAWLER, ACOLYTE, COURTIER)
    fight[SPITTER].blight[0] = 7
    hp_on_each_turn(fight, SPITTER, 1)
    assert fight.battle.outcome == Outcome.HEROES_WIN


@pytest.mark.parametrize(("blow", "bonus"), [((HIT, NO_CRIT, 6), 0), ((HIT, CRIT), 20)])
@pytest.mark.parametrize("over", [0, 1])
def test_effects_are_checked_after_the_stun_in_the_order_bleed_blight_shove(blow, bonus, over):
    effects = [f"classes.crusader.skills.stunning_blow.{key}=1" for key in ("bleed", "blight", "shove")]
    resists = {"stun": 30, "bleed": 40, "blight": 50, "shove": 60}
    fight = motley(*effects, *(f"classes.cultist_brawler.{key}_resist={value}" for key, value in resists.items()))
    fight.use(CRUSADER, 1, 1, *blow, *(100 + bonus + over - resist for resist in resists.values()))
    brawler = fight[BRAWLER]
    assert [brawler.stunned, brawler.bleed[2], brawler.blight[2], brawler.rank - 1] == [1 - over] * 4


def test_a_shove_or_a_pull_goes_as_far_as_the_line_allows():
    fight = motley()
    fight.use(ACOLYTE, 1, 4, HIT, CRIT, 0)
    assert fight.line(0) == [CRUSADER, JESTER, HIGHWAYMAN, DOCTOR]
    fight.kill(DOCTOR)
    fight.use(ACOLYTE, 2, 2, HIT, CRIT, 0)
    assert fight.line(0) == [CRUSADER, HIGHWAYMAN, JESTER]


def test_cure_removes_bleed_and_blight():
    fight = motley()
    fight[JESTER].hp, fight[JESTER].bleed[:], fight[JESTER].blight[:] = 5, 2, 3
    fight.use(DOCTOR, 3, 4, 2)
    assert hp_on_each_turn(fight, JESTER, 2) == [7, 7]


def test_stress_comes_with_a_hit_and_no_check_to_heroes_only_and_a_tune_eases_it():
    fight = motley("classes.crusader.skills.smite.stress=50")
    fight.use(COURTIER, 0, 1, MISS)
    fight.use(COURTIER, 0, 1, HIT, CRIT)
    fight.use(CRUSADER, 0, 1, HIT, NO_CRIT, 6)
    assert (fight[CRUSADER].stress, fight[BRAWLER].stress) == (15, 0)
    assert [fight.use(JESTER, 3, 1) or fight[CRUSADER].stress for _ in range(2)] == [3, 0]


def test_from_100_stress_a_hero_is_afflicted_for_good_with_10_less_accuracy_and_dodge():
    fight = motley()
    for stress, afflicted in ((84, False), (85, True)):
        fight[CRUSADER].stress = stress
        fight.use(COURTIER, 0, 1, HIT, CRIT)
        assert fight[CRUSADER].afflicted == afflicted
    fight.use(JESTER, 3, 1)
    assert (fight.seen()["ally_1_stress"], fight.seen()["ally_1_afflicted"]) == (0.88, 1)
    assert [len(fight.use(CRUSADER, 0, 1, *values)) for values in ((76,), (75, NO_CRIT, 6))] == [1, 3]
    assert [len(fight.use(COURTIER, 0, 1, *values)) for values in ((98,), (97, CRIT))] == [1, 2]


def test_at_200_stress_the_heart_fails_and_at_deaths_door_that_kills():
    fight = motley("classes.crusader.prot=100")
    for alive in (True, False):
        fight[CRUSADER].stress = 190
        fight.use(COURTIER, 0, 1, HIT, CRIT)
        assert (fight[CRUSADER].hp, fight[CRUSADER].stress, is_alive(fight[CRUSADER])) == (0, 150, alive)


def describe(unit):
    def skill_text(skill):
        ranks = "".join(map(str, skill.from_ranks))
        if isinstance(skill, AttackSkill):
            ranks += f">{''.join(map(str, skill.target_ranks))} {skill.accuracy:g} {skill.damage_mod}"
        keys = ("crit_mod", "sweep", "bleed", "blight", "shove", "stress", "advance", "cure")
        effects = [f"{key}={getattr(skill, key):g}" for key in keys if getattr(skill, key, 0)]
        effects += [key for key in ("stun", "heal") if getattr(skill, key, None)]
        return " ".join([ranks, *effects])

    stats = unit.hp, unit.dodge, unit.prot, unit.speed, unit.crit, *unit.damage
    resists = unit.stun_resist, unit.bleed_resist, unit.blight_resist, unit.shove_resist
    return [" ".join(f"{figure:g}" for figure in (*stats, *resists)), *map(skill_text, unit.slots.values())]


@pytest.mark.parametrize(
    ("key", "rows"),
    {
        "highwayman": "23 10 0 5 5 5 10 30 30 30 30; 123>12 85 15; 234>234 85 -25 crit_mod=10; 23>123 80 -60 sweep=1;"
        " 123>12 85 -15 bleed=2",
        "plague_doctor": "22 0 0 7 2 4 7 20 20 60 20; 234>12 95 -80 blight=5; 34>34 95 -90 sweep=1 blight=4;"
        " 34>34 95 -100 sweep=1 stun; 1234 cure=1 heal",
        "jester": "19 15 0 7 7 4 7 20 30 40 20; 1234>123 85 0 advance=1; 23>23 90 -50 sweep=1 bleed=2;"
        " 23>23 95 -33 bleed=3; 34 stress=-12",
        "bone_courtier": "10 12 0 8 0 2 4 10 200 10 10; 234>1234 92 0 stress=15; 12>12 62 0",
        "bone_arbalest": "15 5 0 5 0 3 7 10 200 10 25; 34>234 82 0 crit_mod=12; 12>12 72 -40 advance=-1",
        "cultist_brawler": "15 0 0 5 0 2 4 25 20 20 25; 12>12 72 0 crit_mod=12 bleed=1; 34>12 42 0 advance=1",
        "cultist_acolyte": "13 12 0 7 0 1 2 25 20 20 10; 1234>1234 82 0 stress=15; 234>34 82 0 shove=-2;"
        " 1234>12 82 0 shove=2",
        "spitter": "7 15 0 4 0 3 5 25 20 20 10; 34>1234 82 0 blight=1; 12>1234 72 -50 blight=1",
        "brigand_cutthroat": "12 2 15 3 0 4 8 25 20 20 25; 123>1234 72 0 bleed=1; 4>12 42 -50 advance=1",
    }.items(),
    ids=lambda text: text[:17],
)
def test_the_further_classes(key, rows):
    assert describe(Fight().scenario.classes[key]) == rows.split("; ")


def test_every_class_has_a_silhouette_of_its_own():
    assert len({ADVENTURER, FIEND, *(silhouette(key, True) for key in Fight().scenario.classes)}) == 2 + 13


def line_ups(count, **changes):
    envs = gym.make_vec(GAUNTLET, count, scenario={"extends": "gauntlet", **changes})
    envs.reset(seed=0)
    return list(map(tuple, envs.get_state()["state"]["units"]["kind"].tolist())), envs.scenario


def test_the_gauntlet_draws_every_class_into_every_rank_where_it_has_a_skill_and_no_other():
    for split in ("train", "test"):
        drawn, scenario = line_ups(2000, split=split)
        classes = list(scenario.classes.values())
        for place, kinds in enumerate(zip(*drawn, strict=True)):
            own = [i for i, each in enumerate(classes) if each.kind == ("hero" if place < 4 else "monster")]
            able = [i for i in own if any(place % 4 + 1 in skill.from_ranks for skill in classes[i].skills.values())]
            assert sorted(set(kinds)) == able
            assert min(Counter(kinds).values()) > 0.75 * 2000 / len(able)


def test_the_test_split_is_a_fifth_and_shares_no_line_up_with_train():
    small = {"heroes": ["any", "any"], "monsters": ["any"]}
    train, test, everything = (set(line_ups(4000, split=split, **small)[0]) for split in ("train", "test", "all"))
    assert (train & test, train | test, 5 * len(test)) == (set(), everything, len(everything))
    with pytest.raises(QuestGymError, match="too few line-ups"):
        gym.make(GAUNTLET, scenario={"extends": "classic", "split": "test"})


def test_on_the_gauntlet_only_a_policy_that_reads_the_observation_does_well():
    assert evaluate("random", GAUNTLET, 3000).win_rate_ci[1] < 0.15
    low, high = evaluate("scripted", GAUNTLET, 3000, strict=True).win_rate_ci
    assert 0.4 < low < high < 0.7
    rng = np.random.default_rng(0)
    for order in (-np.arange(21), *(np.r_[rng.permutation(16) + 5, 0:5] for _ in range(3))):
        blind = evaluate(lambda obs, mask, order=order: int((order + 100 * mask.astype(int)).argmax()), GAUNTLET, 150)
        assert blind.win_rate < low - 0.15
