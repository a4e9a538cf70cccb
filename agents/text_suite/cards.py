"""A language model's card, its file, and several of them ranked."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import read_record, user_path, write_text
from ...envs.core.scenario.content import Content, Finite, as_table, content
from ...envs.core.scenario.loading import validate
from ...envs.display.presentation import plural
from ..evaluation.intervals import Interval, widened
from ..evaluation.ranks import Lead, Ranks, numbered
from ..evaluation.results import distinct
from ..evaluation.tables import Answered, Table, with_reach
from ..evaluation.tournament import MOST_ILLEGAL
from ..solver.anchors import Anchors

FORMAT, FILE, MAX_BYTES = 1, "text-card.json", 64_000_000


@content
class TaskResult(Content):
    episodes: int
    left_out: int
    regret: Finite
    regret_interval: tuple[Finite, Finite]
    random: Finite
    """Its exact mean return, as are the next two. Fresh puzzles take the frozen ones'."""
    scripted: Finite
    optimum: Finite

    @model_validator(mode="after")
    def _anchors_rise(self) -> Self:
        if not self.random < self.scripted < self.optimum:
            raise ValueError("random, scripted and the optimum should each return more than the last")
        return self

    def _score_at(self, regret: float) -> float:
        return Anchors(self.random, self.scripted, self.optimum).score(self.optimum - regret)

    @property
    def score(self) -> float:
        return self._score_at(self.regret)

    @property
    def score_interval(self) -> Interval:
        return self._score_at(self.regret_interval[1]), self._score_at(self.regret_interval[0])


@content
class Blunder(Content):
    """One of a model's worst moves, with all that is needed to play its episode again."""

    task: str
    seed: int
    step: int
    regret: Finite
    env: str
    scenario: dict[str, Any]
    replies: tuple[str, ...]


@content
class TextCard(Content):
    """A score is -1 at `random`, 0 at `scripted` and 1 at perfect play."""

    model: str
    settings: dict[str, Any]
    suite: int
    size: int
    """The replies that were asked for, which set the episodes."""
    fresh: int | None = None
    version: str
    date: str
    tasks: Annotated[dict[str, TaskResult], Field(min_length=1, max_length=100)]
    turns: int
    wasted_turns: int
    replies: int
    unread: int
    cut_off: int
    prompt_tokens: int
    reply_tokens: int
    notes: tuple[str, ...] = ()
    worst: Annotated[tuple[Blunder, ...], Field(max_length=100)] = ()

    @property
    def score(self) -> float:
        """The mean over tasks."""
        return fmean(each.score for each in self.tasks.values())

    @property
    def score_interval(self) -> Interval:
        """The tasks' errors are independent."""
        tasks = self.tasks.values()
        below, above = (math.hypot(*(it.score_interval[end] - it.score for it in tasks)) / len(tasks) for end in (0, 1))
        return self.score - below, self.score + above

    @property
    def names_too_few_moves(self) -> bool:
        return self.wasted_turns > MOST_ILLEGAL * self.turns

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({"format": FORMAT, **as_table(self)}, indent=1) + "\n")

    def __repr__(self) -> str:
        return repr(ranked([self]))

    def _repr_html_(self) -> str:
        return ranked([self])._repr_html_()


def load_text_card(path: str | os.PathLike[str]) -> TextCard:
    """Read the folder of a finished `benchmark_text`, or its `text-card.json`."""
    if not isinstance(path, str | os.PathLike):
        raise QuestGymError(f"load_text_card takes the path of a benchmark's folder, not {brief(path)}")
    file = user_path(path) / FILE if os.path.isdir(user_path(path)) else user_path(path)  # noqa: PTH112
    card: TextCard = validate(TextCard, read_record(file, MAX_BYTES, "a model's card", FORMAT), str(file))
    return card


