"""The shipped networks: a run folder for each id, whose settings hold the command that trained it."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...envs.core import metering
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError, unknown
from ...envs.core.game import Game
from ...envs.core.registry import REGISTRY
from ...envs.core.scenario.frozen import FrozenLevels
from ...envs.core.task import Task
from ..builtin import BuiltinActor
from ..evaluation.episodes import play_episodes
from ..loading.runs import BEST
from ..network import Network
from ..neural import NetworkActor
from ..weights import load_weights

_TRIAL_SEED, _TRIAL_EPISODES, _TRIAL_STEPS = 2**40, 1000, 2000


def shipped_runs(game: Game) -> dict[str, Path]:
    """By built-in scenario. The versions of a game share them."""
    folders = (
        (entry.scenario, Path(__file__).parent / entry.id.removeprefix("questgym/"))
        for entry in REGISTRY.values()
        if entry.id.startswith("questgym/") and entry.name == game.name and entry.game.rules is game.rules
    )
    return {scenario: folder for scenario, folder in folders if folder.is_dir()}


def pretrained_run(task: Task, seat: int = 0, name: str | None = None) -> Path:
    """Of the built-in scenario of that `name`, or else the one that suits the task."""
    if not (runs := shipped_runs(task.game)):
        raise QuestGymError(f"{task.game.title} has no pretrained agent; make one with questgym train")
    if name is not None and name not in runs:
        raise QuestGymError(unknown("pretrained network", name, runs))
    metering.consult(metering.SHIPPED)
    return runs[name or best_for([task], seat)]


def best_for(tasks: Sequence[Task], seat: int) -> str:
    """A built-in scenario has its own. Otherwise it is the best over all the tasks, on episodes that no score uses."""
    runs = shipped_runs(tasks[0].game)
    if all(isinstance(it.scenario, FrozenLevels) for it in tasks) and tasks[0].nearest[0] in runs:
        return tasks[0].nearest[0]
    tasks = [it.with_split("all") if it.split != "all" else it for it in tasks]
    name, *changes = tasks[0].nearest
    if len(runs) == 1 or (name in runs and not changes and all(it == tasks[0] and not it.has_levels for it in tasks)):
        return name if name in runs else next(iter(runs))
    return max(
        runs, key=lambda name: sum(_trial_return(pickle.dumps(_shortened(it)), runs[name], seat) for it in tasks)
    )


def is_shipped(network: Network, game: Game) -> bool:
    ours = (load_weights(run / BEST, game).layers[0].weight for run in shipped_runs(game).values())
    return any(np.array_equal(network.layers[0].weight, weight) for weight in ours)


def _shortened(task: Task) -> Task:
    steps = min(task.max_episode_steps or _TRIAL_STEPS, _TRIAL_STEPS)
    return Task(task.entry, task.scenario, task.compiled_opponent, max_episode_steps=steps)


@lru_cache(64)
def _trial_return(pickled_task: bytes, run: Path, seat: int) -> float:
    task: Task = pickle.loads(pickled_task)
    seeds, guide = expand_seed(_TRIAL_SEED, _TRIAL_EPISODES), BuiltinActor(task.entry, task.game.guiding_policy)
    actor = NetworkActor(load_weights(run / BEST, task.game))
    played = play_episodes(replace(task, opponent=actor), guide, seeds) if seat else play_episodes(task, actor, seeds)
    return played[seat].mean_return
