"""Agents for every game, and a fair way to score them. Nothing here needs torch."""

from .agent import Agent
from .evaluation.comparison import Comparison, compare
from .evaluation.episodes import evaluate
from .evaluation.results import Evaluation
from .loading.load import load_agent
from .solver.solution import Solution, solve

__all__ = ["Agent", "Comparison", "Evaluation", "Solution", "compare", "evaluate", "load_agent", "solve"]
