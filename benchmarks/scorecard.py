"""The picture of the shipped scorecards at the quick budget.

Usage: python benchmarks/scorecard.py FILE.png
"""

import sys
from pathlib import Path

from questgym.train.suite.plots import scores_plot
from questgym.train.suite.scorecard import beside_ours, shipped_cards
from questgym.train.suite.tasks import BUDGETS

cards = [card for card in shipped_cards() if card.steps == BUDGETS["quick"]]
Path(sys.argv[1]).write_bytes(scores_plot(beside_ours(cards).cards, kind="png"))
