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


def _native_settings(scenario: Scenario) -> dict[str, object]:
    """Where a kill earns no XP, the usual settings settle for running from every fight. These go on trying."""
    settings = {"games": 1024, "steps_per_update": 16, "epochs": 1, "gae_lambda": 0.6}
    if scenario.player.xp < scenario.player.max_xp:
        return {**settings, "batch_size": 2048, "entropy": 0.012}
    return {
        **settings,
        "batch_size": 1024,
        "entropy": 0.035,
        "learning_rate": 0.01,
        "gamma": 1,
        "inputs": "independent",
    }


GAME = Game(
    name="escape",
    title="Dungeon Escape",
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
        harder={"classic": "deadly"},
    ),
    attributes={"player": Player},
    planning={"budget": 500, "margin": 0.005},
    solving=SOLVING,
    training={
        "gamma": 0.995,
        "gae_lambda": 0.8,
        "entropy": 0.003,
        "learning_rate": 3e-3,
        "native": _native_settings,
    },
)
