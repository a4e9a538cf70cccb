"""Writing the observation and the mask of legal actions."""

from ..darkest_combat import observation as combat
from ..darkest_combat.features import DAMAGE_SCALE, HP_SCALE, PERCENT_SCALE, SPEED_SCALE
from ..darkest_combat.state import HEROES, MONSTERS, RANKS
from ..kit import Mask, copy_record, large_rule, ratio, rule
from .features import DREAD_SCALE, FIREWOOD_SCALE, Observation
from .rules import growth_behind, prize_of
from .state import CAMP, CURIO_KINDS, DOORS, FIRST_BEARER, FIRST_DOOR, LEAVE, PRESS_ON, TOUCH, Expedition, Stage
from .tables import Tables

ACTION_NAMES = (
    *combat.ACTION_NAMES,
    "leave_curio",
    "touch_curio",
    "press_on",
    "camp",
    *(f"door_{door + 1}" for door in range(DOORS)),
    *(f"trinket_to_rank_{rank + 1}" for rank in range(RANKS)),
)
SUBJECTS = (
    *combat.SUBJECTS,
    *[()] * (FIRST_DOOR - LEAVE),
    *((f"door_{door + 1}",) for door in range(DOORS)),
    *((f"ally_{rank + 1}",) for rank in range(RANKS)),
)
PROVED = (0.0, 1.0, 0.5, -0.5, -1.0)
"""How each of `Expedition.effects` is shown."""


@rule
def observe(it: Expedition, tables: Tables, seat: int, seen: Observation) -> None:
    combat.observe(it.battle, tables.combat, HEROES, seen.battle)
    seen.at_curio, seen.at_camp = it.stage == Stage.CURIO, it.stage == Stage.CAMP
    seen.at_doors, seen.at_trinket = it.stage == Stage.DOORS, it.stage == Stage.TRINKET
    seen.depth, seen.firewood = ratio(it.cleared, tables.room_count), ratio(it.firewood, FIREWOOD_SCALE)
    calm = min(max(tables.combat.dread_round - it.battle.rounds, 0), DREAD_SCALE)
    seen.calm = ratio(calm if it.stage == Stage.BATTLE else 0, DREAD_SCALE)
    at_stake = it.stage == Stage.BATTLE or it.stage == Stage.TRINKET
    copy_record(seen.prize, prize_of(it, tables).seen if at_stake else tables.no_prize)
    for kind in range(CURIO_KINDS):
        told = not tables.forgetful or (it.just_touched and kind == it.curio)
        seen.curio[kind] = it.stage == Stage.CURIO and kind == it.curio
        seen.proved[kind] = PROVED[it.effects[kind]] if told else 0.0
    seen.curio_proved = seen.proved[it.curio] if it.stage == Stage.CURIO else 0.0
    copy_record(seen.doors, tables.no_doors)
    if it.stage == Stage.DOORS:
        see_doors(it, tables, seen)


@large_rule
def see_doors(it: Expedition, tables: Tables, seen: Observation) -> None:
    for door in range(DOORS):
        copy_record(seen.doors.each[door].prize, tables.prizes[it.doors[door].prize].seen)
        for place in range(tables.combat.line_ups[MONSTERS].count):
            stats, monster = tables.combat.classes[it.doors[door].kinds[place]], seen.doors.each[door].monsters[place]
            hp, damage = growth_behind(it, tables, door, place)
            monster.hp = ratio(stats.max_hp + hp, HP_SCALE)
            monster.damage = ratio(stats.damage_min + stats.damage_max + 2 * damage, 2 * DAMAGE_SCALE)
            monster.prot = ratio(min(max(stats.prot, 0), 100), PERCENT_SCALE)
            monster.speed = ratio(stats.speed, SPEED_SCALE)


@rule
def mask(it: Expedition, tables: Tables, seat: int, legal: Mask) -> None:
    if it.stage == Stage.BATTLE:
        combat.mask(it.battle, tables.combat, HEROES, legal)
    elif it.stage == Stage.CURIO:
        legal[LEAVE] = legal[TOUCH] = 1
    elif it.stage == Stage.CAMP:
        legal[PRESS_ON] = legal[CAMP] = 1
    elif it.stage == Stage.DOORS:
        for door in range(DOORS):
            legal[FIRST_DOOR + door] = 1
    else:
        for place in range(it.battle.teams[HEROES].living):
            legal[FIRST_BEARER + place] = 1
