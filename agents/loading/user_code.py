"""Agents that users wrote. Their code is trusted: it runs with all the rights of the program."""

import importlib
import inspect
import os
import sys
import traceback
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ...envs.core.batch.actor import Actor
from ...envs.core.errors import QuestGymError, summary, unknown
from ...envs.core.files import user_path
from ...envs.core.task import Task
from ..agent import Agent, LoadedAgent
from ..models import is_model
from ..solver.tables import TableActor
from ..text.agent import TextActor, TextAgent
from ..user_actors import FLAGS, AgentActor, FunctionActor
from . import sb3
from .own_folder import PREFIX, AtHome, OwnFolder
from .sources import Sources, sources_of
from .specs import Code

_USER_FILES: set[str] = set()


def from_code(code: Code, task: Task, sources: Sources) -> Actor:
    name, (module, folder) = Path(code.where).name, import_code(code, sources)
    with folder.entered() if folder else nullcontext():
        found = _pick(module, code.attribute, name)
        label = f"{name}:{code.attribute}" if code.attribute else name
        actor = from_object(_at_home(found, folder) if folder else found, task, label)
    if folder:
        folder.make_picklable(module.__name__)
    return actor


def _at_home(found: Any, folder: OwnFolder) -> Any:
    """So that each call finds its own modules and files. A class of its own is changed, since it may be copied."""
    if isinstance(found, TextAgent):
        return replace(found, generate=AtHome(found.generate, folder))
    kind = found if isinstance(found, type) else type(found)
    for name in ("act", "reset", "predict"):
        method = inspect.getattr_static(kind, name, None)
        if inspect.isfunction(function := getattr(method, "__func__", method)) and folder.defines(function):
            setattr(
                kind, name, folder.around(function) if function is method else type(method)(folder.around(function))
            )
    is_a_function = callable(found) and not (isinstance(found, type) or hasattr(found, "act") or is_model(found))
    return AtHome(found, folder) if is_a_function else found


def fault_in_user_code(error: BaseException) -> str | None:
    """One line on an exception, if it came through the file of an agent that was loaded here."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _USER_FILES]
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: {summary(error)}" if frames else None


def import_code(code: Code, sources: Sources) -> tuple[ModuleType, OwnFolder | None]:
    """A file runs as `python file.py` would, but under a name that shadows nothing."""
    try:
        if not code.is_file:
            _USER_FILES.add(getattr(module := importlib.import_module(code.where), "__file__", None) or "")
            return module, None
        _USER_FILES.add(path := str(user_path(code.where).absolute()))
        module = ModuleType(f"{PREFIX}{os.fsencode(path).hex()}")
        folder = OwnFolder(Path(path).parent, sources or sources_of(Path(path)))
        module.__file__, sys.modules[module.__name__] = path, module
        with folder.entered():
            exec(folder.code_of(path), vars(module))
        return module, folder
    except (Exception, SystemExit) as error:
        problem = fault_in_user_code(error) or f"{Path(code.where).name}: {summary(error)}"
        raise QuestGymError(f"cannot load {problem}") from error


def _pick(module: ModuleType, attribute: str, where: str) -> Any:
    own = {name: value for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__}
    if attribute:
        if not hasattr(module, attribute):
            raise QuestGymError(f"{where}: {unknown('name', attribute, own)}")
        return getattr(module, attribute)
    if hasattr(module, "act"):
        return module.act
    classes = [name for name, value in own.items() if isinstance(value, type) and issubclass(value, Agent)]
    classes += [name for name, value in vars(module).items() if isinstance(value, TextAgent)]
    if not classes:
        raise QuestGymError(f"{where} has neither a function act(obs, mask) nor a subclass of Agent")
    if len(classes) > 1:
        raise QuestGymError(f"{where} has several agents; name one, as in {where}:{classes[0]}")
    return getattr(module, classes[0])


def from_object(found: Any, task: Task, name: str) -> Actor:
    game = task.game
    if isinstance(found, TextAgent):
        return TextActor(found, task)
    if isinstance(found, np.ndarray):
        return TableActor(found, task, name)
    if isinstance(found, Actor | LoadedAgent):
        return found if isinstance(found, Actor) else found.actor
    if isinstance(found, type) and issubclass(found, Agent):
        _require_call(found, 0, f"{name} must be a class that can be made with no arguments")
        found = found()
    if getattr(type(found), "act", None) is Agent.act:
        raise QuestGymError(f"{name} has no method act(obs, mask, state=None)")
    if not isinstance(found, type) and callable(getattr(found, "act", None)):
        actor = AgentActor(found, game, name)
        _require_call(
            found.act, 3 if actor.needs_state else 2, f"the method of {name} must be act(obs, mask, state=None)"
        )
        return actor
    if is_model(found):
        return sb3.from_memory(found, game, name)
    _require_call(found, 2, f"{name} is neither an Agent, a function act(obs, mask), nor a model with predict")
    return FunctionActor(found, name)


def _require_call(function: Any, arguments: int, complaint: str) -> None:
    try:
        signature = inspect.signature(function)
        signature.bind(*[None] * arguments, **dict.fromkeys(signature.parameters.keys() & FLAGS))
    except (TypeError, ValueError) as error:
        raise QuestGymError(complaint) from error
