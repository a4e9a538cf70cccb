"""Writing a team's observation and its mask of legal actions."""

from ..core.game import Mask
from ..core.jit import rule
from ..core.records import copy_record
from .features import DAMAGE_SCALE, HP_SCALE, PERCENT_SCALE, ROUNDS_SCALE, Observation, SeenUnit
from .skills import prot_of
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
    acting_unit,
    action_of,
    at_deaths_door,
    is_ailing,
    is_alive,
    rival_of,
    unit_at,
)
from .tables import Aim, Skill, Tables, figures_of, has_rank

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


@rule
def observe(battle: Battle, tables: Tables, team: int, seen: Observation) -> None:
    see_line(battle, tables, team, seen.allies)
    see_line(battle, tables, rival_of(team), seen.enemies)
    seen.playing_heroes = team == HEROES
    seen.time_used = battle.rounds / tables.max_rounds
    if battle.outcome != Outcome.UNDECIDED:
        copy_record(seen.skills, tables.no_skills)
        return
    actor = acting_unit(battle)
    copy_record(seen.skills, figures_of(tables, actor).seen_skills)
    place_of(seen, team, actor).acting = 1
    queue = 0
    for i in range(battle.turn + 1, battle.order_length):
        unit = battle.units[battle.order[i]]
        if is_alive(unit):
            queue += 1
            place_of(seen, team, unit).waiting = 1
            place_of(seen, team, unit).queue = queue / UNITS


@rule
def place_of(seen: Observation, team: int, unit: Unit) -> SeenUnit:
    return seen.allies[unit.rank - 1] if unit.team == team else seen.enemies[unit.rank - 1]


@rule
def see_line(battle: Battle, tables: Tables, team: int, line: list[SeenUnit]) -> None:
    living = battle.teams[team].living
    for place in range(living):
        unit, seen = unit_at(battle, team, place + 1), line[place]
        figures = figures_of(tables, unit)
        copy_record(seen, figures.seen)  # Unhurt and unaffected, so only what differs from that is written.
        seen.hp = unit.hp / HP_SCALE
        seen.health = unit.hp / figures.max_hp
        seen.stunned = unit.stunned
        seen.deaths_door = at_deaths_door(unit)
        if unit.buff_rounds:
            seen.prot = prot_of(tables, unit) / PERCENT_SCALE
            seen.buff_rounds = unit.buff_rounds / ROUNDS_SCALE
        if is_ailing(unit):
            for turn in range(DOSE_TURNS):
                seen.due[turn] = (unit.bleed[turn] + unit.blight[turn]) / DAMAGE_SCALE
        if unit.stress or unit.afflicted:
            seen.stress = unit.stress / PERCENT_SCALE
            seen.afflicted = unit.afflicted
    for place in range(living, RANKS):
        copy_record(line[place], tables.no_unit)


@rule
def mask(battle: Battle, tables: Tables, team: int, legal: Mask) -> None:
    unit = acting_unit(battle)
    anything = False
    for slot in range(MOVE_SLOT + 1):
        if slot == MOVE_SLOT:
            ranks = occupied_ranks(battle, team) & ~own_rank(unit)
        else:
            ranks = target_ranks(battle, unit, figures_of(tables, unit).skills[slot])
        anything |= ranks != 0
        for rank in range(1, RANKS + 1):
            legal[action_of(slot, rank)] = has_rank(ranks, rank)
    legal[PASS] = not anything


@rule
def target_ranks(battle: Battle, user: Unit, skill: Skill) -> int:
    """A bit for each rank that the skill can be aimed at now."""
    if not has_rank(skill.from_ranks, user.rank):
        return 0
    if skill.aim == Aim.ENEMY:
        ranks = skill.target_ranks & occupied_ranks(battle, rival_of(user.team))
        return ranks & -ranks if skill.sweep else ranks  # A sweep is aimed at the frontmost that it strikes.
    return occupied_ranks(battle, user.team) if skill.aim == Aim.ALLY else own_rank(user)


@rule
def occupied_ranks(battle: Battle, team: int) -> int:
    return (1 << battle.teams[team].living) - 1


@rule
def own_rank(unit: Unit) -> int:
    return 1 << (unit.rank - 1)
