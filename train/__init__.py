"""Training agents: `train`, the one loop of a run, its folder, and the learners that plug into it."""

from .exploits.result import Exploit
from .exploits.search import exploit
from .run import Run, load_run
from .sb3_env import make_sb3_env
from .suite.benchmarking import benchmark
from .suite.scorecard import Scorecard, load_scorecard
from .training import train

__all__ = ["Exploit", "Run", "Scorecard", "benchmark", "exploit", "load_run", "load_scorecard", "make_sb3_env", "train"]