def ranked(cards: Sequence[TextCard]) -> "TextStandings":
    """One that wastes many turns comes after all that play, since dying early can cost less than playing badly."""
    for first, card in pairwise(cards):
        if (first.suite, first.size, first.fresh, [*first.tasks]) != (card.suite, card.size, card.fresh, [*card.tasks]):
            raise QuestGymError(f"{first.model} and {card.model} played other episodes, so they cannot be compared")
    named = (replace(card, model=name) for card, name in zip(cards, distinct(it.model for it in cards), strict=True))
    return TextStandings(sorted(named, key=lambda card: (card.names_too_few_moves, -card.score)))


@dataclass(frozen=True, repr=False)
class TextStandings(Answered):
    cards: Sequence[TextCard]
    """The best first."""

    @property
    def title(self) -> str:
        card = self.cards[0]
        episodes = sum(each.episodes + each.left_out for each in card.tasks.values())
        puzzles = "" if card.fresh is None else f", with fresh puzzles from seed {card.fresh}"
        return f"Suite {card.suite} as text: {plural(episodes, 'episode')} each{puzzles}"

    @cached_property
    def ranks(self) -> Ranks:
        cards = self.cards
        best = with_reach(cards[0].score, cards[0].score_interval)
        return Ranks([it.model for it in cards], list(starmap(_lead, pairwise(cards))), "score", best, "the episodes")

    @property
    def answer(self) -> str:
        first, *others = self.cards
        if others and others[0].names_too_few_moves and not first.names_too_few_moves:
            return f"{first.model} is first, with a score of {self.ranks.best}: no other names enough moves."
        return self.ranks.answer

    def tables(self) -> list[Table]:
        cards, tasks = self.cards, list(self.cards[0].tasks)
        overall = {
            "Model": [card.model for card in cards],
            "Score (95%)": [with_reach(card.score, card.score_interval) for card in cards],
            "Replies": [f"{card.replies:,}" for card in cards],
            "Unread": [f"{card.unread / card.replies:.1%}" if card.replies else "" for card in cards],
            "Cut off": [f"{card.cut_off:,}" if card.replies else "" for card in cards],
            "Tokens in": [f"{card.prompt_tokens:,}" if card.prompt_tokens else "" for card in cards],
            "Tokens out": [f"{card.reply_tokens:,}" if card.reply_tokens else "" for card in cards],
        }
        notes = [note for card in cards for note in _notes_on(card)]
        scores: dict[str, list[str]] = {"Model": overall["Model"]}
        regrets = dict(scores)
        for task in tasks:
            results = [card.tasks[task] for card in cards]
            scores[task] = [with_reach(it.score, it.score_interval, digits=2) for it in results]
            regrets[task] = [with_reach(it.regret, it.regret_interval) for it in results]
        labels = [
            str(i) if it.names_too_few_moves else each
            for i, (it, each) in enumerate(zip(cards, self.ranks.labels, strict=True), 1)
        ]
        return [
            numbered(Table(self.title, overall, notes=notes), labels),
            Table("Each task's score (95%): -1 is random play, 0 scripted, and 1 perfect play", scores),
            Table("An episode's regret (95%): the sum of what its moves gave up", regrets),
        ]


def _lead(ours: TextCard, theirs: TextCard) -> Lead:
    (low, high), gap = theirs.score_interval, ours.score - theirs.score
    return Lead(gap, widened(ours.score_interval, ours.score, gap, max(theirs.score - low, high - theirs.score)))


def _notes_on(card: TextCard) -> list[str]:
    notes = [f"{note}." for note in card.notes]
    if card.names_too_few_moves:
        notes.append(
            f"{card.model} ranks below all that play: it wasted {card.wasted_turns / card.turns:.0%} of its turns."
        )
    if left_out := sum(each.left_out for each in card.tasks.values()):
        notes.append(f"Of the episodes of {card.model}, {left_out:,} had a reply that failed twice, and are left out.")
    if settings := ", ".join(f"{key}={json.dumps(value)}" for key, value in card.settings.items() if value is not None):
        notes.append(f"{card.model} played with {settings}.")
    return notes
