"""Ways to train for the arena, two minutes each: whom the result beats, and how often a fresh learner beats it.

Usage: python benchmarks/self_play.py [SEEDS [WAY ...]]
"""

import sys
from collections.abc import Sequence
from typing import Any

from questgym.agents import evaluate
from questgym.train import train

ARENA, SECONDS, MATCHES, CHALLENGERS_STEPS = "questgym/CrashLoyal-v1", 120, 400, 4_000_000
OPPONENTS = ("scripted", "rush", "blind", "veteran")
WAYS: dict[str, dict[str, Any]] = {
    "self": {},
    "no-openings": {"settings": {"opening_steps": 0}},
    "no-magnet": {"settings": {"magnet": 0}},
    "league": {"opponent": "league"},
}


def measure(way: str, seed: int) -> str:
    agent = train(ARENA, seconds=SECONDS, seed=seed, progress=False, **WAYS[way]).agent
    wins = [f"{each} {evaluate(agent, ARENA, MATCHES, opponent=each).win_rate:.1%}" for each in OPPONENTS]
    challenger = train(ARENA, steps=CHALLENGERS_STEPS, seed=seed, opponent=agent, progress=False).agent
    plays = (evaluate(challenger, ARENA, MATCHES, opponent=agent, deterministic=each) for each in (False, True))
    beaten = max(each.win_rate for each in plays)
    return f"{way}, seed {seed}: {', '.join(wins)}; a fresh learner wins {beaten:.1%}"


def main(arguments: Sequence[str]) -> None:
    for way in arguments[1:] or WAYS:
        for seed in range(int(arguments[0]) if arguments else 5):
            print(measure(way, seed), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
