"""Every cell of the class and skill tables, each held by what it makes the rules do."""

import math
from fractions import Fraction
from typing import NamedTuple

import pytest

from fight import CRIT, CRUSADER, DEFENDER, HIT, NO_CRIT, SOLDIER, VESTAL, Fight
from loaded_dice import rolls
from questgym.envs.darkest_combat import rules
from questgym.envs.darkest_combat.state import is_alive


class Class(NamedTuple):
    hp: int
    dodge: int
    prot: int
    speed: int
    accuracy_mod: int
    crit: int
    damage: tuple
    death_blow_resist: int | None
    stun_resist: int


class Attack(NamedTuple):
    user: int
    slot: int
    name: str
    from_ranks: str
    target_ranks: str
    damage_mod: int
    accuracy: int
    crit_mod: float
    effect: str = ""


CLASSES = {
    CRUSADER: Class(33, 5, 0, 1, 0, 3, (6, 12), 67, 40),
    VESTAL: Class(24, 0, 0, 4, 0, 1, (4, 8), 77, 30),
    SOLDIER: Class(10, 10, 15, 2, 0, 0, (3, 8), None, 25),
    DEFENDER: Class(22, 8, 45, 1, 0, 0, (2, 4), None, 45),
}
ATTACKS = [
    Attack(CRUSADER, 0, "Smite", "12", "12", 0, 85, 0),
    Attack(CRUSADER, 1, "Stunning Blow", "12", "12", -50, 90, 0, "stun"),
    Attack(CRUSADER, 2, "Holy Lance", "34", "234", 0, 85, 6.5, "forward"),
    Attack(VESTAL, 0, "Mace Bash", "12", "12", 0, 85, 0),
    Attack(VESTAL, 1, "Dazzling Light", "234", "123", -75, 90, 5, "stun"),
    Attack(SOLDIER, 0, "Graveyard Slash", "123", "123", 0, 85, 6),
    Attack(SOLDIER, 1, "Graveyard Stumble", "4", "12", -50, 45, 0, "forward"),
    Attack(DEFENDER, 0, "Axeblade", "12", "12", 0, 72, 6),
    Attack(DEFENDER, 1, "Dead Weight", "123", "12", -25, 82, 6, "stun"),
]
MATCHUPS = [(attack, target) for attack in ATTACKS for target in CLASSES if target // 4 != attack.user // 4]
every_attack = pytest.mark.parametrize("attack", ATTACKS, ids=lambda attack: attack.name)
every_matchup = pytest.mark.parametrize(("attack", "target"), MATCHUPS, ids=lambda value: getattr(value, "name", value))


def strike(attack, target, *values, stun_roll=100, changes=()):
    """Give the fight after one use on a target of 1,000 HP, the account, and the ranges of the rolls."""
    fight, rank = Fight(*changes), int(attack.target_ranks[0])
    fight.place(attack.user, int(attack.from_ranks[-1]))
    fight.place(target, rank)
    fight[target].hp = 1000
    stun = [stun_roll] if attack.effect == "stun" and len(values) > 1 else []
    asked = fight.use(attack.user, attack.slot, rank, *values, *stun)
    return fight, fight.told()[0], asked


def test_the_line_up_and_hp():
    fight = Fight()
    assert fight.line(0) + fight.line(1) == list(range(8))
    assert [fight[unit].hp for unit in range(8)] == [33, 33, 24, 24, 10, 22, 10, 22]


def test_champion_triples_monsters_hp_quadruples_their_damage_and_changes_nothing_else():
    changes = [
        f"classes.{key}.{figure}"
        for key, unit in (("bone_soldier", CLASSES[SOLDIER]), ("bone_defender", CLASSES[DEFENDER]))
        for figure in (f"hp={3 * unit.hp}", f"damage={[4 * end for end in unit.damage]}")
    ]
    assert Fight(scenario="champion").scenario == Fight(*changes).scenario


def test_initiative_is_speed_plus_1d8():
    fight = Fight()
    with rolls(rules, *range(1, 9)) as asked:
        rules.begin_round(fight.battle, fight.tables)
    assert asked == [(1, 8)] * 8
    assert fight.battle.initiative[list(CLASSES)].tolist() == [row.speed + unit + 1 for unit, row in CLASSES.items()]


@every_attack
def test_an_attack_works_from_and_on_its_ranks_only(attack):
    fight = Fight()
    for rank in range(1, 5):
        fight.place(attack.user, rank)
        expected = attack.target_ranks if str(rank) in attack.from_ranks else ""
        assert fight.targets(attack.user, attack.slot) == list(map(int, expected))


@every_matchup
def test_an_attack_hits_on_accuracy_less_dodge_and_misses_on_one_more(attack, target):
    chance = attack.accuracy + CLASSES[attack.user].accuracy_mod - CLASSES[target].dodge
    assert f"uses {attack.name} on" in strike(attack, target, chance + 1)[1]
    assert ": miss" in strike(attack, target, chance + 1)[1]
    assert ": critical hit" in strike(attack, target, chance, CRIT)[1]


@every_matchup
def test_a_critical_comes_on_crit_plus_modifier_and_not_on_one_more(attack, target):
    chance, least = math.floor(CLASSES[attack.user].crit + attack.crit_mod), CLASSES[attack.user].damage[0]
    assert ": critical hit" in strike(attack, target, HIT, chance)[1]
    assert ": hit" in strike(attack, target, HIT, chance + 1, least)[1]


@every_matchup
def test_damage_for_every_roll_and_for_a_critical(attack, target):
    least, most = CLASSES[attack.user].damage
    share = Fraction(100 + attack.damage_mod, 100) * Fraction(100 - CLASSES[target].prot, 100)
    for roll in range(least, most + 1):
        fight, _, asked = strike(attack, target, HIT, NO_CRIT, roll)
        assert asked[:3] == [(0, 100), (0, 100), (least, most)]
        assert 1000 - fight[target].hp == math.floor(roll * share)
    assert 1000 - strike(attack, target, HIT, CRIT)[0][target].hp == math.floor(Fraction(3, 2) * most * share)


@every_matchup
def test_damage_modifier_and_prot_are_exact_to_the_point(attack, target):
    """Small rolls hide a modifier that is off by one, so this rolls 900."""
    changes = [f"classes.{key}.damage=[900,900]" for key in ("crusader", "vestal", "bone_soldier", "bone_defender")]
    fight, *_ = strike(attack, target, HIT, NO_CRIT, 900, changes=changes)
    assert 1000 - fight[target].hp == 900 * (100 + attack.damage_mod) * (100 - CLASSES[target].prot) // 10_000


@every_matchup
def test_a_stun_takes_on_100_less_resist_and_20_more_after_a_critical(attack, target):
    chance, plain = 100 - CLASSES[target].stun_resist, (HIT, NO_CRIT, CLASSES[attack.user].damage[0])
    cases = [(plain, chance), (plain, chance + 1), ((HIT, CRIT), chance + 20), ((HIT, CRIT), chance + 21)]
    stunned = [strike(attack, target, *values, stun_roll=roll)[0][target].stunned for values, roll in cases]
    assert stunned == ([True, False, True, False] if attack.effect == "stun" else [False] * 4)


@every_matchup
@pytest.mark.parametrize("values", [(100,), (HIT, CRIT)], ids=["miss", "hit"])
def test_only_the_skills_that_say_so_move_their_user_forward_hit_or_miss(attack, target, values):
    fight, *_ = strike(attack, target, *values)
    assert fight[attack.user].rank == int(attack.from_ranks[-1]) - (attack.effect == "forward")


@pytest.mark.parametrize("hero", [CRUSADER, VESTAL])
def test_a_death_blow_is_survived_on_the_resist_and_not_on_one_more(hero):
    for roll, survives in ((CLASSES[hero].death_blow_resist, True), (CLASSES[hero].death_blow_resist + 1, False)):
        fight = Fight()
        fight[hero].hp = 0
        fight.use(SOLDIER, 0, fight[hero].rank, HIT, CRIT, roll)
        assert is_alive(fight[hero]) == survives


@pytest.mark.parametrize(
    ("user", "slot", "name", "from_ranks", "chooses", "heals"),
    [
        (CRUSADER, 3, "Bulwark of Faith", [1, 2], False, []),
        (VESTAL, 2, "Divine Grace", [3, 4], True, [(4, 5)]),
        (VESTAL, 3, "Divine Comfort", [2, 3, 4], False, [(1, 3)] * 4),
        (DEFENDER, 2, "Knitting Bones", [3, 4], True, [(2, 3)]),
    ],
)
def test_utility_skills(user, slot, name, from_ranks, chooses, heals):
    fight = Fight()
    for rank in range(1, 5):
        fight.place(user, rank)
        assert fight.targets(user, slot) == ([] if rank not in from_ranks else [1, 2, 3, 4] if chooses else [rank])
    fight.place(user, from_ranks[0])
    assert fight.use(user, slot, from_ranks[0], *(low for low, _ in heals)) == heals
    assert f"uses {name}" in fight.told()[0]


def test_monsters_have_no_skill_in_their_other_slots():
    fight = Fight()
    for unit, slot in ((SOLDIER, 2), (SOLDIER, 3), (DEFENDER, 3)):
        for rank in range(1, 5):
            fight.place(unit, rank)
            assert fight.targets(unit, slot) == []
