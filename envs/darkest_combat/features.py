"""What a player sees, field by field. Units and skills appear by their stats, so every scenario has one space."""

from typing import Annotated

from ..kit import Feature, Length, Record
from .state import DOSE_TURNS, FAILING_STRESS, RANKS, SKILL_SLOTS, UNITS

# The limits on a scenario's stats, which are also the bounds of the observation.
MAX_HP = 9999
MAX_DAMAGE = 999
MAX_CHANCE = 500
MAX_SPEED = 100
MAX_DAMAGE_MOD = 1000
MAX_BUFF_ROUNDS = 100
MAX_DUE = 2 * RANKS * DOSE_TURNS * 2 * MAX_DAMAGE  # Each enemy can strike twice between a unit's turns, with both.

# What stats are divided by, so that the built-in scenarios' lie near 0..1.
HP_SCALE = 50
DAMAGE_SCALE = 20
PERCENT_SCALE = 100
SPEED_SCALE = 10
ROUNDS_SCALE = 4


def _chance(meaning: str) -> Feature:
    return Feature(meaning, -MAX_CHANCE, MAX_CHANCE, PERCENT_SCALE)


def _amount(meaning: str) -> Feature:
    return Feature(meaning, 0, MAX_DAMAGE, DAMAGE_SCALE)


class SeenFigures(Record):
    present: Annotated[float, Feature("1 if a unit stands in this rank; if not, all its features are 0")]
    max_hp: Annotated[float, Feature("Full HP", 0, MAX_HP, HP_SCALE)]
    dodge: Annotated[float, _chance("Dodge")]
    speed: Annotated[float, Feature("Speed", -MAX_SPEED, MAX_SPEED, SPEED_SCALE)]
    accuracy_mod: Annotated[float, _chance("Accuracy modifier")]
    crit: Annotated[float, _chance("Base chance of a critical")]
    damage_min: Annotated[float, _amount("Least damage roll")]
    damage_max: Annotated[float, _amount("Greatest damage roll")]
    death_blow_resist: Annotated[float, _chance("Death-blow resist; 0 for a monster")]
    stun_resist: Annotated[float, _chance("Stun resist")]
    bleed_resist: Annotated[float, _chance("Bleed resist")]
    blight_resist: Annotated[float, _chance("Blight resist")]
    shove_resist: Annotated[float, _chance("Shove resist")]


class SeenUnit(Record):
    stats: SeenFigures
    hp: Annotated[float, Feature("HP", 0, MAX_HP, HP_SCALE)]
    health: Annotated[float, Feature("HP as a share of full HP")]
    prot: Annotated[float, Feature("Prot, with any buff", 0, 100, PERCENT_SCALE)]
    buff_rounds: Annotated[float, Feature("Rounds of buff left, this one included", 0, MAX_BUFF_ROUNDS, ROUNDS_SCALE)]
    stunned: Annotated[float, Feature("1 if it will lose its next turn")]
    deaths_door: Annotated[float, Feature("1 at Death's Door")]
    due: Annotated[
        list[float], Length(DOSE_TURNS), Feature("Bleed and blight due on its next turns", 0, MAX_DUE, DAMAGE_SCALE)
    ]
    stress: Annotated[float, Feature("Stress", 0, FAILING_STRESS, PERCENT_SCALE)]
    afflicted: Annotated[float, Feature("1 if afflicted, which its dodge and accuracy here leave out")]
    acting: Annotated[float, Feature("1 if it is this unit's turn")]
    waiting: Annotated[float, Feature("1 if it has yet to act this round")]
    queue: Annotated[float, Feature("If waiting, its place in the queue: 1 acts next", 0, UNITS, UNITS)]


class SeenSkill(Record):
    from_ranks: Annotated[list[float], Length(RANKS, "from"), Feature("1 if it works from this rank")]
    target_ranks: Annotated[list[float], Length(RANKS, "strikes"), Feature("1 if it attacks this enemy rank")]
    damage_mod: Annotated[float, Feature("Damage modifier", -100, MAX_DAMAGE_MOD, PERCENT_SCALE)]
    accuracy: Annotated[float, _chance("Accuracy")]
    crit_mod: Annotated[float, _chance("Crit modifier")]
    stun: Annotated[float, Feature("Stun base; 0 if it does not stun", 0, MAX_CHANCE, PERCENT_SCALE)]
    sweep: Annotated[float, Feature("1 if it strikes all its ranks at once")]
    bleed: Annotated[float, _amount("Its dose of bleed")]
    blight: Annotated[float, _amount("Its dose of blight")]
    shove: Annotated[float, Feature("Ranks that it moves its target back", 1 - RANKS, RANKS - 1)]
    stress: Annotated[float, Feature("Stress that it adds", -FAILING_STRESS, FAILING_STRESS, PERCENT_SCALE)]
    cure: Annotated[float, Feature("1 if it ends bleed and blight")]
    advance: Annotated[float, Feature("Ranks that it moves its user forward", 1 - RANKS, RANKS - 1)]
    heal_min: Annotated[float, _amount("Least heal")]
    heal_max: Annotated[float, _amount("Greatest heal")]
    buff_prot: Annotated[float, Feature("Prot that it adds", -100, 100, PERCENT_SCALE)]
    buff_rounds: Annotated[float, Feature("Rounds that the buff lasts", 0, MAX_BUFF_ROUNDS, ROUNDS_SCALE)]
    on_ally: Annotated[float, Feature("1 if it helps one chosen ally")]
    on_team: Annotated[float, Feature("1 if it helps the whole team")]


class SeenSkills(Record):
    slots: Annotated[list[SeenSkill], Length(SKILL_SLOTS, "skill")]


class Observation(Record):
    allies: Annotated[list[SeenUnit], Length(RANKS, "ally")]
    enemies: Annotated[list[SeenUnit], Length(RANKS, "enemy")]
    skills: SeenSkills
    playing_heroes: Annotated[float, Feature("1 for the heroes' player, 0 for the monsters'")]
    time_used: Annotated[float, Feature("Rounds begun, as a share of the limit")]
