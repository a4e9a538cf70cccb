"""From the way that a user names an agent to the agent."""

import importlib
import inspect
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from ..envs.adapters.face import batch_of
from ..envs.core.content import key_of
from ..envs.core.errors import QuestGymError, brief, unknown
from ..envs.core.game import Game
from ..envs.registry import find, import_game
from . import runs, weights
from .agent import Agent, FunctionAgent
from .builtin import BuiltinAgent
from .neural import NeuralAgent

_USER_FILES: set[str] = set()


def load_agent(spec: Any, env: Any, *, seed: int | None = None, deterministic: bool = True) -> Agent:
    """Make an agent for `env`, which is any QuestGym environment or its id.

    `spec` is a built-in name, a run folder, a weights file, a Stable-Baselines3 `.zip`, or `file.py`, `file.py:name` or
    `module:name` for an `Agent` subclass or a plain `act(obs, mask) -> int`. It may also be such an object itself.
    A network picks its likeliest action unless `deterministic` is false.
    """
    source = _source_of(env)
    game = import_game(source)
    if not isinstance(spec, str | os.PathLike):
        return _from_object(spec, game, name_of(spec), seed)
    text = os.fspath(spec)
    if isinstance(spec, str) and key_of(text) in game.policies:
        return BuiltinAgent(source, key_of(text), seed)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    if text and os.path.exists(path) and path.suffix.lower() != ".py":  # noqa: PTH110 (Path.exists can raise)
        load = weights.load_sb3_checkpoint if path.suffix.lower() == ".zip" else weights.load_weights
        return NeuralAgent(game, load(runs.best_weights(path) if path.is_dir() else path, game), seed, deterministic)
    where, colon, attribute = text.rpartition(":")
    if not (colon and attribute.isidentifier()):
        where, attribute = text, ""
    if where.lower().endswith(".py") or (attribute and all(part.isidentifier() for part in where.split("."))):
        return _from_object(_pick(_import(where), attribute, where), game, text, seed)
    if path.suffix or len(path.parts) > 1:
        raise QuestGymError(f"there is no agent file or run folder {brief(text)}")
    raise QuestGymError(f"{unknown('agent', text, game.policies)} (or give a run folder, a weights file or a .py file)")


def with_opponent(env_id: str, env_kwargs: dict[str, Any]) -> dict[str, Any]:
    """An environment's keywords, with any agent spec as `opponent` made into what the environment takes."""
    spec = env_kwargs.get("opponent")
    game = find(env_id).game
    if spec is None or len(game.seats) == 1 or (isinstance(spec, str) and key_of(spec) in game.policies):
        return env_kwargs
    return {**env_kwargs, "opponent": load_agent(spec, env_id)}


def name_of(spec: Any) -> str:
    if isinstance(spec, str | os.PathLike):
        return str(os.fspath(spec))
    return str(getattr(spec, "__name__", type(spec).__name__))


def fault_in_user_code(error: BaseException) -> str | None:
    """One line on an exception, if it came through the file of an agent that was loaded here."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _USER_FILES]
    return f"{frames[-1].filename}, line {frames[-1].lineno}: {_summary(error)}" if frames else None


def _summary(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _source_of(env: Any) -> str:
    if isinstance(env, str):
        return find(env).source
    if (batch := batch_of(env)) is not None:
        return batch.source
    for method in ("get_attr", "call"):  # Gymnasium's and Stable-Baselines3's pools of single environments.
        if hasattr(pool := getattr(env, "unwrapped", env), method):
            spec = getattr(pool, method)("spec")[0]
            return find(spec.id if spec else "").source
    raise QuestGymError(f"load_agent needs a QuestGym environment or its id, not {brief(env)}")


def _import(where: str) -> ModuleType:
    is_file = where.lower().endswith(".py")
    path = Path(os.path.expanduser(where)).absolute()  # noqa: PTH111
    if is_file and not os.path.isfile(path):  # noqa: PTH113
        raise QuestGymError(f"there is no agent file {brief(where)}")
    try:
        module = _run_file(path) if is_file else importlib.import_module(where)
    except (Exception, SystemExit) as error:
        raise QuestGymError(f"cannot load the agent {where}: {fault_in_user_code(error) or _summary(error)}") from error
    _USER_FILES.add(getattr(module, "__file__", None) or "")
    return module


def _run_file(path: Path) -> ModuleType:
    """As `python file.py` would, with its folder on the import path, but under a name that shadows nothing."""
    _USER_FILES.add(str(path))
    module = ModuleType(f"questgym_agent_{os.fsencode(path).hex()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def _pick(module: ModuleType, attribute: str, where: str) -> Any:
    own = {name: value for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__}
    if attribute:
        if not hasattr(module, attribute):
            raise QuestGymError(f"{where}: {unknown('name', attribute, own)}")
        return getattr(module, attribute)
    if hasattr(module, "act"):
        return module.act
    classes = [name for name, value in own.items() if isinstance(value, type) and issubclass(value, Agent)]
    if not classes:
        raise QuestGymError(f"{where} has neither a function act(obs, mask) nor a subclass of Agent")
    if len(classes) > 1:
        raise QuestGymError(f"{where} has several agents; name one, as in {where}:{classes[0]}")
    return own[classes[0]]


def _from_object(found: Any, game: Game, name: str, seed: int | None) -> Agent:
    if isinstance(found, type) and issubclass(found, Agent):
        _require_call(found, 0, f"{name} must be a class that can be made with no arguments")
        found = found()
        if seed is not None:
            found.reset([seed])
    if isinstance(found, Agent):
        if type(found).act is Agent.act:
            raise QuestGymError(f"{name} has no method act(obs, mask, state=None)")
        _require_call(found.act, 3, f"the method of {name} must be act(obs, mask, state=None)")
        return found
    _require_call(found, 2, f"{name} is neither an Agent nor a function act(obs, mask)")
    return FunctionAgent(game, found, name)


def _require_call(function: Any, arguments: int, complaint: str) -> None:
    try:
        inspect.signature(function).bind(*[None] * arguments)
    except (TypeError, ValueError) as error:
        raise QuestGymError(complaint) from error
