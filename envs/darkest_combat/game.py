"""Darkest Combat, as the core sees it."""

from pathlib import Path

from ..kit import Game, Policy, Presentation, Rules
from . import observation, policies, rules
from .build_tables import build_tables
from .features import Observation
from .heuristic import outlook
from .scenario import Scenario
from .solving import SOLVING
from .state import PASS, Battle
from .tables import Tables
from .validation import is_sound
from .view import controls
from .view.drawing import View
from .view.glossary import CombatGlossary
from .view.narration import Narrator

GAME = Game(
    name="combat",
    title="Darkest Combat",
    checked=False,
    perfect_information=True,
    seats=("heroes_0", "monsters_0"),
    action_names=observation.ACTION_NAMES,
    idle_action=PASS,
    state=Battle,
    tables=Tables,
    observation=Observation,
    rules=Rules(
        start=rules.start,
        step=rules.step,
        awaits=rules.awaits,
        result=rules.result,
        score=rules.score,
        potential=rules.potential,
        outlook=outlook,
        observe=observation.observe,
        mask=observation.mask,
        is_sound=is_sound,
        fetch_tables=observation.fetch_tables,
    ),
    policies={
        "random": Policy(policies.play_randomly, "moves one time in ten, else any skill", reads_observation=False),
        "scripted": Policy(policies.play_by_script, "weighs each action's damage, stun or heal from the stats"),
    },
    default_opponent="random",
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(
        Narrator, View, controls.play, glossary=CombatGlossary, tells_all=True, harder={"classic": "champion"}
    ),
    info_fields=("rounds",),
    planning={"budget": 400},
    solving=SOLVING,
    subjects=observation.SUBJECTS,
)
