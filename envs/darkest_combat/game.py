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


def _native_settings(scenario: Scenario) -> dict[str, object]:
    """Shared weights pay only where the line-up changes. Elsewhere a dense network is four times as fast."""
    settings = {"games": 2048, "steps_per_update": 8, "batch_size": 2048, "epochs": 1, "learning_rate": 5e-3}
    if any(len(pool) > 1 for team in ("heroes", "monsters") for pool in scenario.pools(team)):
        return {**settings, "gae_lambda": 0.7, "entropy": 0.03}
    return {**settings, "gae_lambda": 0.65, "entropy": 0.025, "thing_width": 0, "inputs": "independent"}


GAME = Game(
    name="combat",
    title="Darkest Combat",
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
    ),
    policies={
        "random": Policy(policies.play_randomly, "moves one time in ten, else any skill", reads_observation=False),
        "scripted": Policy(policies.play_by_script, "weighs each action's damage, stun or heal from the stats"),
    },
    default_opponent="random",
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(Narrator, View, controls.play, glossary=CombatGlossary, harder={"classic": "champion"}),
    info_fields=("rounds",),
    planning={"budget": 400},
    solving=SOLVING,
    subjects=observation.SUBJECTS,
    training={
        "shaping": 1.0,
        "gamma": 0.995,
        "gae_lambda": 0.8,
        "entropy": 0.003,
        "thing_width": 32,
        "native": _native_settings,
    },
)
