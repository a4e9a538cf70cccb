"""Scorecards side by side, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

from ...agents.evaluation.ranks import Lead, Ranks, numbered
from ...agents.evaluation.tables import Answered, Table, with_reach
from ...agents.solver.anchors import SUITE_VERSION
from ...envs.display.presentation import plural
from . import statistics
from .scores import Scores, Trial
from .tasks import skill_of


@dataclass(frozen=True, repr=False)
class Standings(Answered):
    cards: Sequence[Scores]
    """The best first."""

    @property
    def title(self) -> str:
        card, purpose = self.cards[0], ", for tuning only" if self.cards[0].tuning else ""
        return f"Suite {card.suite}{purpose}: {plural(len(card.tasks), 'task')}, {card.steps:,} steps each"

    @cached_property
    def ranks(self) -> Ranks:
        cards = self.cards
        leads = [Lead(a.score - b.score, statistics.mean_interval(a.scores, b.scores)) for a, b in pairwise(cards)]
        best = with_reach(cards[0].score, cards[0].score_interval)
        return Ranks(list(map(_label, cards)), leads, "score", best, "the runs")

    @property
    def answer(self) -> str:
        return self.ranks.answer

    def tables(self) -> list[Table]:
        cards, tasks = self.cards, self.cards[0].tasks
        overall = {
            "Learner": list(map(_label, cards)),
            "Score (95%)": [with_reach(card.score, card.score_interval) for card in cards],
            "IQM (95%)": [with_reach(card.iqm, card.interval) for card in cards],
            "Seeds": [str(card.seeds) for card in cards],
            "Minutes": [f"{sum(run.seconds for run in card.runs) / 60:.1f}" for card in cards],
            "Shaping": [f"{len({run.task for run in card.runs if run.shaping})} of {len(tasks)}" for card in cards],
        }
        if any(run.search_steps for card in cards for run in card.runs):
            overall["Search steps"] = [f"{sum(run.search_steps for run in card.runs):,}" for card in cards]
        by_task: dict[str, Sequence[str]] = {"Task": tasks, "Skill": list(map(skill_of, tasks))}
        for card in cards:
            by_task[card.learner] = [with_reach(it.score, it.score_interval, digits=2) for it in map(card.on, tasks)]
        notes = [
            f"{card.learner} {verdict} on {_runs([run for run in card.runs if getattr(run, field) == why])}: {why}."
            for card in cards
            for field, verdict in {"failure": "scores as random", "not_learned": "is not learned"}.items()
            for why in dict.fromkeys(filter(None, (getattr(run, field) for run in card.runs)))
        ]
        tables = [
            numbered(Table(self.title, overall, notes=notes), self.ranks.labels),
            Table(
                f"Each task's score (95%): {cards[0].scale}",
                by_task,
                2,
                list(map(_weakest, cards)) if tasks[1:] else [],
            ),
        ]
        return [*tables, self._improvements()] if len(cards) > 1 else tables

    @property
    def has_curves(self) -> bool:
        return self.cards[0].suite == SUITE_VERSION and any(run.curve[1:] for card in self.cards for run in card.runs)

    def _repr_html_(self) -> str:
        from ...agents.evaluation.plots import as_image  # These load matplotlib.
        from .plots import curves_plot, profile_plot

        plots = {"Return against steps": curves_plot} if self.has_curves else {}
        plots["The performance profile"] = profile_plot
        images = (f'<img src="{as_image(plot(self.cards))}" alt="{words}">' for words, plot in plots.items())
        return super()._repr_html_() + "".join(images)

    def _improvements(self) -> Table:
        cards = self.cards
        chances = {
            (i, j + 1): float(statistics.probability_of_improvement(ours.scores, theirs.scores))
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


def _weakest(card: Scores) -> str:
    skills = {skill_of(task): [each for each in card.tasks if skill_of(each) == skill_of(task)] for task in card.tasks}
    score, skill = min((card.on(*tasks).score, skill) for skill, tasks in skills.items())
    tasks = " and ".join(skills[skill])
    return f"The weakest skill of {card.learner} is {skill.lower()}: it scores {score:.2f} on {tasks}."
