"""What the solver may leave out of a quest."""

import numpy as np

from ..kit import Solving, rule
from .mechanics.rider import collect, equip
from .state import KNIFE, WEAPON_TYPES, Proof, Quest, holds, in_battle
from .tables import Tables


@rule
def forget(quest: Quest, tables: Tables) -> None:
    """The last rolls, his lesser weapons, the enemy's full HP, and an immunity that no blow has shown."""
    quest.travel_roll = quest.attack_roll = quest.strike_roll = quest.last_damage = quest.finds = 0
    for i in range(len(quest.found)):
        quest.found[i] = np.int16(0)
    for i in range(len(quest.collection)):
        quest.collection[i] = np.int16(0)
    for weapon_type in range(WEAPON_TYPES):
        if holds(quest, weapon_type):
            collect(quest, weapon_type, quest.best[weapon_type])
    equip(quest, quest.equipped)
    enemy = quest.enemy
    enemy.full_hp = enemy.hp
    if in_battle(quest) and enemy.proofs[enemy.immunity] != Proof.IMMUNE:
        enemy.immunity = KNIFE + 1
        while enemy.proofs[enemy.immunity] != Proof.UNTRIED:
            enemy.immunity += 1


SOLVING = Solving(
    forget=forget,
    clock=("steps", "max_steps"),
    scenarios=("small",),
    advice="start from the scenario small; lower player.hp, player.max_xp, weapons.types or items.most_of_each",
)
