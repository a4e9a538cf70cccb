"""The rules of an expedition: a corridor, a door, a battle and its prize, room after room."""

from ..darkest_combat import rules as combat
from ..darkest_combat.embedding import set_bonus, stand_down, within_limits
from ..darkest_combat.mechanics.turn_order import acting_unit
from ..darkest_combat.mechanics.wounds import add_stress, heal, wound
from ..darkest_combat.observation import legal_actions
from ..darkest_combat.policies import random_action
from ..darkest_combat.state import HEROES, MONSTERS, NO_UNIT, RANKS, Happened, Outcome, Unit, is_alive, unit_at
from ..darkest_combat.tables import max_hp_of
from ..kit import POINT, WASTED, Log, Result, large_rule, note, roll, rule, swap_dice
from .features import MAX_FIREWOOD
from .state import CAMP, CURIO_KINDS, DOORS, FIRST_BEARER, FIRST_DOOR, TOUCH, UNTRIED, Befell, Expedition, Stage
from .tables import Effect, Gift, Prize, Tables

NOT_CHOSEN = WASTED - 1


@large_rule
def start(it: Expedition, tables: Tables, log: Log) -> None:
    swap_dice(it.dice, it.battle.dice)
    combat.muster(it.battle, tables.combat, 1)
    swap_dice(it.dice, it.battle.dice)
    stand_down(it.battle)
    it.firewood = tables.firewood
    tell(it, Befell.SET_OUT, log)
    find_curio(it, log)


@rule
def step(it: Expedition, tables: Tables, actions: list[int], log: Log) -> None:
    action = actions[0]
    if it.stage != Stage.BATTLE:
        choose(it, tables, action, log)
        action = NOT_CHOSEN
    if it.stage == Stage.BATTLE:
        fight(it, tables, action, log)
        if it.battle.outcome == Outcome.HEROES_WIN:
            clear_room(it, tables, log)
    if result(it, tables, 0) != Result.PLAYING:
        tell(it, Befell.EXPEDITION_ENDED, log)


@rule
def fight(it: Expedition, tables: Tables, action: int, log: Log) -> None:
    """Go on to the next turn of a hero for which no action is chosen. Monsters play as combat's `random` does."""
    battle = it.battle
    swap_dice(it.dice, battle.dice)
    while battle.outcome == Outcome.UNDECIDED:
        if acting_unit(battle).team == MONSTERS:
            action = random_action(legal_actions(battle, tables.combat, MONSTERS), battle.dice)
        elif action == NOT_CHOSEN:
            break
        combat.play(battle, tables.combat, action, log)
        action = NOT_CHOSEN
    swap_dice(it.dice, battle.dice)


@large_rule
def choose(it: Expedition, tables: Tables, action: int, log: Log) -> None:
    """Between battles. An illegal action does what the first legal one does."""
    it.just_touched = False
    if it.stage == Stage.CURIO:
        if action == TOUCH:
            touch(it, tables, log)
        else:
            tell(it, Befell.LEFT_CURIO, log)
        if it.battle.teams[HEROES].living > 0:
            find_camp(it, tables, log)
    elif it.stage == Stage.CAMP:
        if action == CAMP:
            it.firewood -= 1
            tell(it, Befell.CAMPED, log)
            affect_party(it, tables, tables.camp, log)
        else:
            tell(it, Befell.PRESSED_ON, log)
        if it.battle.teams[HEROES].living > 0:
            find_doors(it, tables, log)
    elif it.stage == Stage.DOORS:
        open_door(it, tables, max(action - FIRST_DOOR, 0), log)
    else:
        hero = unit_at(it.battle, HEROES, max(action - FIRST_BEARER, 0) + 1)
        give(tables, hero, prize_of(it, tables).trinket)
        note(log, it, Befell.WORE_TRINKET, NO_UNIT, hero.id, 0)
        find_curio(it, log)


@rule
def find_curio(it: Expedition, log: Log) -> None:
    it.stage, it.curio = Stage.CURIO, roll(it.dice, CURIO_KINDS)
    tell(it, Befell.FOUND_CURIO, log)


@rule
def touch(it: Expedition, tables: Tables, log: Log) -> None:
    if it.effects[it.curio] == UNTRIED:
        it.effects[it.curio] = deal_effect(it)
    it.just_touched = True
    note(log, it, Befell.TOUCHED_CURIO, NO_UNIT, NO_UNIT, it.effects[it.curio])
    affect_party(it, tables, tables.effects[it.effects[it.curio] - 1], log)


@rule
def deal_effect(it: Expedition) -> int:
    """Any of those that no kind has yet."""
    dealt, left = 0, CURIO_KINDS
    for effect in it.effects:
        dealt |= 1 << effect
        left -= 0 if effect == UNTRIED else 1
    effect, skips = UNTRIED, roll(it.dice, left)
    while skips >= 0:
        effect += 1
        skips -= 0 if dealt >> effect & 1 else 1
    return effect


