"""Crash Loyal, as the core sees it."""

from dataclasses import replace
from functools import partial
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
from .view.glossary import ArenaGlossary
from .view.narration import Narrator, swap_seats
from .view.scenes import SCENES

GAME_V1 = Game(
    name="arena",
    title="Crash Loyal",
    checked=False,
    perfect_information=True,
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
        fetch=rules.fetch,
    ),
    policies={
        "idle": Policy(policies.play_idly, "never drops a unit", reads_observation=False),
        "random": Policy(policies.play_randomly, "picks a unit and a place, and waits until it can pay"),
        "rush": Policy(policies.play_rush, "saves up for a giant with two archers behind it, and never defends"),
        "mixed": Policy(policies.play_a_mix, "plays each match as random, rush or scripted"),
        "blind": Policy(policies.play_blindly, "a new bot for each match, which drops a fixed cycle in bursts"),
        "scripted": Policy(policies.play_by_script, "defends with the right unit, then counter-attacks"),
        "veteran": Policy(policies.play_as_a_veteran, "keeps its elixir, sees bursts coming, and meets them at home"),
    },
    default_opponent="veteran",
    scenario=Scenario,
    tabulate=build_tables,
    scenario_folder=Path(__file__).parent / "scenarios",
    presentation=Presentation(
        Narrator,
        View,
        controls.play,
        play_options=("sandbox",),
        scenes=SCENES,
        glossary=ArenaGlossary,
        tells_all=True,
        swap_seats=swap_seats,
    ),
    exact_state=ExactState(observation.EXACT_STATE_SIZE, observation.EXACT_STATE_LIMIT, observation.exact_state),
    planning={"budget": 24, "width": 6, "caution": 0.0, "margin": 0.0},
    symmetric=True,
    progress_feature=("time_left", -1),
    draw_blind_bot=policies.draw_blind_bot,
)

GAME = replace(GAME_V1, tabulate=partial(build_tables, is_v0=True), default_opponent="scripted")
"""Version 0, which its replays and datasets need."""
