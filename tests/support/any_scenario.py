"""Scenarios from all over the accepted ranges, read off the content models, and playing them with any actions."""

import dataclasses
import types
import typing

import gymnasium as gym
import numpy as np

from questgym import QuestGymError
from questgym.envs.core.registry import REGISTRY
from questgym.envs.core.scenario.content import Between, MultipleOf
from questgym.envs.core.scenario.loading import load_scenario


def value_of(hint, rng, notes=()):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return value_of(arguments[0], rng, (*notes, *arguments[1:]))
    if origin in (typing.Union, types.UnionType):
        return value_of(rng.choice(arguments), rng)
    if origin is typing.Literal:
        return rng.choice(arguments)
    if origin is tuple:
        count = rng.randint(1, 4) if arguments[-1] is ... else len(arguments)
        return sorted(value_of(arguments[0], rng) for _ in range(count))
    if origin is dict:
        return {f"key_{i}": value_of(arguments[1], rng) for i in range(rng.randint(0, 4))}
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint, include_extras=True)
        return {field.name: value_of(hints[field.name], rng) for field in dataclasses.fields(hint)}
    if hint in (int, float):
        [between] = [note for note in notes if isinstance(note, Between)]
        step = next((note.step for note in notes if isinstance(note, MultipleOf)), 1)
        low, high = round(between.low / step), round(between.high / step)
        return step * rng.choice([low, high, rng.randint(low, high), min(max(rng.randint(0, 120), low), high)])
    return {bool: rng.random() < 0.5, str: "x", type(None): None}[hint]


def _combat(table, rng):
    """What the ranges alone do not say. A battle in which no hero gets a turn runs inside reset, so rounds are few."""
    classes = [value_of(typing.get_args(hint)[1], rng) for hint in [_classes_hint()] * 6]
    table["classes"] = {f"class_{i}": each for i, each in enumerate(classes)}
    for each in classes:
        for skill in each["skills"].values():
            skill["slot"] = None
    for team, kind in (("heroes", "hero"), ("monsters", "monster")):
        keys = [key for key, each in table["classes"].items() if each["kind"] == kind]
        table[team] = [rng.choice(["any", *keys]) for _ in table[team]]
    table["max_rounds"] = min(table["max_rounds"], rng.choice([30, 10_000]))


def _classes_hint():
    scenario = REGISTRY["questgym/DarkestCombat-v0"].game.scenario
    return typing.get_args(typing.get_type_hints(scenario, include_extras=True)["classes"])[0]


def _expedition(table, rng):
    _combat(table, rng)
    table["prizes"]["twig"] = {"firewood": 1}
    table["curios"]["kinds"] = ["a", "b", "c", "d"]
    for door in table["doors"].values():
        door["prizes"] = rng.choices(list(table["prizes"]), k=2)


def _escape(table, rng):
    letters = ["S", "E", *rng.choices("***CGWE", k=rng.choice([2, 62, rng.randint(2, 62)]))]
    table["board"] = "".join(rng.sample(letters, len(letters)))


def any_scenario(entry, rng):
    while True:
        table = value_of(entry.game.scenario, rng)
        mend = {"combat": _combat, "escape": _escape, "expedition": _expedition}
        mend.get(entry.name, lambda table, rng: None)(table, rng)
        try:
            return load_scenario(entry.game, table)
        except QuestGymError:
            continue


def play_any_actions(envs, steps, rng):
    info = {"action_mask": envs.action_masks()}
    for _ in range(steps):
        legal_first = rng.random((envs.num_envs, 1)) < 0.8
        actions = (rng.random(info["action_mask"].shape) + legal_first * info["action_mask"]).argmax(axis=1)
        observations, rewards, _, _, info = envs.step(actions)
        assert observations in envs.observation_space
        assert np.isfinite(rewards).all()
        assert info["action_mask"].any(axis=1).all()


def play_scenario(env_id, rng, games, steps):
    entry = REGISTRY[env_id]
    opponent = {"opponent": rng.choice(list(entry.game.policies))} if len(entry.game.seats) > 1 else {}
    envs = gym.make_vec(env_id, games, scenario=any_scenario(entry, rng), shaping=100, shaping_discount=1, **opponent)
    envs.reset(seed=rng.getrandbits(32))
    for _ in range(3):
        play_any_actions(envs, steps // 3, np.random.default_rng(rng.getrandbits(32)))
        envs.set_state(envs.get_state(), seed=0)  # Every state that the rules reach is one that they accept.


def play_damaged_states(env_id, rng, tries):
    """Overwrite one number of a real state. Gives how many such states were accepted, and played on."""
    envs, accepted, dice = gym.make_vec(env_id, 1), 0, np.random.default_rng(0)
    for _ in range(tries):
        envs.reset(seed=rng.getrandbits(32))
        play_any_actions(envs, rng.randint(0, 25), dice)
        state = envs.get_state()
        words = state.view(np.int64)
        place = rng.choice(np.flatnonzero(words).tolist()) + rng.choice([0, 0, 1])
        words[place % len(words)] = rng.choice(
            [-2, -1, 0, 1, 2, 3, 5, 9, 44, 10**6, 2**40, -(2**40), 2**63 - 1, -(2**63)]
        )
        try:
            envs.set_state(state)
        except QuestGymError:
            continue
        accepted += 1
        play_any_actions(envs, 25, dice)
    return accepted
