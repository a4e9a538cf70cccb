"""Scorecards side by side, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

from ...agents.evaluation.ranks import Lead, Ranks, numbered
from ...agents.evaluation.tables import Answered, Table, with_reach
from ...agents.network import FloatArray
from ...envs.display.presentation import plural
from . import bootstrap
from .scores import Scores, Trial
from .tasks import SUITE


@dataclass(frozen=True, repr=False)
class Standings(Answered):
    cards: Sequence[Scores]
    """The best first."""

    @property
    def title(self) -> str:
        card = self.cards[0]
        return f"Suite {card.suite}: {plural(len(card.tasks), 'task')}, {card.steps:,} steps each"

    @cached_property
    def ranks(self) -> Ranks:
        def gap(ours: FloatArray, theirs: FloatArray) -> float:
            return float(bootstrap.iqm(ours) - bootstrap.iqm(theirs))

        leads = [Lead(a.iqm - b.iqm, bootstrap.interval(gap, a.scores, b.scores)) for a, b in pairwise(self.cards)]
        best = with_reach(self.cards[0].iqm, self.cards[0].interval)
        return Ranks(list(map(_label, self.cards)), leads, "score", best, "the runs")

    @property
    def answer(self) -> str:
        return self.ranks.answer

    def tables(self) -> list[Table]:
        cards, tasks = self.cards, self.cards[0].tasks
        overall = {
            "Learner": list(map(_label, cards)),
            "IQM (95%)": [with_reach(card.iqm, card.interval) for card in cards],
            "Seeds": [str(card.seeds) for card in cards],
            "Minutes": [f"{sum(run.seconds for run in card.runs) / 60:.1f}" for card in cards],
            "Shaping": [f"{len({run.task for run in card.runs if run.shaping})} of {len(tasks)}" for card in cards],
        }
        if any(run.search_steps for card in cards for run in card.runs):
            overall["Search steps"] = [f"{sum(run.search_steps for run in card.runs):,}" for card in cards]
        by_task: dict[str, Sequence[str]] = {"Task": tasks, "Skill": list(map(_skill, tasks))}
        for card in cards:
            by_task[card.learner] = [with_reach(it.iqm, it.interval, digits=2) for it in map(card.on, tasks)]
        notes = [
            f"{card.learner} {verdict} on {_runs([run for run in card.runs if getattr(run, field) == why])}: {why}."
            for card in cards
            for field, verdict in {"failure": "scores as random", "not_learned": "is not learned"}.items()
            for why in dict.fromkeys(filter(None, (getattr(run, field) for run in card.runs)))
        ]
        tables = [
            numbered(Table(self.title, overall, notes=notes), self.ranks.labels),
            Table("Each task's score (95%): 0 is random play, and 1 the reference", by_task, 2),
        ]
        return [*tables, self._improvements()] if len(cards) > 1 else tables

    @property
    def by_skill(self) -> dict[str, dict[str, FloatArray]]:
        """For `scorecard_plot`."""
        rows = [f"{_skill(task)}: {task}" for task in self.cards[0].tasks]
        return {it.learner: {"All tasks": it.scores, **dict(zip(rows, it.scores.T, strict=True))} for it in self.cards}

    def _improvements(self) -> Table:
        cards = self.cards
        chances = {
            (i, j + 1): float(bootstrap.probability_of_improvement(ours.scores, theirs.scores))
            for (i, ours), (j, theirs) in permutations(enumerate(cards), 2)
        }
        columns = {"": [card.learner for card in cards]}
        for j, card in enumerate(cards, 1):
            columns[card.learner] = [f"{chances[i, j]:.0%}" if i + 1 != j else "" for i in range(len(cards))]
        title = "The probability of improvement: that a run of each row beats one of each column"
        return Table(title, columns, leads={cell: 2 * chance - 1 for cell, chance in chances.items()})


def _label(card: Scores) -> str:
    return f"{card.learner} (not learned)" if any(run.not_learned for run in card.runs) else card.learner


def _runs(runs: Sequence[Trial]) -> str:
    return f"{plural(len(runs), 'run')} of {', '.join(dict.fromkeys(run.task for run in runs))}"


def _skill(task: str) -> str:
    return SUITE[task].skill if task in SUITE else "Another suite's"
