"""What can happen to the player, on the board or in battle: HP, XP, alignment, weapons and the bag."""

import numpy as np

from ...core.compile.decorators import index
from ...kit import Log, large_rule, note, rule
from ..state import LATEST_FINDS, MODIFIERS, MOST_ALIKE, RELIC, Alignment, Happened, Outcome, Quest, items_held
from ..tables import Tables


@rule
def percent_of(amount: int, percent: int) -> int:
    """Rounded up."""
    return (amount * percent + 99) // 100


@rule
def heal(quest: Quest, tables: Tables, amount: int) -> int:
    gain = min(amount, tables.max_hp - quest.hp)
    quest.hp += gain
    return gain


@rule
def hurt(quest: Quest, amount: int) -> None:
    quest.hp = max(quest.hp - amount, 0)
    if quest.hp == 0:
        quest.outcome = Outcome.DEAD


@rule
def gain_xp(quest: Quest, tables: Tables, amount: int) -> int:
    gain = min(amount, tables.max_xp - quest.xp)
    quest.xp += gain
    return gain


@rule
def change_alignment(quest: Quest) -> None:
    quest.alignment = Alignment.EVIL if quest.alignment == Alignment.GOOD else Alignment.GOOD


@rule
def can_escape(quest: Quest, tables: Tables) -> bool:
    return quest.xp >= tables.exit_xp and quest.bag[RELIC] > 0


@rule
def collect(quest: Quest, weapon_type: int, modifier: int) -> None:
    if quest.finds == LATEST_FINDS:
        count_finds(quest)
    quest.found[index(quest.finds)] = np.int16(weapon_type * MODIFIERS + modifier)
    quest.finds += 1
    quest.best[index(weapon_type)] = max(quest.best[index(weapon_type)], modifier)


@large_rule
def count_finds(quest: Quest) -> None:
    for i in range(quest.finds):
        weapon, quest.found[i] = quest.found[i], np.int16(0)
        quest.collection[weapon] = np.int16(min(int(quest.collection[weapon]) + 1, MOST_ALIKE))
    quest.finds = 0


@rule
def stow(quest: Quest, tables: Tables, item: int, log: Log) -> None:
    if quest.bag[item] == tables.most_of_each:
        note(log, quest, Happened.LEFT_ITEM, 0, item, 0)
        return
    growth = tables.bag_growth if items_held(quest) == quest.bag_slots else 0
    quest.bag_slots += growth
    quest.bag[item] += 1
    note(log, quest, Happened.FOUND_ITEM, 0, item, growth)


@rule
def drink(quest: Quest, tables: Tables, potion: int, log: Log) -> None:
    quest.bag[potion] -= 1
    gain = heal(quest, tables, tables.potion_hp[potion])
    note(log, quest, Happened.DRANK, 0, potion, gain)


@rule
def equip(quest: Quest, weapon_type: int) -> None:
    quest.equipped = weapon_type
    quest.equipped_modifier = quest.best[weapon_type]
