"""Which games there are, and the ids under which Gymnasium and PettingZoo know them."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import gymnasium
import pettingzoo

from .core.errors import QuestGymError, brief, unknown, whole_number
from .core.limits import MAX_EPISODE_STEPS

if TYPE_CHECKING:
    from .core.game import Game

_ADAPTERS = f"{__package__}.adapters"
_PETTINGZOO_CLASSES = {"aec": f"{_ADAPTERS}.aec:GameAECEnv", "parallel": f"{_ADAPTERS}.parallel:GameParallelEnv"}


@dataclass(frozen=True)
class Registration:
    """One id: a game with a default scenario."""

    id: str
    name: str
    source: str
    scenario: str
    pettingzoo_apis: tuple[str, ...]

    @property
    def game(self) -> "Game":
        from .core.game import import_game  # It loads numba, which listing the ids does not need.

        return import_game(self.source)

    def scenario_or(self, chosen: object) -> object:
        return self.scenario if chosen is None else chosen

    def adopt(self) -> None:
        """Make this id known in a worker, which has not run the code that registered it."""
        self.game  # noqa: B018 (importing it may register it)
        REGISTRY.setdefault(self.id, self)

    def with_scenario(self, scenario: str) -> "Registration":
        """The id of this game that has `scenario` built in, or else this one."""
        wanted = (self.source, scenario.strip().casefold())
        return next((entry for entry in REGISTRY.values() if (entry.source, entry.scenario) == wanted), self)


REGISTRY: dict[str, Registration] = {}


def register_game(
    name: str, source: str, *, ids: Mapping[str, str], pettingzoo_apis: Sequence[Literal["aec", "parallel"]] = ()
) -> None:
    """Give a game its environments, and a name for the `questgym` command.

    `source` is `"module:attribute"`, the place of its `Game`; any process can import that, a spawned worker included.
    `ids` maps each id to its built-in scenario, and the first is what `name` stands for.
    """
    for known in REGISTRY.values():
        if known.id in ids or (known.name == name and known.source != source):
            raise QuestGymError(f"cannot register {name!r}: its name or an id is taken by {known.id}")
    for env_id, scenario in ids.items():
        kwargs = {"game": source, "scenario": scenario}
        gymnasium.register(
            env_id,
            entry_point=f"{_ADAPTERS}.single:GameEnv",
            vector_entry_point=f"{_ADAPTERS}.vector:GameVectorEnv",
            kwargs=kwargs,
        )
        for api in pettingzoo_apis:
            pettingzoo.register(api, env_id, _PETTINGZOO_CLASSES[api], kwargs=kwargs)
        REGISTRY[env_id] = Registration(env_id, name, source, scenario, tuple(pettingzoo_apis))


def newest(text: str) -> str:
    """For a game's name, such as `arena`, that of its latest version, such as `arena-v1`. An id stays as it is."""
    later = [entry.name for entry in REGISTRY.values() if entry.name.rpartition("-v")[0] == text.strip().casefold()]
    return later[-1] if later and text.strip() else text


def find(text: str) -> Registration:
    """Look up a game's name, an id (with or without its namespace), or `module:id`."""
    if not isinstance(text, str):
        advice = "give an environment's id, and its scenario and opponent as keywords"
        raise QuestGymError(f"a game is named by text, such as {next(iter(REGISTRY))!r}, not {brief(text)}; {advice}")
    module, _, wanted = text.strip().rpartition(":")
    if module:
        try:
            importlib.import_module(module)
        except (ImportError, TypeError, ValueError) as error:
            raise QuestGymError(f"cannot import {module!r} for the game {text!r}: {error}") from error
    for entry in REGISTRY.values():
        if wanted.casefold() in (entry.name.casefold(), entry.id.casefold(), entry.id.rpartition("/")[2].casefold()):
            return entry
    raise QuestGymError(unknown("game", wanted, [*dict.fromkeys(e.name for e in REGISTRY.values()), *REGISTRY]))


def make_tabular(env_id: str, **env_kwargs: Any) -> gymnasium.Env[int, Any]:
    """A small scenario with numbered states, whose `unwrapped` has `P` and `initial_state_distrib`, as Taxi's has.

    The keywords are `scenario`, `opponent`, `render_mode` and `max_episode_steps`, which is by default the
    scenario's own limit on rounds or steps.
    """
    from .exact.model import Problem

    entry, keywords = find(env_id), ("scenario", "opponent", "render_mode", "max_episode_steps")
    for name in env_kwargs.keys() - keywords:
        raise QuestGymError(unknown("keyword", name, keywords))
    problem = Problem(entry.source, entry.scenario_or(env_kwargs.get("scenario")), env_kwargs.get("opponent"))
    steps = env_kwargs.pop("max_episode_steps", problem.limit)
    spec = gymnasium.envs.registration.EnvSpec(
        entry.id,
        f"{_ADAPTERS}.tabular:TabularEnv",
        max_episode_steps=None
        if steps in (None, -1)
        else whole_number("max_episode_steps", steps, 1, MAX_EPISODE_STEPS),
        kwargs=env_kwargs | {"game": entry.source, "scenario": problem.scenario},
    )
    return gymnasium.make(spec)
