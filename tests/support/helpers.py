"""What tests of several parts share."""

import base64
import gzip
import json
import os
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import standoff  # noqa: F401
from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.registry import REGISTRY
from questgym.envs.core.task import Task
from questgym.train.games import Games
from questgym.train.spec import RunSpec

TESTS = Path(__file__).parents[1]
ROOT = TESTS.parent
CLASSIC, CHAMPION = "questgym/DarkestCombat-v0", "questgym/DarkestCombatChampion-v0"
DEADLY, GAUNTLET = "questgym/DungeonEscapeDeadly-v0", "questgym/DarkestCombatGauntlet-v0"
SMALL = {"games": 16, "steps_per_update": 16, "batch_size": 128, "validation_episodes": 8}
"""Settings for a run of a few updates of 256 steps."""

IDS = list(REGISTRY)
every_id = pytest.mark.parametrize("env_id", IDS)
every_aec_id = pytest.mark.parametrize("env_id", [each for each in IDS if "aec" in REGISTRY[each].pettingzoo_apis])
every_parallel_id = pytest.mark.parametrize(
    "env_id", [each for each in IDS if "parallel" in REGISTRY[each].pettingzoo_apis]
)
every_two_player_id = pytest.mark.parametrize("env_id", [each for each in IDS if len(REGISTRY[each].game.seats) > 1])
# The first id of each game's newest version, for tests that are slow and do not depend on the scenario.
_FIRST_IDS = {entry.name: entry.id for entry in reversed(REGISTRY.values()) if entry.name == entry.game.name}
every_game = pytest.mark.parametrize("env_id", _FIRST_IDS.values())


def open_batch(env_id, size, **keywords):
    return SingleAgentBatch(Task.of(env_id, **keywords), size)


def legal_actions(masks, rng):
    """A uniformly chosen legal action for one mask, or for each of a batch."""
    return (rng.random(np.shape(masks)) + masks).argmax(axis=-1)


def play(env, seed=0, steps=10**9):
    """Go on with random legal actions until the end, and give every step's results."""
    rng, results = np.random.default_rng(seed), []
    while len(results) < steps and not (results and any(results[-1][2:4])):
        results.append(env.step(legal_actions(env.unwrapped.action_masks(), rng)))
    return results


def episode(env, seed, steps=10**9):
    return [env.reset(seed=seed), *play(env, steps=steps)]


def same(first, second):
    return data_equivalence(first, second, exact=True)


def python_environment(**variables):
    path = os.pathsep.join(filter(None, [str(TESTS / "support"), os.environ.get("PYTHONPATH")]))
    variables = {**os.environ, "PYTHONPATH": path, **variables}
    return {name: str(value) for name, value in variables.items() if value is not None}


def run_python(code, cwd=None, **variables):
    """Run code in a new interpreter with warnings as errors. A variable set to `None` is removed."""
    outdated = "import warnings; warnings.filterwarnings('ignore', '.*CrashLoyal-v0 is out of date')"
    arguments = [sys.executable, "-W", "error", "-c", f"{outdated}\n{code}"]
    done = subprocess.run(arguments, env=python_environment(**variables), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.reels, self.text, self._is_code = set(), [], [], "", False
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.reels += [
            json.loads(gzip.decompress(base64.b64decode(value))) for name, value in attributes if name == "reel"
        ]
        self._is_code = tag in ("script", "style")

    def handle_data(self, data):
        self.text += "" if self._is_code else data

    def embedded(self, kind):
        return [base64.b64decode(link.partition(",")[2]) for link in self.links if link.startswith(f"data:{kind}")]


def situations(env_id, steps=60):
    """Observations and masks from random play."""
    envs, rng, seen = gym.make_vec(env_id, 64), np.random.default_rng(0), []
    envs.reset(seed=0)
    for _ in range(steps):
        seen.append((envs.step(legal_actions(envs.action_masks(), rng))[0], envs.action_masks()))
    return tuple(np.concatenate(part) for part in zip(*seen, strict=True))


def make_learner(name, env_id, env_kwargs=(), **changes):
    """Ready for its first update. Close it."""
    spec = RunSpec.new(Task.of(env_id, **dict(env_kwargs)), SMALL | changes, learner=name)
    learner = spec.kind.learner_class(spec, games := Games(spec), 0, None)
    if games.league:
        games.league.add(learner.network())
    learner.begin(0)
    return closing(learner)
