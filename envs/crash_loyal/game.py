"""Crash Loyal, as the core sees it."""

from pathlib import Path

from ..kit import ExactState, Game, Policy, Presentation, Rules
from . import observation, policies, rules
from .build_tables import build_tables
from .features import Observation
from .scenario import Scenario
from .state import WAIT, Arena
from .tables import Tables
from .validation import is_sound
from .view import controls
from .view.drawing import View
from .view.narration import Narrator
from .view.scenes import SCENES

GAME = Game(
    name="arena",
    title="Crash Loyal",
    seats=("south_0", "north_0"),
    action_names=observation.ACTION_NAMES,
    idle_action=WAIT,
    state=Arena,
    tables=Tables,
    observation=Observation,
    rules=Rules(
        start=rules.start,
        step=rules.step,
        result=rules.result,
        score=rules.score,
        potential=rules.potential,
        observe=observation.observe,
        mask=observation.mask,
        is_sound=is_sound,
    ),
    policies={
        "idle": Policy(policies.play_idly, "never drops a unit", reads_observation=False),
        "random": Policy(policies.play_randomly, "picks a unit and a place, and waits until it can pay"),
        "rush": Policy(policies.play_rush, "saves up for a giant with two archers behind it, and never defends"),
        "mixed": Policy(policies.play_a_mix, "plays each match as random, rush or scripted"),
        "scripted": Policy(policies.play_by_script, "defends with the right unit, then counter-attacks"),
    },
    default_opponent="scripted",
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(Narrator, View, controls.play, play_options=("sandbox",), scenes=SCENES),
    exact_state=ExactState(observation.EXACT_STATE_SIZE, observation.EXACT_STATE_LIMIT, observation.exact_state),
    planning={"budget": 24, "width": 6, "caution": 0.0, "margin": 0.0},
    symmetric=True,
    training_opponent="mixed",
    training={
        "shaping": 2.0,
        "gamma": 0.995,
        "gae_lambda": 0.95,
        "entropy": 0.005,
        # A uniform policy drops an archer as soon as it can, and so never learns to save.
        "native": {
            "idle_logit": 5,
            "games": 256,
            "steps_per_update": 64,
            "batch_size": 2048,
            "learning_rate": 3e-3,
            "shaping": 3,
            "gamma": 0.997,
            "gae_lambda": 0.97,
            "entropy": 0.008,
            "validation_episodes": 300,
        },
    },
)
