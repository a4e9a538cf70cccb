"""What programs may rely on, as one line for each fact. Running this file prints the lines, for `tests/released/`."""

import argparse
import dataclasses
import enum
import importlib
import inspect
import pkgutil
from importlib.metadata import entry_points

import gymnasium as gym
import pettingzoo
import pydantic

from questgym.agents import load_agent
from questgym.envs import MaskInObservation
from questgym.envs.registry import REGISTRY, find
from questgym.scripts.main import _parser
from questgym.train import make_sb3_env
from questgym.train.settings import PPOSettings

ENTRIES = [entry for entry in REGISTRY.values() if entry.id.startswith("questgym/")]
GAMES = dict.fromkeys(entry.source.partition(".game:")[0] for entry in ENTRIES)
MODULES = ["questgym", "questgym.envs", "questgym.agents", "questgym.train", "questgym.envs.kit", *GAMES]
PLAIN = (type(None), bool, int, float, str, tuple)


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("questgym")


def parameters(name, function):
    if pydantic.dataclasses.is_pydantic_dataclass(function):
        pydantic.dataclasses.rebuild_dataclass(function)  # It has no signature until it is first used.
    every = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    named = [each for each in every if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{name} requires ({', '.join(each.name for each in named if each.default is each.empty)})"
    for position, each in enumerate(every):
        if each.kind is each.VAR_KEYWORD:
            yield f"{name} takes more keywords"
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            yield f"{name} takes {each.name}"
        if isinstance(each.default, PLAIN):
            yield f"{name} has {each.name}={each.default!r}"
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{name} takes {each.name} at {position}"


def members(cls):
    """Those that we define, by name."""
    own = [base for base in cls.__mro__ if is_ours(base)]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return {name: inspect.getattr_static(cls, name, None) for name in sorted(names) if not name.startswith("_")}


def facts(name, value):
    yield name
    if isinstance(value, PLAIN):
        yield f"{name} = {value!r}"
    elif isinstance(value, enum.EnumType):
        yield from (f"{name}.{member.name} = {member.value}" for member in value)
    elif inspect.ismodule(value):
        for each in value.__all__:
            yield from facts(f"{name}.{each}", getattr(value, each))
    elif inspect.isfunction(value):
        yield from parameters(name, value)
    elif inspect.isclass(value) and is_ours(value):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1] if not is_ours(base))
        if is_ours(value.__init__) or dataclasses.is_dataclass(value) or issubclass(value, tuple):
            yield from parameters(name, value)
        for each, member in members(value).items():
            yield from facts(f"{name}.{each}", member) if inspect.isfunction(member) else [f"{name}.{each}"]


def ids():
    """Datasets record these strings, and load an environment by them."""
    for entry in ENTRIES:
        spec = gym.spec(entry.id)
        points = [spec.entry_point, spec.vector_entry_point]
        points += [pettingzoo.spec(api, entry.id).entry_point for api in entry.pettingzoo_apis]
        yield f"{entry.id} is a scenario of {entry.name}, made with {spec.kwargs}"
        for point in points:
            yield f"{entry.id} has the entry point {point}"
            yield from facts(point, pkgutil.resolve_name(point))
        for agent in [*entry.game.policies, "planner", "pretrained"]:
            yield f"{entry.name} has the agent {agent}, with act: {callable(load_agent(agent, entry.id).act)}"
        yield from (f"{entry.name} has the attribute {name}" for name in entry.game.attributes)
        yield from (f"{entry.name} has the scene {name}" for name in entry.game.presentation.scenes)
        yield f"{entry.name} stands for {find(entry.name).id}"
    yield f"a wrapper is {MaskInObservation(gym.make(ENTRIES[0].id)).spec.additional_wrappers[-1].entry_point}"
    yield from (f"make_sb3_env().{name}" for name in members(type(make_sb3_env(ENTRIES[0].id))))


def commands():
    [script] = set(entry_points(group="console_scripts", name="questgym"))
    yield f"questgym runs {script.value}, which is there: {callable(script.load())}"
    [parsers] = [action.choices for action in _parser()._actions if action.nargs == argparse.PARSER]
    for name, parser in {"": _parser(), **parsers}.items():
        positionals = [action for action in parser._actions if not action.option_strings]
        yield from (f"questgym {name}: argument {i} has nargs {each.nargs}" for i, each in enumerate(positionals))
        for action in parser._actions:
            kind = f"{type(action).__name__.strip('_')}, nargs {action.nargs}, required {action.required}"
            yield from (f"questgym {name} {flag}: {kind}" for flag in action.option_strings)
    yield from (f"questgym train --ppo {field.name}" for field in dataclasses.fields(PPOSettings))


def surface():
    names = (fact for module in MODULES for fact in facts(module, importlib.import_module(module)))
    return list(dict.fromkeys([*names, *ids(), *commands()]))


if __name__ == "__main__":
    print(*surface(), sep="\n")
