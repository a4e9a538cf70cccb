"""How often two cards of one learner are called different. Each task's runs are dealt into two cards of three.

Usage: questgym benchmark native --seeds 6 --out many && python benchmarks/false_alarms.py many/native
"""

import sys

import numpy as np

from questgym.train import load_scorecard
from questgym.train.suite.statistics import mean_interval

DEALS = 20_000
scores, rng = load_scorecard(sys.argv[1]).scores, np.random.default_rng(0)
deals = (rng.permuted(scores, axis=0) for _ in range(DEALS))
low, high = np.transpose([mean_interval(runs[:3], runs[3:6]) for runs in deals])
print(f"{np.mean((low > 0) | (high < 0)):.1%} of {DEALS:,} pairs are called different")
