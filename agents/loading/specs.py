"""What the text that names an agent stands for, found without running any of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from ...envs.core.errors import QuestGymError, brief, unknown
from ...envs.core.files import user_path
from ...envs.core.game import Game
from ...envs.core.scenario.content import key_of
from ...envs.core.scenario.frozen import FrozenLevels, frozen_splits
from ...envs.core.scenario.loading import builtin_scenario, level_sets
from ...envs.core.task import Task
from ..ladder import LADDER
from ..pretrained import best_for, shipped_runs
from ..text.settings import ModelSettings, parse_model
from .runs import differing_runs, finished_runs, in_order, is_run, runs_in

PLANNER, PRETRAINED, OPTIMAL = "planner", "pretrained", "optimal"
PLAIN, BOT = "plain", "bot.py"
MAX_BUDGET = 1_000_000
_AGENT_SUFFIXES = (".py", ".safetensors", ".zip")


@dataclass(frozen=True)
class Named:
    name: str
    budget: int | None = None
    variant: str | None = None
    """The scenario whose network `pretrained` is; or `PLAIN`, for a planner with no value network."""


@dataclass(frozen=True)
class Served:
    """A language model, by the name that its server knows."""

    model: str
    settings: ModelSettings


@dataclass(frozen=True)
class WeightsFile:
    """A run folder, a folder of runs, a weights file or a Stable-Baselines3 checkpoint."""

    path: Path


@dataclass(frozen=True)
class Code:
    """A file or a module, and a name in it or nothing."""

    where: str
    attribute: str

    @property
    def is_file(self) -> bool:
        return self.where.lower().endswith(".py")


def builtin_agents(game: Game) -> dict[str, str]:
    """Each name with how it plays, from the weakest up."""
    agents = {name: policy.description for name, policy in game.policies.items()}
    agents[PLANNER] = f"plays ahead on copies of the game, with {game.guiding_policy} as its guide"
    if shipped_runs(game):
        agents[PRETRAINED] = "a network that PPO trained"
    if solved := [*game.solving.scenarios, *level_sets(game)]:
        agents.setdefault(OPTIMAL, f"perfect play, where a scenario is as small as {' or '.join(solved)}")
    return agents


def is_solved(task: Task) -> bool:
    """Whether `optimal` is known to be there in a moment."""
    is_small = any(task.scenario == builtin_scenario(task.game, name) for name in task.game.solving.scenarios)
    is_small = is_small or isinstance(task.scenario, FrozenLevels) or bool(frozen_splits(task.game, task.scenario))
    return is_small and task.max_episode_steps is None and (task.opponent is None or bool(task.compiled_opponent))


def quick_agents(task: Task) -> list[str]:
    """The built-in agents that do not search, from the weakest up. With levels, `optimal` must solve each."""
    slow = {PLANNER} if not task.has_levels and is_solved(task) else {PLANNER, OPTIMAL} - task.game.policies.keys()
    return [name for name in builtin_agents(task.game) if name not in slow]


def usual_agent(task: Task) -> str:
    """The one to show when none is named."""
    return [each for each in quick_agents(task) if each != OPTIMAL][-1]


def locate(spec: str | os.PathLike[str], game: Game) -> Named | Served | WeightsFile | Code:
    text = os.fspath(spec)
    name, colon, budget = key_of(text).partition(":")
    if isinstance(spec, str) and name == "llm" and colon:
        return Served(*parse_model(text.partition(":")[2]))
    if isinstance(spec, str) and name == PRETRAINED and colon:
        return Named(PRETRAINED, variant=budget)
    if isinstance(spec, str) and name == PLANNER and budget.rpartition(":")[2] == PLAIN:
        return replace(cast(Named, locate(text.rpartition(":")[0], game)), variant=PLAIN)
    if isinstance(spec, str) and name == PLANNER and colon and not budget.isidentifier():
        if not (budget.isdecimal() and len(budget) < 10 and 1 <= int(budget) <= MAX_BUDGET):
            raise QuestGymError(f"the planner's budget is 1 to {MAX_BUDGET} playouts, as in planner:500, not {text!r}")
        return Named(PLANNER, int(budget))
    if isinstance(spec, str) and key_of(text) in (*game.policies, PLANNER, PRETRAINED, OPTIMAL, LADDER):
        return Named(name)
    path = user_path(text)
    if text and os.path.exists(path) and path.suffix.lower() != ".py":  # noqa: PTH110 (Path.exists can raise)
        return WeightsFile(path)
    if code := code_of(text):
        return code
    if path.suffix or len(path.parts) > 1:
        raise QuestGymError(f"there is no agent file or run folder {brief(text)}")
    advice = "or give a run folder, a weights file or a .py file"
    raise QuestGymError(f"{unknown('agent', text, builtin_agents(game))} ({advice})")


def code_of(text: str) -> Code | None:
    where, colon, attribute = text.rpartition(":")
    code = Code(where, attribute) if colon and attribute.isidentifier() else Code(text, "")
    if code.is_file and not os.path.isfile(user_path(code.where)):  # noqa: PTH113
        raise QuestGymError(f"there is no file {brief(code.where)}")
    is_a_module = code.attribute and all(part.isidentifier() for part in code.where.split("."))
    return code if code.is_file or is_a_module else None


def alike_on(tasks: Sequence[Task], spec: Any, seat: int) -> Any:
    """The spec of one and the same player for all the scenarios. `pretrained` and `planner` suit themselves to each."""
    match locate(spec, tasks[0].game) if isinstance(spec, str) and (tasks[1:] or tasks[0].has_levels) else None:
        case Named(name, variant=None) if name == PRETRAINED and len(shipped_runs(tasks[0].game)) > 1:
            return f"{name}:{best_for(tasks, seat)}"
        case Named(name, variant=None) if name == PLANNER:
            return f"{spec}:{PLAIN}"
    return spec


def path_of(spec: Any, game: Game) -> Path | None:
    """If it names weights, or a folder."""
    place = locate(spec, game) if isinstance(spec, str | os.PathLike) else None
    return place.path if isinstance(place, WeightsFile) else None


def agents_in(spec: Any, game: Game) -> list[Path]:
    """If it is a folder and no run: its agents' files and its runs, but for names that begin with `_`."""
    if not (folder := path_of(spec, game)) or not folder.is_dir() or is_run(folder):
        return []
    return [
        path
        for path in sorted(folder.iterdir(), key=in_order)
        if not path.name.startswith(("_", "."))
        and (is_run(path) or (path.suffix.lower() in _AGENT_SUFFIXES and path.is_file()))
    ]


def runs_of(spec: Any, game: Game) -> list[Any]:
    """If it stands for several runs of one algorithm, each one's spec.

    Of our own runs, a folder pools only the finished seeds of one task and one set of settings. Beside models, Python
    files are taken to be their helpers.
    """
    if isinstance(spec, list | tuple):
        if not spec:
            raise QuestGymError("a list of agents needs one or more")
        return [run for each in spec for run in runs_of(each, game) or [each]]
    if (path := path_of(spec, game)) and runs_in(path):
        if differing_runs(path):
            advice = "name one, or give the folder to compare"
            raise QuestGymError(f"the runs in {path} are not the seeds of one run; {advice}")
        return finished_runs(path)
    files = agents_in(spec, game)
    return [each for each in files if each.suffix.lower() != ".py"] or files


def is_our_own(spec: Any, game: Game) -> bool:
    """Whether it names nobody, or an agent that is neither the user's code nor on a server."""
    return spec is None or (isinstance(spec, str | os.PathLike) and not isinstance(locate(spec, game), Code | Served))
