"""Whether a state from outside is one that the rules can safely go on from."""

from ..kit import large_rule
from .features import MAX_BAG, MAX_HP_PER_XP, MAX_STEPS, MAX_XP
from .state import ITEMS, KNIFE, MODIFIERS, NOTHING, WEAPON_TYPES, Outcome, Proof, Quest, holds, in_battle, items_held
from .tables import PROOFS, Tables


@large_rule
def is_sound(quest: Quest, tables: Tables) -> bool:
    enemy = quest.enemy
    for weapon_type in range(WEAPON_TYPES):
        if not (NOTHING <= quest.best[weapon_type] < MODIFIERS and 0 <= enemy.proofs[weapon_type] < PROOFS):
            return False
    if not 0 <= enemy.immunity < WEAPON_TYPES:
        return False
    for item in range(ITEMS):
        if not 0 <= quest.bag[item] <= quest.bag_slots:
            return False
    for weapon in quest.found:
        if not 0 <= weapon < len(quest.collection):
            return False
    return (
        0 <= quest.finds <= len(quest.found)
        and 0 <= quest.position < tables.spaces
        and 0 <= quest.hp <= tables.max_hp
        and 0 <= quest.xp <= tables.max_xp
        and 0 <= quest.alignment | quest.explored <= 1
        and 0 <= quest.equipped < WEAPON_TYPES
        and holds(quest, KNIFE)
        and items_held(quest) <= quest.bag_slots <= MAX_STEPS + MAX_BAG
        and 0 <= quest.steps <= tables.max_steps - (quest.outcome == Outcome.UNDECIDED)
        and 0 <= quest.outcome <= Outcome.OUT_OF_STEPS
        and 0 <= enemy.hp <= enemy.full_hp <= MAX_XP * MAX_HP_PER_XP
        and (KNIFE < enemy.immunity <= tables.last_type or not in_battle(quest))
        and (not in_battle(quest) or enemy.proofs[enemy.immunity] != Proof.WORKS)
    )
