"""One stage in the training of `champion`'s shipped network: half its episodes are on edits of the scenario.

Usage: python benchmarks/vary_champion.py START OUT
"""

import sys
from typing import Any

import numpy as np

from questgym.envs.core.task import Task
from questgym.train import train

ENV_ID, EDITS, STEPS = "questgym/DarkestCombatChampion-v0", 200, 100_000_000
CHAMPION = Task.of(ENV_ID).scenario
SETTINGS = {"threads": 1, "validations": 1, "validation_episodes": 5000, "gamma": 1, "win_bonus": 5}
SETTINGS |= {"learning_rate": 0.004, "entropy": 0.015, "barrier": 0.003, "weight_decay": 0.01, "gae_lambda": 0.8}
SETTINGS |= {"games": 4096, "steps_per_update": 16, "batch_size": 16384}


def edit(rng: np.random.Generator) -> dict[str, Any]:
    """Some HP and damage are scaled by up to a half, some heroes are drawn, and the monsters may be shuffled."""

    def factor() -> float:
        return np.exp(rng.uniform(-0.4, 0.4)) if rng.random() < 0.4 else 1

    classes = {}
    for key in ("crusader", "vestal", "bone_soldier", "bone_defender"):
        it, strength = CHAMPION.classes[key], factor()
        classes[key] = {"hp": round(it.hp * factor()), "damage": [round(each * strength) for each in it.damage]}
    scenario: dict[str, Any] = {"extends": "champion", "classes": classes}
    if rng.random() < 0.5:
        scenario["heroes"] = [hero if rng.random() < 0.6 else "any" for hero in CHAMPION.heroes]
    if rng.random() < 0.2:
        scenario["monsters"] = rng.permutation(CHAMPION.monsters).tolist()
    return scenario


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    levels = ["champion"] * EDITS + [edit(generator) for _ in range(EDITS)]
    train(ENV_ID, levels=levels, start=sys.argv[1], steps=STEPS, settings=SETTINGS, out=sys.argv[2])
