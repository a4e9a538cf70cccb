"""Writing a team's observation and its mask of legal actions."""

from ..core.game import Mask
from ..core.jit import index, rule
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
    unit_in_order,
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
        unit = unit_in_order(battle, i)
        if is_alive(unit):
            queue += 1
            place_of(seen, team, unit).waiting = 1
            place_of(seen, team, unit).queue = queue / UNITS


@rule
def place_of(seen: Observation, team: int, unit: Unit) -> SeenUnit:
    return seen.allies[index(unit.rank - 1)] if unit.team == team else seen.enemies[index(unit.rank - 1)]


@rule
def see_line(battle: Battle, tables: Tables, team: int, line: list[SeenUnit]) -> None:
    for place in range(RANKS):
        if place >= battle.teams[index(team)].living:
            copy_record(line[place], tables.no_unit)
            continue
        unit, seen = unit_at(battle, team, place + 1), line[place]
        figures = figures_of(tables, unit)
        copy_record(seen, figures.seen)  # Unhurt and unaffected, so only what differs from that is written.
        seen.hp = unit.hp * (1 / HP_SCALE)
        seen.health = unit.hp / figures.max_hp
        seen.stunned = unit.stunned
        seen.deaths_door = at_deaths_door(unit)
        seen.prot = prot_of(tables, unit) * (1 / PERCENT_SCALE)
        seen.buff_rounds = unit.buff_rounds / ROUNDS_SCALE
        if is_ailing(unit):
            for turn in range(DOSE_TURNS):
                seen.due[turn] = (unit.bleed[turn] + unit.blight[turn]) / DAMAGE_SCALE
        if unit.stress or unit.afflicted:
            seen.stress = unit.stress / PERCENT_SCALE
            seen.afflicted = unit.afflicted


@rule
def mask(battle: Battle, tables: Tables, team: int, legal: Mask) -> None:
    unit = acting_unit(battle)
    actions = (occupied_ranks(battle, team) & ~own_rank(unit)) << action_of(MOVE_SLOT, 1)  # A bit for each.
    for slot in range(SKILL_SLOTS):
        actions |= target_ranks(battle, unit, figures_of(tables, unit).skills[slot]) << action_of(slot, 1)
    for action in range(PASS):
        legal[action] = actions >> action & 1
    legal[PASS] = actions == 0


@rule
def target_ranks(battle: Battle, user: Unit, skill: Skill) -> int:
    """A bit for each rank that the skill can be aimed at now."""
    enemies = skill.target_ranks & occupied_ranks(battle, rival_of(user.team))
    enemies &= -enemies | (skill.sweep - 1)  # A sweep is aimed at the frontmost that it strikes.
    allies = own_rank(user) | occupied_ranks(battle, user.team) * (skill.aim == Aim.ALLY)
    return (enemies | allies * (skill.aim != Aim.ENEMY)) * has_rank(skill.from_ranks, user.rank)


@rule
def occupied_ranks(battle: Battle, team: int) -> int:
    return (1 << battle.teams[index(team)].living) - 1


@rule
def own_rank(unit: Unit) -> int:
    return 1 << (unit.rank - 1)
