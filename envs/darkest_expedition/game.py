"""Darkest Expedition, as the core sees it."""

from pathlib import Path

from ..darkest_combat.state import PASS
from ..kit import Game, Policy, Presentation, Rules
from . import observation, policies, rules
from .build_tables import build_tables
from .features import Observation
from .heuristic import potential
from .scenario import Scenario
from .state import Expedition
from .tables import Tables
from .validation import is_sound
from .view import controls
from .view.drawing import View
from .view.glossary import ExpeditionGlossary
from .view.narration import Narrator

GAME = Game(
    name="expedition",
    title="Darkest Expedition",
    checked=False,
    perfect_information=True,
    action_names=observation.ACTION_NAMES,
    idle_action=PASS,
    state=Expedition,
    tables=Tables,
    observation=Observation,
    rules=Rules(
        start=rules.start,
        step=rules.step,
        result=rules.result,
        score=rules.score,
        potential=potential,
        observe=observation.observe,
        mask=observation.mask,
        is_sound=is_sound,
    ),
    policies={
        "random": Policy(policies.play_randomly, "fights as in combat, and takes any choice", reads_observation=False),
        "scripted": Policy(policies.play_by_script, "weighs each choice by the party's state, and remembers curios"),
    },
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    progress_feature=("depth", 1),
    kept_by_id=("forgetful",),
    presentation=Presentation(Narrator, View, controls.play, glossary=ExpeditionGlossary, tells_all=True),
    info_fields=("cleared",),
    subjects=observation.SUBJECTS,
    planning={"depth": 30, "budget": 100},
)
