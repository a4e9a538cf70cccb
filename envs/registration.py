"""Making games known to Gymnasium, to PettingZoo and to the `questgym` command."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import gymnasium
import pettingzoo

from .core.errors import QuestGymError, needing
from .core.registry import REGISTRY, Registration

if TYPE_CHECKING:
    from .adapters.simulator import Simulator
    from .devices.jax_env import JaxEnv

_ADAPTERS = f"{__package__}.adapters"
_PETTINGZOO_CLASSES = {"aec": f"{_ADAPTERS}.aec:GameAECEnv", "parallel": f"{_ADAPTERS}.parallel:GameParallelEnv"}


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
        kwargs = {"game": source, "env_id": env_id, "scenario": scenario}
        gymnasium.register(
            env_id,
            entry_point=f"{_ADAPTERS}.single:GameEnv",
            vector_entry_point=f"{__name__}:make_vector_env",
            kwargs=kwargs,
        )
        for api in pettingzoo_apis:
            pettingzoo.register(api, env_id, _PETTINGZOO_CLASSES[api], kwargs=kwargs)
        REGISTRY[env_id] = Registration(env_id, name, source, scenario, tuple(pettingzoo_apis))


def make_vector_env(*, device: Any = None, **keywords: Any) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
    from .adapters.vector import GameVectorEnv  # It loads numba.

    if device is None:
        return GameVectorEnv(**keywords)
    with needing("train", "a device"):
        from .devices.torch_envs import TorchGameVectorEnv

    return TorchGameVectorEnv(device, **keywords)


def make_multi_vec(env_id: str, num_envs: int = 1, **env_kwargs: Any) -> gymnasium.vector.VectorEnv[Any, Any, Any]:
    """A batch in which you play every seat. Arrays are `(games, seats, ...)`, and resets are in the same step.

    The keywords are those of `gymnasium.make_vec`, less `opponent`, `autoreset_mode` and rendering.
    """
    from .adapters.multi_vector import MultiVectorEnv  # It loads numba.

    if (device := env_kwargs.pop("device", None)) is not None:
        with needing("train", "a device"):
            from .devices.torch_envs import TorchMultiVectorEnv

        return TorchMultiVectorEnv(device, env_id, num_envs, **env_kwargs)
    return MultiVectorEnv(env_id, num_envs, **env_kwargs)


def make_simulator(env_id: str, *, all_seats: bool = False, **env_kwargs: Any) -> "Simulator":
    """`reset`, `step` and `redraw` as pure functions on batches of states.

    It plays the first seat against a built-in opponent, or `all_seats`. The keywords are those of `gymnasium.make`,
    less rendering.
    """
    from .adapters.simulator import Simulator  # It loads numba.

    return Simulator(env_id, all_seats, **env_kwargs)


def make_jax(env_id: str, *, all_seats: bool = False, autoreset: bool = False, **env_kwargs: Any) -> "JaxEnv":
    """`init`, `step` and `redraw` for one game, as pure functions that work under `jit`, `vmap` and `scan`.

    With `autoreset`, the step that ends an episode also begins the next. The rest is as in `make_simulator`.
    """
    with needing("jax", "make_jax"):
        from .devices.jax_env import JaxEnv

    return JaxEnv(env_id, all_seats, autoreset, **env_kwargs)


def make_tabular(env_id: str, **env_kwargs: Any) -> gymnasium.Env[int, Any]:
    """A small scenario with numbered states, whose `unwrapped` has `P` and `initial_state_distrib`, as Taxi's has.

    The keywords are `scenario`, `opponent`, `render_mode` and `max_episode_steps`, which is by default the
    scenario's own limit on rounds or steps.
    """
    from .core.task import Task  # These load numba.
    from .exact.model import clock_limit

    render_mode = env_kwargs.pop("render_mode", None)
    task = Task.of(env_id, **env_kwargs)
    keywords = {"scenario": None} | task.keywords | {"game": task.entry.source, "render_mode": render_mode}
    keywords.pop("max_episode_steps", None)
    steps = task.max_episode_steps if "max_episode_steps" in env_kwargs else clock_limit(task)
    point = f"{_ADAPTERS}.tabular:TabularEnv"
    return gymnasium.make(
        gymnasium.envs.registration.EnvSpec(task.env_id, point, max_episode_steps=steps, kwargs=keywords)
    )