@large_rule
def affect_party(it: Expedition, tables: Tables, effect: Effect, log: Log) -> None:
    battle = it.battle
    swap_dice(it.dice, battle.dice)
    for i in range(RANKS):
        hero = battle.units[i]
        if not is_alive(hero):
            continue
        give(tables, hero, effect.gift)
        amount = max_hp_of(tables.combat, hero) * abs(effect.heal) // 100
        if effect.heal > 0 and hero.hp < max_hp_of(tables.combat, hero):
            heal(battle, tables.combat, hero, hero, amount, log)
        elif effect.heal < 0:
            wound(battle, tables.combat, hero, hero, amount, Happened.HIT, log)
        if is_alive(hero):
            add_stress(battle, hero, max(effect.stress, -hero.stress), log)
    swap_dice(it.dice, battle.dice)


@rule
def give(tables: Tables, hero: Unit, gift: Gift) -> None:
    has = hero.bonus
    set_bonus(tables.combat, hero, has.hp, has.damage + gift.damage, has.prot + gift.prot, has.speed + gift.speed)


@rule
def find_camp(it: Expedition, tables: Tables, log: Log) -> None:
    """There is none before the first room, or without firewood."""
    if it.cleared > 0 and it.firewood > 0:
        it.stage = Stage.CAMP
        tell(it, Befell.REACHED_CAMP, log)
    else:
        find_doors(it, tables, log)


@large_rule
def find_doors(it: Expedition, tables: Tables, log: Log) -> None:
    line_up = tables.combat.line_ups[MONSTERS]
    for i in range(DOORS):
        for place in range(line_up.count):
            pool = line_up.pools[place]
            it.doors[i].kinds[place] = pool.kinds[combat.draw_from(pool, it.dice)]
        it.doors[i].prize = tables.doors[i].prizes[roll(it.dice, tables.doors[i].prize_count)]
    it.stage = Stage.DOORS
    tell(it, Befell.REACHED_DOORS, log)


@rule
def open_door(it: Expedition, tables: Tables, door: int, log: Log) -> None:
    battle, it.opened, it.stage = it.battle, door, Stage.BATTLE
    tell(it, Befell.OPENED_DOOR, log)
    for place in range(tables.combat.line_ups[MONSTERS].count):
        monster = battle.units[RANKS + place]
        monster.kind = it.doors[door].kinds[place]
        hp, damage = growth_behind(it, tables, door, place)
        set_bonus(tables.combat, monster, hp, damage, 0, 0)
    combat.form_line(battle, tables.combat, MONSTERS)
    swap_dice(it.dice, battle.dice)
    combat.begin(battle, tables.combat, log)
    swap_dice(it.dice, battle.dice)


@rule
def growth_behind(it: Expedition, tables: Tables, door: int, place: int) -> tuple[int, int]:
    """The HP and the damage that a monster there has over its class's, to the nearest."""
    stats = tables.combat.classes[it.doors[door].kinds[place]]
    more = tables.rooms[it.cleared] * tables.doors[door].strength // 100 - 100
    hp, damage = (stats.max_hp * more + 50) // 100, ((stats.damage_min + stats.damage_max) * more + 100) // 200
    return within_limits(stats, hp, damage)


@large_rule
def clear_room(it: Expedition, tables: Tables, log: Log) -> None:
    stand_down(it.battle)
    prize = prize_of(it, tables)
    it.cleared += 1
    it.firewood = min(it.firewood + prize.firewood, MAX_FIREWOOD)
    it.stage = Stage.VICTORY if it.cleared == tables.room_count else Stage.TRINKET
    tell(it, Befell.CLEARED_ROOM, log)
    if it.stage == Stage.TRINKET and prize.trinket.damage + prize.trinket.prot + prize.trinket.speed == 0:
        find_curio(it, log)


@rule
def prize_of(it: Expedition, tables: Tables) -> Prize:
    return tables.prizes[it.doors[it.opened].prize]


@rule
def tell(it: Expedition, kind: Befell, log: Log) -> None:
    note(log, it, kind, NO_UNIT, NO_UNIT, 0)


@rule
def result(it: Expedition, tables: Tables, seat: int) -> Result:
    if it.battle.outcome == Outcome.MONSTERS_WIN:
        return Result.LOST
    if it.battle.outcome == Outcome.OUT_OF_ROUNDS:
        return Result.TIMED_OUT
    return Result.WON if it.stage == Stage.VICTORY else Result.PLAYING


@rule
def score(it: Expedition, tables: Tables, seat: int) -> int:
    return POINT * it.cleared // tables.room_count
