"""Dungeon Escape, as the core sees it."""

from pathlib import Path

from ..kit import ANY_LEGAL, Game, Policy, Presentation, Rules
from . import observation, policies, rules
from .build_tables import build_tables
from .features import Observation
from .heuristic import outlook
from .mechanics import battle
from .player import Player
from .scenario import Scenario
from .solving import SOLVING
from .state import TRAVEL, Quest
from .tables import Tables
from .validation import is_sound
from .view import controls
from .view.drawing import View
from .view.glossary import EscapeGlossary
from .view.narration import Narrator

GAME = Game(
    name="escape",
    title="Dungeon Escape",
    checked=False,
    action_names=observation.ACTION_NAMES,
    idle_action=TRAVEL,
    state=Quest,
    tables=Tables,
    observation=Observation,
    rules=Rules(
        start=rules.start,
        step=rules.step,
        result=rules.result,
        score=rules.score,
        potential=rules.potential,
        outlook=outlook,
        redraw=battle.draw_immunity,
        observe=observation.observe,
        mask=observation.mask,
        is_sound=is_sound,
    ),
    policies={
        "random": ANY_LEGAL,
        "scripted": Policy(policies.play_by_script, "seeks what the Exit asks, and weighs each fight against running"),
    },
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(
        Narrator,
        View,
        controls.play,
        play_options=("save_file",),
        lift_limits=controls.lift_limits,
        glossary=EscapeGlossary,
        tells_all=True,
        harder={"classic": "deadly"},
    ),
    attributes={"player": Player},
    planning={"budget": 500, "margin": 0.005},
    solving=SOLVING,
)
