"""Training agents: `train`, the one loop of a run, its folder, and the learners that plug into it."""

from .run import Run, load_run
from .sb3_env import make_sb3_env
from .suite.benchmarking import benchmark
from .suite.scorecard import Scorecard, load_scorecard
from .training import train

__all__ = ["Run", "Scorecard", "benchmark", "load_run", "load_scorecard", "make_sb3_env", "train"]
