"""The simulator, `set_state` and levels, each beside a step of `make_vec` on the same games, in turns.

Usage: python benchmarks/simulator.py
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

from questgym.envs import make_simulator

GAMES, ROUNDS, WARM_UP, LEVELS = 4096, 200, 100, 1000
CHAMPION = "questgym/DarkestCombatChampion-v0"
IDS = [CHAMPION, "questgym/DungeonEscape-v0", "questgym/DarkestExpedition-v0", "questgym/CrashLoyal-v1"]
rng = np.random.default_rng(0)


def timed(function: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def actions_for(envs: Any) -> Any:
    masks = envs.action_masks()
    return (rng.integers(1, 2**16, masks.shape, np.uint16) * masks).argmax(axis=1)


def warmed_up(env_id: str, **keywords: Any) -> Any:
    envs = gym.make_vec(env_id, GAMES, **keywords)
    envs.reset(seed=0)
    for _ in range(WARM_UP):
        envs.step(actions_for(envs))
    return envs


def beside_a_batch(env_id: str) -> str:
    envs, other, simulator, speeds, costs = warmed_up(env_id), warmed_up(env_id), make_simulator(env_id), [], []
    for _ in range(ROUNDS):
        state, actions = simulator.state_of(games := envs.get_state()), actions_for(envs)
        pure, in_place = timed(simulator.step, state, actions), timed(envs.step, actions)
        speeds.append(in_place / pure)
        costs.append(timed(other.set_state, games) / in_place)
    return f"{env_id}: simulator.step runs at {median(speeds):.2f} x; set_state takes {median(costs):.1f} steps' time"


def with_levels() -> str:
    changes = ({"crusader": {"hp": 20 + i % 40}, "bone_soldier": {"hp": 15 + i // 40}} for i in range(LEVELS))
    levels = [{"extends": "champion", "classes": each} for each in changes]
    start = timed(lambda: gym.make_vec(CHAMPION, 1, levels=levels))
    many, one = warmed_up(CHAMPION, levels=levels), warmed_up(CHAMPION)
    speed = median(timed(one.step, actions_for(one)) / timed(many.step, actions_for(many)) for _ in range(ROUNDS))
    return f"{LEVELS:,} levels of combat run at {speed:.2f} x the speed of one, and load in {start:.1f} s"


if __name__ == "__main__":
    for each in IDS:
        print(beside_a_batch(each), flush=True)
    print(with_levels())
