import hashlib

import gymnasium as gym
import numpy as np
import pytest

from helpers import CLASSIC, ROOT
from questgym import QuestGymError
from questgym.agents import evaluate
from questgym.agents.builtin import BuiltinActor
from questgym.agents.ladder import Ladder

ARENA = "questgym/CrashLoyal-v1"
TOP = ROOT / "agents/pretrained/CrashLoyal-v1/ladder.safetensors"


def test_its_top_rung_is_frozen():
    assert hashlib.sha256(TOP.read_bytes()).hexdigest()[:16] == "c693d441aa269ee5"


def test_each_episode_meets_one_rung_and_each_rung_about_a_quarter():
    class Rung(BuiltinActor):
        def choose(self, turn):
            for seed in turn.seeds[turn.active].tolist():
                met.setdefault(seed, set()).add(self.place)
            return super().choose(turn)

    met, entry = {}, gym.make(ARENA).unwrapped.task.entry
    rungs = [Rung(entry, "idle") for _ in range(4)]
    for place, rung in enumerate(rungs):
        rung.place = place
    evaluate("idle", ARENA, 400, opponent=Ladder(rungs), max_episode_steps=3)
    counts = np.bincount([place for places in met.values() for place in places])
    assert (counts.sum(), counts.min() > 70) == (400, True)


def test_veteran_beats_its_two_weakest_rungs_and_half_of_its_own_kind():
    assert evaluate("veteran", ARENA, 200, opponent="Ladder").win_rate == pytest.approx(0.62, abs=0.1)


def test_only_the_arena_has_one():
    with pytest.raises(QuestGymError, match="has no ladder"):
        gym.make(CLASSIC, opponent="ladder")
