"""What the text that names an agent stands for, found without running any of it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...envs.core.errors import QuestGymError, brief, unknown
from ...envs.core.files import user_path
from ...envs.core.game import Game
from ...envs.core.scenario.content import key_of
from ...envs.core.scenario.loading import load_scenario
from ..pretrained import shipped_runs

PLANNER, PRETRAINED, OPTIMAL = "planner", "pretrained", "optimal"
MAX_BUDGET = 1_000_000


@dataclass(frozen=True)
class Named:
    name: str
    budget: int | None = None


@dataclass(frozen=True)
class Weights:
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
    if game.solving.scenarios:
        agents.setdefault(
            OPTIMAL, f"perfect play, where a scenario is as small as {' or '.join(game.solving.scenarios)}"
        )
    return agents


def is_solved(game: Game, scenario: Any, opponent: object) -> bool:
    """Whether `optimal` is known to be there in a moment."""
    is_built_in = opponent is None or (isinstance(opponent, str) and key_of(opponent) in game.policies)
    return is_built_in and any(scenario == load_scenario(game, name) for name in game.solving.scenarios)


def locate(spec: str | os.PathLike[str], game: Game) -> Named | Weights | Code:
    text = os.fspath(spec)
    name, colon, budget = key_of(text).partition(":")
    if isinstance(spec, str) and name == PLANNER and colon and not budget.isidentifier():
        if not (budget.isdecimal() and len(budget) < 10 and 1 <= int(budget) <= MAX_BUDGET):
            raise QuestGymError(f"the planner's budget is 1 to {MAX_BUDGET} playouts, as in planner:500, not {text!r}")
        return Named(PLANNER, int(budget))
    if isinstance(spec, str) and key_of(text) in (*game.policies, PLANNER, PRETRAINED):
        return Named(name)
    path = user_path(text)
    if text and os.path.exists(path) and path.suffix.lower() != ".py":  # noqa: PTH110 (Path.exists can raise)
        return Weights(path)
    if (
        isinstance(spec, str) and key_of(text) == OPTIMAL
    ):  # Only now, since a released program's run may have that name.
        return Named(OPTIMAL)
    where, colon, attribute = text.rpartition(":")
    code = Code(where, attribute) if colon and attribute.isidentifier() else Code(text, "")
    if code.is_file and not os.path.isfile(user_path(code.where)):  # noqa: PTH113
        raise QuestGymError(f"there is no agent file {brief(code.where)}")
    if code.is_file or (code.attribute and all(part.isidentifier() for part in code.where.split("."))):
        return code
    if path.suffix or len(path.parts) > 1:
        raise QuestGymError(f"there is no agent file or run folder {brief(text)}")
    advice = "or give a run folder, a weights file or a .py file"
    raise QuestGymError(f"{unknown('agent', text, builtin_agents(game))} ({advice})")


def is_code(spec: Any, game: Game) -> bool:
    return isinstance(spec, str | os.PathLike) and isinstance(locate(spec, game), Code)


def name_of(spec: Any) -> str:
    if isinstance(spec, str | os.PathLike):
        return str(os.fspath(spec))
    return str(getattr(spec, "__name__", type(spec).__name__))
