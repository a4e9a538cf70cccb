"""Agents for every game, and a fair way to score them. Nothing here needs torch."""

from .agent import Agent
from .evaluation.episodes import evaluate
from .evaluation.results import Evaluation
from .loading.load import load_agent

__all__ = ["Agent", "Evaluation", "evaluate", "load_agent"]
