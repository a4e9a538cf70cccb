"""How fast each form of an environment steps, through its public interface.

Actions are drawn evenly from the legal ones, outside the timing. Fresh observations, masks and resets are inside it.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from statistics import median
from typing import Any, TypeVar

import gymnasium
import numpy as np
import pettingzoo
from numpy.typing import NDArray

K = TypeVar("K")
Laps = Iterator[tuple[int, float]]
"""Endless short stretches of work: how many steps each held, and its seconds."""

_SETTLED_GAMES, _SETTLING_STEPS = 256, 600
_RECORDED_STEPS = 2000


def rates(
    contenders: Mapping[K, Laps], seconds: float, rounds: int, progress: Callable[[float], object]
) -> dict[K, float]:
    """Each one's median steps a second. They take turns, so that a slow spell of the machine falls on all alike."""
    measured: dict[K, list[float]] = {key: [] for key in contenders}
    for turn in range(rounds):
        for i, (key, laps) in enumerate(contenders.items()):
            next(laps)  # Compiles or loads it, and fills the processor's caches.
            steps, spent, end = 0, 0.0, time.perf_counter() + seconds / rounds
            while not steps or time.perf_counter() < end:
                more, took = next(laps)
                steps, spent = steps + more, spent + took
            measured[key].append(steps / spent)
            progress((turn + (i + 1) / len(contenders)) / rounds)
    return {key: median(each) for key, each in measured.items()}


def any_legal(masks: NDArray[Any], rng: np.random.Generator) -> Any:
    noise = rng.integers(1, 2**16, np.shape(masks), np.uint16)
    return (noise * (masks != 0)).argmax(axis=-1)


def single_laps(env: gymnasium.Env[Any, Any]) -> Laps:
    """Actions are recorded first and then played again, since one step is too short to time alone."""
    rng, actions = np.random.default_rng(0), []
    assert isinstance(env.action_space, gymnasium.spaces.Discrete)
    everything, info = np.ones(env.action_space.n), env.reset(seed=0)[1]
    for _ in range(_RECORDED_STEPS):
        actions.append(int(any_legal(info.get("action_mask", everything), rng)))
        *_, terminated, truncated, info = env.step(actions[-1])
        info = env.reset()[1] if terminated or truncated else info
    while True:
        start = time.perf_counter()
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        yield len(actions), time.perf_counter() - start


def settled_states(env_id: str, seed: int, **env_kwargs: Any) -> NDArray[Any]:
    """Games at all stages of their episodes. New ones would all be at the same, and some stages are cheap."""
    envs: Any = gymnasium.make_vec(env_id, _SETTLED_GAMES, **env_kwargs)
    rng, info = np.random.default_rng(seed), envs.reset(seed=seed)[1]
    for _ in range(_SETTLING_STEPS):
        info = envs.step(any_legal(info["action_mask"], rng))[4]
    states: NDArray[Any] = envs.get_state()
    return states


def vector_laps(env_id: str, states: NDArray[Any], size: int, threads: int, **env_kwargs: Any) -> Laps:
    envs: Any = gymnasium.make_vec(env_id, size, threads=threads, **env_kwargs)
    rng = np.random.default_rng(0)
    _, info = envs.set_state(states[rng.integers(len(states), size=size)], seed=0)
    while True:
        actions = any_legal(info["action_mask"], rng)
        start = time.perf_counter()
        _observations, _, _, _, info = envs.step(actions)  # As a learner does, it holds each one until the next.
        yield size, time.perf_counter() - start


def vector_bytes(env_id: str, size: int, **env_kwargs: Any) -> int:
    """The most memory that a batch holds while it steps, beyond what the process held before."""
    tracemalloc.start()
    try:
        envs = gymnasium.make_vec(env_id, size, **env_kwargs)
        results: Any = envs.reset(seed=0)
        for _ in range(3):
            results = envs.step(results[-1]["action_mask"].argmax(axis=1))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def pettingzoo_laps(api: str, env_id: str, scenario: object) -> Laps:
    """A step is one seat's move in the AEC form, and a move of every seat in the parallel form."""
    env, rng = pettingzoo.make(api, env_id, scenario=scenario), np.random.default_rng(0)  # type: ignore[call-overload]
    for seed in count():
        start, steps = time.perf_counter(), 0
        env.reset(seed=seed)
        spent = time.perf_counter() - start
        while env.agents and not (api == "aec" and any(env.last(observe=False)[2:4])):
            actions = {agent: any_legal(env.unwrapped.observe(agent)["action_mask"], rng) for agent in env.agents}
            start = time.perf_counter()
            if api == "aec":
                env.step(actions[env.agent_selection])
                env.last()
            else:
                env.step(actions)
            steps, spent = steps + 1, spent + time.perf_counter() - start
        yield steps, spent


def render_laps(env_id: str, render_mode: str, **env_kwargs: Any) -> Laps:
    env, rng = gymnasium.make(env_id, render_mode=render_mode, **env_kwargs), np.random.default_rng(0)
    info = env.reset(seed=0)[1]
    while True:
        action = any_legal(info["action_mask"], rng)
        start = time.perf_counter()
        *_, terminated, truncated, info = env.step(action)
        env.render()
        info = env.reset()[1] if terminated or truncated else info
        yield 1, time.perf_counter() - start
