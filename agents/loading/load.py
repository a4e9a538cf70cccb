"""From the way that a user names an agent to an actor."""

import os
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...envs.adapters.base_env import Described
from ...envs.core import metering
from ...envs.core.batch.actor import Actor
from ...envs.core.errors import QuestGymError, brief, warn
from ...envs.core.game import Game
from ...envs.core.task import Task, name_of
from .. import weights
from ..agent import Agent, LoadedAgent
from ..builtin import BuiltinActor
from ..ladder import LADDER, Ladder, rungs_of
from ..network import Network
from ..neural import NetworkActor
from ..planner import Planner
from ..pretrained import pretrained_run
from ..solver.optimal import optimal_actor
from ..solver.tables import read_table
from ..text.agent import TextActor, TextAgent
from ..text.server import Server
from . import runs, sb3
from .provenance import remark_on
from .specs import BOT, OPTIMAL, PLAIN, PLANNER, PRETRAINED, Code, Named, Served, WeightsFile, locate
from .user_code import from_code, from_object


def load_agent(spec: Any, env: Any, *, seed: int | None = None, deterministic: bool | None = None) -> Agent:
    """Make an agent for `env`, which is any QuestGym environment or its id.

    `spec` is a built-in name, a run folder, a weights file, a Stable-Baselines3 `.zip`, or `file.py`, `file.py:name` or
    `module:name` for an `Agent` subclass, a plain `act(obs, mask) -> int` or a model with Stable-Baselines3's
    `predict`. It may also be such an object. `deterministic` is whether a network takes its likeliest action.
    By default it does, unless its file says that it samples.
    """
    task = _task_of(env)
    actor = warned_of(make_actor(spec, task, deterministic))
    if actor.agent is None:
        return LoadedAgent(actor, task.game, spec, seed)
    agent: Agent = actor.agent
    if seed is not None and agent is not spec and hasattr(agent, "reset"):
        agent.reset([seed])
    return agent


def make_actor(spec: Any, task: Task, deterministic: bool | None = None, seat: int = 0) -> Actor:
    if deterministic not in (None, True, False):
        raise QuestGymError(f"deterministic is True, False or None, not {brief(deterministic)}")
    if isinstance(spec, Actor) and deterministic is None:
        return spec
    actor = copy(_make(spec, task, seat, deterministic))  # It may be the caller's own.
    if deterministic is not None and not actor.is_built_in:
        actor.deterministic = bool(deterministic)
    if actor.network:
        remark_on(actor, f"the opponent {name_of(spec)}" if seat else name_of(spec), task, seat)
    return actor


def make_opponent(task: Task) -> Actor:
    try:
        actor = make_actor(task.opponent, task, False if task.sample_opponent else None, seat=1)
    except QuestGymError as error:
        raise QuestGymError(f"the opponent: {error}") from error
    return actor if isinstance(task.opponent, Actor) else warned_of(actor)


def warned_of(actor: Actor) -> Actor:
    for warning in actor.warnings:
        warn(warning)
    return actor


def _make(spec: Any, task: Task, seat: int, deterministic: bool | None) -> Actor:
    game = task.game
    if not isinstance(spec, str | os.PathLike):
        return from_object(spec, task, name_of(spec))
    match locate(spec, game):
        case Code() as code:
            return from_code(code, task, getattr(spec, "sources", {}))
        case Served(model, settings):
            own = {name: getattr(settings, name) for name in ("history", "retries", "side_by_side", "cache")}
            return TextActor(TextAgent(Server(model, settings, deterministic is not False), **own), task)
        case Named(name) if name in game.policies:
            return BuiltinActor(task.entry, name)
        case Named(name, budget, variant) if name == PLANNER:
            return Planner(task, budget, is_plain=variant == PLAIN)
        case Named(name) if name == OPTIMAL:
            return optimal_actor(Task(task.entry, task.scenario, None if seat else task.opponent))
        case Named(name) if name == LADDER:
            return Ladder([_make(rung, task, seat, None) for rung in rungs_of(game)])
        case WeightsFile(path) if path.suffix.lower() == ".npy":
            return from_object(read_table(path), task, path.name)
        case WeightsFile(path) if sb3.is_model_file(path):
            return sb3.from_file(path, game)
    actor = NetworkActor(load_network(spec, task, seat))
    actor.source = metering.SHIPPED if isinstance(locate(spec, game), Named) else ""
    return actor


def load_network(spec: Any, task: Task, seat: int = 0) -> Network:
    """Of `pretrained`, a run folder, a weights file or a model's file."""
    match locate(spec, task.game):
        case WeightsFile(path):
            _refuse_what_is_no_agent(path)
        case Named(name, variant=variant) if name == PRETRAINED:
            path = pretrained_run(task, seat, variant)
        case _:
            raise QuestGymError(f"a network is pretrained, a run folder or a weights file, not {name_of(spec)}")
    if sb3.is_model_file(path):
        return sb3.load_network(path, task.game)
    return load_run_weights(runs.best_weights(path) if path.is_dir() else path, task.game)


def _refuse_what_is_no_agent(path: Path) -> None:
    if path.suffix.lower() == ".ipynb":
        raise QuestGymError(f"{path.name} is a notebook; put its bot in a .py file")
    if path.is_dir() and not ((path / runs.SETTINGS).exists() or runs.runs_in(path)):
        raise QuestGymError(f"{path} is not a run folder: it has no {runs.SETTINGS}, and no one bot such as {BOT}")


def load_run_weights(path: Path, game: Game) -> Network:
    """Weights that do not name their task have that of the run whose folder they are in."""
    network = weights.load_weights(path, game)
    if network.task is None and path.name in (runs.BEST, runs.LAST) and runs.is_run(path.parent):
        return replace(network, task=runs.read_settings(path.parent))
    return network


def _task_of(env: Any) -> Task:
    if isinstance(env, str):
        return Task.of(env)
    if isinstance(base := getattr(env, "unwrapped", env), Described):
        return base.task
    for method in ("get_attr", "call"):  # Gymnasium's and Stable-Baselines3's pools of single environments.
        if hasattr(base, method):
            task: Task = getattr(base, method)("task")[0]
            return task
    raise QuestGymError(f"load_agent needs a QuestGym environment or its id, not {brief(env)}")
