"""Reviews against the truth on the solved scenarios, and their time and size on the others.

Usage: python benchmarks/reviews.py [truth] [speed], or make reviews.
"""

import sys
import time
from statistics import median

import numpy as np

from questgym.agents import review, solve

DUEL, SMALL = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
TIMED = ["DarkestCombatChampion-v0", "DungeonEscapeDeadly-v0", "CrashLoyal-v1"]


def truth(episodes: int = 2000, sampled: int = 100) -> None:
    solution = solve(DUEL)
    losses = [sum(each.loss for each in review("random", DUEL, seed).decisions) for seed in range(episodes)]
    print(
        f"random's losses on duel: {np.mean(losses):.3f} +/- {1.96 * np.std(losses) / episodes**0.5:.3f};"
        f" its regret is {solution.value - solution.value_of('random'):.3f}"
    )
    mistakes = sum(len(review("optimal", DUEL, seed).mistakes) for seed in range(episodes // 4))
    print(f"optimal's mistakes in {episodes // 4} episodes: {mistakes}")
    for env_id in (DUEL, SMALL):
        rows = [
            (exact.is_mistake, guess.is_mistake, exact.loss)
            for seed in range(sampled)
            for exact, guess in zip(
                *(review("random", env_id, seed, exact=way).decisions for way in (True, False)), strict=True
            )
            if len(exact.labels) > 1
        ]
        is_one, is_called, loss = np.array(rows).T
        print(
            f"{env_id}: the verdicts agree on {np.mean(is_one == is_called):.1%} of {len(rows):,} choices;"
            f" {is_one[is_called == 1].mean():.1%} of the playouts' {is_called.sum():.0f} mistakes are true ones;"
            f" they find {is_called[is_one == 1].mean():.1%} of those, and {is_called[loss >= 0.1].mean():.1%} of"
            " those that lose 0.1",
            flush=True,
        )


def speed(seeds: int = 3) -> None:
    for env_id in TIMED:
        review("random", env_id, scenario={"extends": "classic", "seconds": 1} if "Crash" in env_id else None)
        for agent in ("pretrained", "random"):
            rows = []
            for seed in range(seeds):
                began, story = time.perf_counter(), review(agent, env_id, seed)
                reviewed, page = time.perf_counter(), story.as_html()
                rows.append((reviewed - began, time.perf_counter() - reviewed, len(page) / 1e6))
            figures = (f"{median(each):.2f} (at most {max(each):.2f})" for each in zip(*rows, strict=True))
            print(
                "{}, {}: the review takes {} s, and its page {} s and {} MB".format(env_id, agent, *figures), flush=True
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (truth, speed)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
