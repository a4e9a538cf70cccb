"""The shipped networks: a run folder for each id, whose settings hold the command that trained it."""

import pickle
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import QuestGymError
from ...envs.core.game import Game
from ...envs.core.registry import REGISTRY
from ...envs.core.task import Task
from ..builtin import BuiltinActor
from ..evaluation.episodes import play_episodes
from ..loading.runs import BEST
from ..neural import NetworkActor
from ..weights import load_weights

_PLAY_OFF_SEED, _PLAY_OFF_EPISODES, _PLAY_OFF_STEPS = 2**40, 1000, 2000


def shipped_runs(game: Game) -> dict[str, Path]:
    """By built-in scenario. The versions of a game share them."""
    folders = (
        (entry.scenario, Path(__file__).parent / entry.id.removeprefix("questgym/"))
        for entry in REGISTRY.values()
        if entry.id.startswith("questgym/") and entry.name == game.name and entry.game.rules is game.rules
    )
    return {scenario: folder for scenario, folder in folders if folder.is_dir()}


def pretrained_run(task: Task, seat: int = 0) -> Path:
    """A built-in scenario's own. For any other, the one that does best there, on episodes that no score uses."""
    if not (runs := shipped_runs(task.game)):
        raise QuestGymError(f"{task.game.title} has no pretrained agent; make one with questgym train")
    task = task.with_split("all") if task.split != "all" else task
    name, *changes = task.nearest
    if len(runs) == 1 or (name in runs and not changes):
        return runs.get(name) or next(iter(runs.values()))
    steps = min(task.max_episode_steps or _PLAY_OFF_STEPS, _PLAY_OFF_STEPS)
    played = Task(task.entry, task.scenario, task.compiled_opponent, max_episode_steps=steps)
    return _winner_of_a_play_off(pickle.dumps(played), seat)


@lru_cache(16)
def _winner_of_a_play_off(pickled_task: bytes, seat: int) -> Path:
    task: Task = pickle.loads(pickled_task)
    seeds, guide = expand_seed(_PLAY_OFF_SEED, _PLAY_OFF_EPISODES), BuiltinActor(task.entry, task.game.guiding_policy)

    def mean_return(run: Path) -> float:
        actor = NetworkActor(load_weights(run / BEST, task.game))
        played = (
            play_episodes(replace(task, opponent=actor), guide, seeds) if seat else play_episodes(task, actor, seeds)
        )
        return played[seat].mean_return

    return max(shipped_runs(task.game).values(), key=mean_return)
