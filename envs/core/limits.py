"""The most that each count may be. They lie far above real use, and are checked before any memory is taken."""

import sys

MAX_GAMES = 10_000_000
MAX_LEVELS = 20_000
MAX_EPISODES = 100_000_000
MAX_EPISODE_STEPS = sys.maxsize
MAX_SHAPING = 100
MAX_STEPS = 10**15
"""Of training."""
MAX_SECONDS = 10**9
MAX_RUNS = 1000
MAX_WORKERS = 1024
"""Threads, or processes."""
MAX_PIXELS = 4096
"""On either side of a frame."""
