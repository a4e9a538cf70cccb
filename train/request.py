"""The arguments of `train`, checked, and the new run that they stand for."""

from collections.abc import Mapping
from typing import Any

from ..agents.loading.specs import name_of
from ..envs.core.batch.seeds import checked_seed
from ..envs.core.errors import QuestGymError, brief, unknown, whole_number
from ..envs.core.limits import MAX_RUNS
from ..envs.core.scenario.content import key_of
from ..envs.core.scenario.loading import load_scenario
from ..envs.registry import find
from .settings import (
    DEFAULT_SECONDS,
    LEAGUE,
    NATIVE,
    SB3,
    SELF,
    SETTINGS,
    RunSpec,
    changed,
    checked_budget,
    checked_env_kwargs,
    default_settings,
)
from .warm_start import shape_of, starting_network


class Request:
    """`None` is what was not asked for, which a resumed run then takes from its folder."""

    def __init__(
        self,
        env_id: str,
        *,
        seconds: Any,
        steps: Any,
        seed: Any,
        learner: Any,
        settings: Any,
        start: Any,
        runs: Any,
        device: Any,
        command: str,
        scenario: Any = None,
        opponent: Any = None,
        **env_kwargs: Any,
    ) -> None:
        self.entry = find(env_id).with_scenario(scenario) if isinstance(scenario, str) else find(env_id)
        self.scenario = None if scenario is None else load_scenario(self.entry.game, scenario)
        self.seconds, self.steps = checked_budget(seconds, steps)
        self.seed = None if seed is None else checked_seed(seed)
        self.runs = None if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
        self.command, self.label = command, "--ppo" if command else "settings"
        self.device = str(device).strip().lower()
        self.learner = SB3 if learner is None and self.device not in ("auto", "cpu") else key_of(learner)
        if self.learner not in (None, *SETTINGS):
            raise QuestGymError(unknown("learner", str(learner), SETTINGS))
        if not isinstance(settings, Mapping | None):
            raise QuestGymError(f"settings is a dict, such as {{'learning_rate': 1e-3}}, not {brief(settings)}")
        also_settings = {key: env_kwargs.pop(key) for key in ("shaping", "threads") if key in env_kwargs}
        self.settings = {**also_settings, **(settings or {})}
        self.env_kwargs = checked_env_kwargs(env_kwargs)
        self.opponent = key_of(opponent) if key_of(opponent) in (SELF, LEAGUE) else opponent
        self.opponent_name = None if opponent is None else name_of(self.opponent)
        self.start, self.start_name = start, None if start is None else name_of(start)

    def new_spec(self) -> RunSpec:
        game, learner = self.entry.game, self.learner or NATIVE
        scenario = self.scenario or load_scenario(game, self.entry.scenario)
        settings = default_settings(learner, game, scenario, self.opponent_name)
        if self.start is not None:
            settings = changed(settings, shape_of(starting_network(self.start, game, scenario), learner), "--start")
        return RunSpec(
            self.entry.id,
            scenario,
            learner,
            changed(settings, self.settings, self.label),
            self.opponent_name or game.training_opponent or game.default_opponent,
            self.seed or 0,
            None if self.steps else self.seconds or DEFAULT_SECONDS,
            self.steps,
            self.device,
            self.command,
            self.start_name,
            self.env_kwargs,
        )
