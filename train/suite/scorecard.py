"""The scorecard that users get, its file, and the shipped ones."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...agents.evaluation.results import distinct
from ...envs.core.errors import QuestGymError, brief
from ...envs.core.files import read_record, user_path, write_text
from ...envs.core.scenario.content import as_table, content
from ...envs.core.scenario.loading import validate
from .scores import Scores, side_by_side
from .standings import Standings

FORMAT, FILE, MAX_BYTES = 2, "scorecard.json", 16_000_000
_SHIPPED = Path(__file__).with_name("cards")


@content
class Scorecard(Scores):
    """It prints beside the shipped cards."""

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({"format": FORMAT, **as_table(self)}, indent=1) + "\n")

    def __repr__(self) -> str:
        return repr(beside_ours([self]))

    def _repr_html_(self) -> str:
        return beside_ours([self])._repr_html_()


def beside_ours(cards: Sequence[Scorecard]) -> Standings:
    """With the shipped cards of the same suite and budget that have all their tasks."""
    given = side_by_side(cards)
    first = given[0]
    ours = [card for card in shipped_cards() if card.terms == first.terms and set(card.tasks) >= set(first.tasks)]
    ours = [card for card in ours if card.on(*first.tasks) not in given]
    every = side_by_side([*cards, *(replace(card, learner=f"{card.learner} (shipped)") for card in ours)])
    names = distinct(card.learner for card in every)
    named = (replace(card, learner=name) for card, name in zip(every, names, strict=True))
    return Standings(sorted(named, key=lambda card: -card.score))


def read_card(path: Path) -> Scorecard:
    """It may be unfinished."""
    card: Scorecard = validate(Scorecard, read_record(path, MAX_BYTES, "a scorecard", FORMAT), str(path))
    return card


def load_scorecard(path: str | os.PathLike[str]) -> Scorecard:
    """Read a finished benchmark's folder, or its `scorecard.json`."""
    if not isinstance(path, str | os.PathLike):
        raise QuestGymError(f"load_scorecard takes the path of a benchmark's folder, not {brief(path)}")
    card = read_card(user_path(path) / FILE if os.path.isdir(user_path(path)) else user_path(path))  # noqa: PTH112
    if card.missing:
        raise QuestGymError(f"{path} lacks {len(card.missing)} of its runs; run its benchmark again, into that folder")
    return card.on(*card.tasks)


def shipped_cards() -> list[Scorecard]:
    return [load_scorecard(path) for path in sorted(_SHIPPED.glob("*.json"))]
