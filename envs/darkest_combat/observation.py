"""Writing a team's observation and its mask of legal actions."""

from ..core.compile.intrinsics import prefetch, spread_bits
from ..core.records import dtype_of
from ..kit import Mask, copy_record, large_rule, ratio, rule
from .features import DAMAGE_SCALE, HP_SCALE, PERCENT_SCALE, ROUNDS_SCALE, SPEED_SCALE, Observation, SeenUnit
from .mechanics.skills import prot_of
from .mechanics.turn_order import acting_unit, unit_in_order
from .state import (
    DOSE_TURNS,
    HEROES,
    MOVE_SLOT,
    PASS,
    RANKS,
    SKILL_SLOTS,
    UNITS,
    Battle,
    Outcome,
    Unit,
    action_of,
    at_deaths_door,
    has_bonus,
    is_alive,
    place_of,
    rival_of,
    team_of,
    unit_at,
)
from .tables import Stats, Tables, damage_range, max_hp_of, speed_of, stats_of

ACTION_NAMES = (
    *(f"skill_{slot + 1}_on_rank_{rank + 1}" for slot in range(SKILL_SLOTS) for rank in range(RANKS)),
    *(f"move_to_rank_{rank + 1}" for rank in range(RANKS)),
    "pass",
)
SUBJECTS = (
    *(
        (f"skill_{slot + 1}", f"enemy_{rank + 1}", f"ally_{rank + 1}")
        for slot in range(SKILL_SLOTS)
        for rank in range(RANKS)
    ),
    *((f"ally_{rank + 1}",) for rank in range(RANKS)),
    (),
)
_SEEN_BYTES, _CLASS_BYTES = dtype_of(SeenUnit).itemsize, dtype_of(Stats).itemsize
_EACH_SLOT = sum(1 << action_of(slot, 1) for slot in range(MOVE_SLOT + 1))


@rule
def observe(battle: Battle, tables: Tables, team: int, seen: Observation) -> None:
    see_line(battle, tables, team, seen.allies)
    see_line(battle, tables, rival_of(team), seen.enemies)
    seen.playing_heroes = team == HEROES
    seen.time_used = ratio(battle.rounds, tables.max_rounds)
    if battle.outcome != Outcome.UNDECIDED:
        copy_record(seen.skills, tables.no_skills)
        return
    actor = acting_unit(battle)
    copy_record(seen.skills, stats_of(tables, actor).seen_skills)
    seen_unit(seen, team, actor).acting = 1
    queue = 0
    for i in range(battle.turn + 1, battle.order_length):
        unit = unit_in_order(battle, i)
        if is_alive(unit):
            queue += 1
            waiter = seen_unit(seen, team, unit)
            waiter.waiting, waiter.queue = 1, ratio(queue, UNITS)


@large_rule
def fetch_tables(battle: Battle, tables: Tables) -> None:
    for unit in battle.units:
        stats = stats_of(tables, unit)
        prefetch(stats, 64)
        prefetch(stats.seen, _SEEN_BYTES)
    for i in range(battle.turn, min(battle.turn + 3, battle.order_length)):
        prefetch(stats_of(tables, unit_in_order(battle, i)), _CLASS_BYTES)
    prefetch(tables.no_unit, _SEEN_BYTES)


@rule
def seen_unit(seen: Observation, team: int, unit: Unit) -> SeenUnit:
    return seen.allies[place_of(unit.rank)] if unit.team == team else seen.enemies[place_of(unit.rank)]


@rule
def see_line(battle: Battle, tables: Tables, team: int, line: list[SeenUnit]) -> None:
    for place in range(RANKS):
        if place >= team_of(battle, team).living:
            copy_record(line[place], tables.no_unit)
            continue
        unit, seen = unit_at(battle, team, place + 1), line[place]
        stats = stats_of(tables, unit)
        copy_record(seen, stats.seen)  # Unhurt and unaffected, so only what differs from that is written.
        seen.hp, seen.health = ratio(unit.hp, HP_SCALE), ratio(unit.hp, max_hp_of(tables, unit))
        seen.stunned = unit.stunned
        seen.prot = ratio(prot_of(tables, unit), PERCENT_SCALE)
        seen.buff_rounds = ratio(unit.buff_rounds, ROUNDS_SCALE)
        seen.deaths_door = at_deaths_door(unit)
        if unit.bleed[0] | unit.blight[0] | unit.stress | unit.afflicted:
            see_troubles(unit, seen)
        if has_bonus(unit):
            see_bonus(tables, unit, seen)


@rule
def see_bonus(tables: Tables, unit: Unit, seen: SeenUnit) -> None:
    least, most = damage_range(tables, unit)
    seen.stats.max_hp = ratio(max_hp_of(tables, unit), HP_SCALE)
    seen.stats.speed = ratio(speed_of(tables, unit), SPEED_SCALE)
    seen.stats.damage_min, seen.stats.damage_max = ratio(least, DAMAGE_SCALE), ratio(most, DAMAGE_SCALE)


@rule
def see_troubles(unit: Unit, seen: SeenUnit) -> None:
    for turn in range(DOSE_TURNS):
        seen.due[turn] = ratio(unit.bleed[turn] + unit.blight[turn], DAMAGE_SCALE)
    seen.stress = ratio(unit.stress, PERCENT_SCALE)
    seen.afflicted = unit.afflicted


@rule
def mask(battle: Battle, tables: Tables, team: int, legal: Mask) -> None:
    actions = legal_actions(battle, tables, team)
    spread_bits(legal, PASS, actions)
    legal[PASS] = actions == 0


@rule
def legal_actions(battle: Battle, tables: Tables, team: int) -> int:
    """A bit for each, but for passing."""
    unit = acting_unit(battle)
    stats, place = stats_of(tables, unit), place_of(unit.rank)
    actions = stats.on_enemies[place] & on_the_living(battle, rival_of(team))
    return actions | stats.on_allies[place] & on_the_living(battle, team)


@rule
def on_the_living(battle: Battle, team: int) -> int:
    """A bit for each action that names a rank in which that team has a unit."""
    return ((1 << team_of(battle, team).living) - 1) * _EACH_SLOT
