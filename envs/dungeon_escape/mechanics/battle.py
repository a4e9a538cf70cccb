"""A battle: the enemy, its hidden immunity, and each side's blows."""

from ...kit import Log, chance, copy_record, note, roll_between, roll_weighted, rule
from ..state import KNIFE, NOTHING, Happened, Proof, Quest, in_battle, items_held
from ..tables import Tables
from .rider import equip, gain_xp, hurt, percent_of


@rule
def meet_enemy(quest: Quest, tables: Tables, log: Log) -> None:
    quest.enemy.hp = quest.enemy.full_hp = roll_between(quest.dice, 1, tables.enemy_hp_per_xp * max(quest.xp, 1))
    draw_immunity(quest, tables)
    note(log, quest, Happened.MET_ENEMY, 0, 0, 0)


@rule
def draw_immunity(quest: Quest, tables: Tables) -> None:
    """Any type that can be found and that his blows have not ruled out, each as likely. One that failed settles it."""
    enemy = quest.enemy
    if not in_battle(quest) or enemy.proofs[enemy.immunity] == Proof.IMMUNE:
        return
    untried = 0
    for weapon_type in range(KNIFE + 1, tables.last_type + 1):
        untried += enemy.proofs[weapon_type] == Proof.UNTRIED
    left = roll_between(quest.dice, 1, untried)
    enemy.immunity = KNIFE
    while left > 0:
        enemy.immunity += 1
        left -= enemy.proofs[enemy.immunity] == Proof.UNTRIED


@rule
def attack(quest: Quest, tables: Tables, weapon_type: int, log: Log) -> None:
    enemy = quest.enemy
    equip(quest, weapon_type)
    quest.attack_roll = roll_between(quest.dice, 1, tables.attack_die)
    quest.last_damage = 0 if weapon_type == enemy.immunity else quest.attack_roll + quest.equipped_modifier
    enemy.proofs[weapon_type] = Proof.WORKS if quest.last_damage > 0 else Proof.IMMUNE
    enemy.hp = max(enemy.hp - quest.last_damage, 0)
    note(log, quest, Happened.ATTACKED, 0, weapon_type, quest.last_damage)
    if enemy.hp == 0:
        full_hp = enemy.full_hp
        copy_record(enemy, tables.no_enemy)
        gain = gain_xp(quest, tables, percent_of(quest.xp, tables.kill_xp_percent))
        note(log, quest, Happened.SLEW_ENEMY, 0, full_hp, gain)


@rule
def run(quest: Quest, tables: Tables, log: Log) -> None:
    if not chance(quest.dice, tables.run_chance, 100):
        note(log, quest, Happened.FAILED_TO_RUN, 0, 0, 0)
        return
    copy_record(quest.enemy, tables.no_enemy)
    lost = roll_weighted(quest.dice, quest.bag) if items_held(quest) > 0 else NOTHING
    if lost != NOTHING:
        quest.bag[lost] -= 1
    note(log, quest, Happened.RAN, 0, lost, 0)


@rule
def strike(quest: Quest, tables: Tables, log: Log) -> None:
    quest.strike_roll = roll_between(quest.dice, 1, tables.strike_die)
    hurt(quest, quest.strike_roll)
    note(log, quest, Happened.STRUCK, 0, 0, quest.strike_roll)
