"""Agents for every game, and a fair way to score them. Nothing here needs torch."""

from ..envs.display.decision import Decision
from .agent import Agent
from .evaluation.comparison import Comparison, compare, evaluate
from .evaluation.results import Evaluation
from .loading.load import load_agent
from .puzzles import draw_puzzle
from .reviewing.results import Review
from .reviewing.reviews import review
from .solver.solution import Solution, solve
from .text.agent import TextAgent
from .text.dataset import text_dataset
from .text.environment import make_text
from .text.replies import read_move, text_reward
from .text_suite.benchmarking import benchmark_text
from .text_suite.cards import TextCard, load_text_card

__all__ = [
    "Agent",
    "Comparison",
    "Decision",
    "Evaluation",
    "Review",
    "Solution",
    "TextAgent",
    "TextCard",
    "benchmark_text",
    "compare",
    "draw_puzzle",
    "evaluate",
    "load_agent",
    "load_text_card",
    "make_text",
    "read_move",
    "review",
    "solve",
    "text_dataset",
    "text_reward",
]
