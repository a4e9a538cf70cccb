"""The rules of a quest: the step, and the board. Battles, and what he carries, are in `mechanics/`."""

from ..core.compile.decorators import index
from ..kit import POINT, WASTED, Log, Result, large_rule, note, roll_between, roll_weighted, rule
from .mechanics.battle import attack, meet_enemy, run, strike
from .mechanics.rider import can_escape, change_alignment, collect, drink, equip, gain_xp, heal, hurt, percent_of, stow
from .state import (
    ATTACK,
    DRINK,
    EXPLORE,
    KNIFE,
    NOTHING,
    RELIC,
    RUN,
    TRAVEL,
    WEAPON_TYPES,
    Alignment,
    Happened,
    Outcome,
    Quest,
    Space,
    in_battle,
)
from .tables import ENEMY, ITEM, NO_LIMIT, Tables


@large_rule
def start(quest: Quest, tables: Tables, log: Log) -> None:
    quest.hp = tables.max_hp
    quest.xp = tables.first_xp
    quest.position = tables.start
    quest.alignment = tables.first_alignment
    quest.bag_slots = tables.bag_slots
    for weapon_type in range(WEAPON_TYPES):
        quest.best[weapon_type] = NOTHING
    collect(quest, KNIFE, tables.knife_modifier)
    equip(quest, KNIFE)
    note(log, quest, Happened.BEGUN, 0, 0, 0)


@rule
def step(quest: Quest, tables: Tables, actions: list[int], log: Log) -> None:
    quest.steps += 1
    was_in_battle = in_battle(quest)
    act(quest, tables, actions[0], log)
    if was_in_battle and in_battle(quest):  # So an enemy never strikes on the step that it appears.
        strike(quest, tables, log)
    if quest.outcome == Outcome.UNDECIDED and tables.max_steps != NO_LIMIT and quest.steps >= tables.max_steps:
        quest.outcome = Outcome.OUT_OF_STEPS
    if quest.outcome != Outcome.UNDECIDED:
        note(log, quest, Happened.ENDED, 0, 0, 0)


@rule
def act(quest: Quest, tables: Tables, action: int, log: Log) -> None:
    if action == WASTED:
        note(log, quest, Happened.WASTED, 0, 0, 0)
    elif action == TRAVEL:
        travel(quest, tables, log)
    elif action == EXPLORE:
        quest.explored = True
        note(log, quest, Happened.EXPLORED, 0, 0, 0)
        space_acts(quest, tables, log)
    elif action == RUN:
        run(quest, tables, log)
    elif action < ATTACK:
        drink(quest, tables, action - DRINK, log)
    else:
        attack(quest, tables, action - ATTACK, log)


@rule
def travel(quest: Quest, tables: Tables, log: Log) -> None:
    left = quest.position
    quest.travel_roll = roll_between(quest.dice, 1, tables.travel_die)
    quest.position = (left + quest.travel_roll) % tables.spaces
    quest.explored = False
    note(log, quest, Happened.RODE, 0, left, quest.travel_roll)
    space_acts(quest, tables, log)


@rule
def space_acts(quest: Quest, tables: Tables, log: Log) -> None:
    space = tables.board[index(quest.position)]
    if space == Space.CATHEDRAL:
        be_judged(quest, tables, quest.alignment == Alignment.GOOD, log)
    elif space == Space.GRAVEYARD:
        be_judged(quest, tables, quest.alignment == Alignment.EVIL, log)
    elif space == Space.WELL:
        change_alignment(quest)
        gain = gain_xp(quest, tables, tables.well_xp)
        note(log, quest, Happened.REFLECTED, 0, 0, gain)
    elif space != Space.EXIT:
        random_event(quest, tables, log)
    elif can_escape(quest, tables):
        quest.outcome = Outcome.ESCAPED
    else:
        note(log, quest, Happened.EXIT_STAYED_SHUT, 0, 0, 0)


@rule
def be_judged(quest: Quest, tables: Tables, favoured: bool, log: Log) -> None:
    amount = percent_of(quest.hp, tables.shrine_percent)
    if favoured:
        gain = heal(quest, tables, amount)
        note(log, quest, Happened.BLESSED, 0, 0, gain)
    else:
        hurt(quest, amount)
        note(log, quest, Happened.CURSED, 0, 0, amount)


@rule
def random_event(quest: Quest, tables: Tables, log: Log) -> None:
    event = roll_weighted(quest.dice, tables.event_weights)
    if event == ENEMY:
        meet_enemy(quest, tables, log)
    elif event == ITEM:
        stow(quest, tables, roll_weighted(quest.dice, tables.item_weights), log)
    else:
        weapon_type = roll_between(quest.dice, KNIFE + 1, tables.last_type)
        modifier = roll_between(quest.dice, tables.least_modifier, tables.most_modifier)
        collect(quest, weapon_type, modifier)
        note(log, quest, Happened.FOUND_WEAPON, 0, weapon_type, modifier)


@rule
def result(quest: Quest, tables: Tables, seat: int) -> Result:
    if quest.outcome == Outcome.UNDECIDED:
        return Result.PLAYING
    if quest.outcome == Outcome.OUT_OF_STEPS:
        return Result.TIMED_OUT
    return Result.WON if quest.outcome == Outcome.ESCAPED else Result.LOST


@rule
def score(quest: Quest, tables: Tables, seat: int) -> int:
    ending = POINT if quest.outcome == Outcome.ESCAPED else -POINT if quest.outcome == Outcome.DEAD else 0
    return ending - tables.step_cost * quest.steps


@large_rule
def potential(quest: Quest, tables: Tables, seat: int) -> int:
    """Half for his HP, and a quarter each for the XP and the relic that the Exit asks."""
    xp = POINT if quest.xp >= tables.exit_xp else POINT * quest.xp // tables.exit_xp
    return (2 * POINT * quest.hp // tables.max_hp + xp + (POINT if quest.bag[RELIC] else 0)) // 4
