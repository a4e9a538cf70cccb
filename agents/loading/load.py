"""From the way that a user names an agent to the agent."""

import copy
import os
from typing import Any

from ...envs.adapters.base_env import batch_of
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.game import Game, import_game
from ...envs.core.scenario.loading import load_scenario
from ...envs.exact.model import Problem
from ...envs.registry import find
from .. import weights
from ..agent import Agent
from ..builtin import BuiltinAgent
from ..models import ModelAgent
from ..network import Network
from ..neural import NeuralAgent
from ..planner import Planner
from ..pretrained import pretrained_run
from ..solver.optimal import OptimalAgent
from . import runs, sb3
from .specs import OPTIMAL, PLANNER, PRETRAINED, Code, Named, Weights, locate, name_of
from .user_code import from_code, from_object


def load_agent(spec: Any, env: Any, *, seed: int | None = None, deterministic: bool | None = None) -> Agent:
    """Make an agent for `env`, which is any QuestGym environment or its id.

    `spec` is a built-in name, a run folder, a weights file, a Stable-Baselines3 `.zip`, or `file.py`, `file.py:name` or
    `module:name` for an `Agent` subclass, a plain `act(obs, mask) -> int` or a model with Stable-Baselines3's
    `predict`. It may also be such an object. `deterministic` is whether a network takes its likeliest action.
    By default it does, unless its file says that it samples.
    """
    source, scenario, opponent = _game_of(env)
    return make_agent(spec, source, scenario, seed, deterministic, opponent)


def make_agent(
    spec: Any,
    source: str,
    scenario: object,
    seed: int | None = None,
    deterministic: bool | None = None,
    opponent: object = None,
) -> Agent:
    if deterministic not in (None, True, False):
        raise QuestGymError(f"deterministic is True, False or None, not {brief(deterministic)}")
    agent = _make(spec, source, scenario, seed, opponent)
    if isinstance(agent, NeuralAgent | ModelAgent) and deterministic not in (None, agent.deterministic):
        agent = copy.copy(agent)  # It may be the caller's own.
        agent.deterministic = bool(deterministic)
    return agent


def _make(spec: Any, source: str, scenario: object, seed: int | None, opponent: object) -> Agent:
    game = import_game(source)
    if not isinstance(spec, str | os.PathLike):
        return from_object(spec, game, name_of(spec), seed)
    match locate(spec, game):
        case Code() as code:
            return from_code(code, game, seed)
        case Named(name) if name == OPTIMAL and name not in game.policies:
            return OptimalAgent(Problem(source, scenario, opponent))
        case Named(name, budget) if name != PRETRAINED:
            return Planner(source, scenario, budget, seed) if name == PLANNER else BuiltinAgent(source, name, seed)
        case Weights(path) if sb3.is_model_file(path):
            return sb3.from_file(path, game, seed)
        case place:
            return NeuralAgent(game, load_network(place, game, scenario), seed)


def load_network(place: Weights | Named, game: Game, scenario: object) -> Network:
    """The only name with a network is `pretrained`."""
    path = place.path if isinstance(place, Weights) else pretrained_run(game, load_scenario(game, scenario))
    load = sb3.load_network if sb3.is_model_file(path) else weights.load_weights
    return load(runs.best_weights(path) if path.is_dir() else path, game)


def _game_of(env: Any) -> tuple[str, object, object]:
    """The game's source, the scenario, and any opponent."""
    if isinstance(env, str):
        return find(env).source, find(env).scenario, None
    if (batch := batch_of(env)) is not None:
        return batch.source, batch.scenario, getattr(batch, "opponent", None)
    for method in ("get_attr", "call"):  # Gymnasium's and Stable-Baselines3's pools of single environments.
        if hasattr(pool := getattr(env, "unwrapped", env), method):
            spec = getattr(pool, method)("spec")[0]
            return find(spec.id if spec else "").source, spec.kwargs["scenario"], spec.kwargs.get("opponent")
    raise QuestGymError(f"load_agent needs a QuestGym environment or its id, not {brief(env)}")
