"""One number for hundreds of arena matches, from sparse to packed. It uses public names, so any release can run it."""

import zlib

import gymnasium as gym
import numpy as np

import questgym  # noqa: F401

KINDS = ("swordsman", "archer", "giant")
SCENARIOS = [
    ("classic", 256),
    ({"extends": "classic", "elixir": {"seconds_each": 0.5}}, 48),
    ({"extends": "classic", "elixir": {"seconds_each": 1}, "units": {kind: {"damage": 5} for kind in KINDS}}, 8),
]


def digest(env_id):
    total, rng = 0, np.random.default_rng(0)
    for scenario, games in SCENARIOS:
        envs = gym.make_vec(env_id, games, scenario=scenario, opponent="mixed")
        envs.reset(seed=0)
        for _ in range(360):
            observations = envs.step(rng.integers(91, size=games) * (rng.random(games) < 0.3))[0]
            total = zlib.crc32(observations.astype("<f4"), total)
    return total
