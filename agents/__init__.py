"""Agents for every game, and a fair way to score them. Nothing here needs torch."""

from .agent import Agent
from .evaluation import evaluate
from .loading import load_agent
from .results import Evaluation

__all__ = ["Agent", "Evaluation", "evaluate", "load_agent"]
