"""The scale on which both benchmarks give their scores."""

from typing import NamedTuple

SUITE_VERSION = 2


class Anchors(NamedTuple):
    """The mean returns that score -1, 0 and 1."""

    random: float
    scripted: float
    reference: float

    def score(self, mean_return: float) -> float:
        lead = mean_return - self.scripted
        return lead / (self.reference - self.scripted if lead > 0 else self.scripted - self.random)


# These are exact, and their reference is the optimum. The puzzles' are of a split.
DUEL = Anchors(-0.3998733, 0.2473057, 0.3791267)
SMALL = Anchors(-0.4708667, 0.1100233, 0.4553317)
TEST_PUZZLES = Anchors(-0.8194411, -0.4472009, 0.1166034)
VALIDATION_PUZZLES = Anchors(-0.7815969, -0.3979476, 0.1234824)
TEST_PAIRS = Anchors(-0.7300722, -0.1570516, 0.383256)
