"""Draws and solves the frozen puzzles again, and writes their file.

Usage: python benchmarks/freeze_puzzles.py envs/darkest_combat/scenarios/puzzles.jsonl.xz
"""

import json
import lzma
import statistics
import sys
import time

from questgym.agents import draw_puzzle, solve
from questgym.envs.core.scenario.content import as_table

TRAINING, VALIDATION, TEST, PAIRS = 2048, 200, 200, 50
FIRST_TEST_SEED, FIRST_PAIR_SEED = 10**12, 2 * 10**12
# Each part's splits, its seeds and its number of monsters.
PARTS = [
    (["all", "train", "tuning"], range(TRAINING - VALIDATION), 1),
    (["all", "train", "validation"], range(TRAINING - VALIDATION, TRAINING), 1),
    (["all", "test"], range(FIRST_TEST_SEED, FIRST_TEST_SEED + TEST), 1),
    (["test_pairs"], range(FIRST_PAIR_SEED, FIRST_PAIR_SEED + PAIRS), 2),
]

if __name__ == "__main__":
    with lzma.open(sys.argv[1], "wt", encoding="utf-8") as file:
        for splits, seeds, monsters in PARTS:
            seconds = []
            for seed in seeds:
                began, puzzle = time.perf_counter(), draw_puzzle(seed, monsters)
                optimum = round(solve("combat", scenario=puzzle, progress=False).value, 9)
                seconds.append(time.perf_counter() - began)
                table = as_table(puzzle)
                print(json.dumps({"seed": seed, "splits": splits, "optimum": optimum, "scenario": table}), file=file)
            print(
                f"{splits[-1]}: a median of {statistics.median(seconds):.2f} s, and at most {max(seconds):.1f}",
                flush=True,
            )
