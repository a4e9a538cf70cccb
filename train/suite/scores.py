"""An algorithm's runs on the suite, and their statistics."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self, TypeVar

import numpy as np
from pydantic import Field

from ...agents.evaluation.intervals import Interval
from ...agents.network import FloatArray
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ...envs.core.scenario.content import Between, Content, Finite, content
from . import statistics


@content
class Trial(Content):
    """One seed of one task."""

    task: str
    seed: int
    score: Finite
    mean_return: Finite
    steps: int = 0
    games: int = 0
    shaping: Finite = 0.0
    seconds: Finite = 0.0
    machine: str = ""
    failure: str | None = None
    search_steps: int = 0
    """That its agent took in simulators while it was scored."""
    not_learned: str | None = None
    """What of ours it was, or used."""
    curve: tuple[tuple[int, Finite], ...] = ()
    """For each agent that the learner gave, the steps so far and its mean return."""


@content
class Scores(Content):
    learner: str
    suite: int
    steps: Annotated[int, Between(1, MAX_STEPS)]
    tasks: Annotated[tuple[str, ...], Field(min_length=1, max_length=100)]
    seeds: Annotated[int, Between(1, MAX_RUNS)]
    version: str
    date: str
    digest: str = ""
    """Of the learner's source, so that a benchmark does not go on with one that has been edited."""
    tuning: bool = False
    runs: tuple[Trial, ...] = ()

    @property
    def scale(self) -> str:
        return f"{'0 is random play' if self.suite == 1 else '-1 is random play, 0 scripted'}, and 1 the reference"

    @property
    def terms(self) -> tuple[int, int, bool]:
        """Cards are compared only if these are equal."""
        return self.suite, self.steps, self.tuning

    @property
    def missing(self) -> list[tuple[str, int]]:
        done = {(run.task, run.seed) for run in self.runs}
        return [(task, seed) for seed in range(self.seeds) for task in self.tasks if (task, seed) not in done]

    @property
    def scores(self) -> FloatArray:
        """By run and task, as rliable takes them."""
        known = {(run.task, run.seed): run.score for run in self.runs}
        return np.array([[known[task, seed] for task in self.tasks] for seed in range(self.seeds)])

    @property
    def score(self) -> float:
        """The headline: the mean over tasks."""
        return float(self.scores.mean())

    @property
    def score_interval(self) -> Interval:
        return statistics.mean_interval(self.scores)

    @property
    def iqm(self) -> float:
        return float(statistics.iqm(self.scores))

    @property
    def interval(self) -> Interval:
        return statistics.interval(statistics.iqm, self.scores)

    def on(self, *tasks: str) -> Self:
        """For those of its tasks alone."""
        for task in set(tasks) - set(self.tasks):
            raise QuestGymError(f"the card of {self.learner} has no task {brief(task)}")
        runs = tuple(run for run in self.runs if run.task in tasks and run.seed < self.seeds)
        return replace(self, tasks=tasks, runs=runs)

    def probability_of_improvement(self, other: "Scores") -> float:
        """That one of its runs beats one of the other's, on a task that both have."""
        return float(statistics.probability_of_improvement(*(card.scores for card in side_by_side([self, other]))))


Card = TypeVar("Card", bound=Scores)


def side_by_side(cards: Sequence[Card]) -> list[Card]:
    """On the tasks that they share."""
    first = cards[0]
    for card in cards:
        if (card.suite, card.steps) != (first.suite, first.steps):
            both = (f"{each.learner} has {each.steps:,} steps on suite {each.suite}" for each in (first, card))
            raise QuestGymError(f"cards with different budgets or suites cannot be compared: {', and '.join(both)}")
        if card.tuning != first.tuning:
            tuned, other = (card, first) if card.tuning else (first, card)
            raise QuestGymError(
                f"the card of {tuned.learner} is for tuning, so it cannot be compared with {other.learner}'s"
            )
    if not (tasks := [task for task in first.tasks if all(task in card.tasks for card in cards)]):
        raise QuestGymError(f"the cards of {' and '.join(card.learner for card in cards)} have no task in common")
    return [card.on(*tasks) for card in cards]
