"""Scorecards as a command's results."""

import json
from collections.abc import Sequence
from typing import Any

from ... import __version__
from ...agents.text_suite.cards import TextStandings
from ...envs.core.errors import say
from ...envs.core.files import write_text
from ...envs.core.scenario.content import as_table
from ...train.suite.standings import Standings
from ..paths import ResultFiles
from .publishing import print_tables
from .results import JSON_FORMAT, json_of_interval


def publish_standings(standings: Standings, specs: Sequence[str], command: str, files: ResultFiles) -> None:
    results = [
        {"score": card.score, "score_ci": json_of_interval(card.score_interval)}
        | {"iqm": card.iqm, "iqm_ci": json_of_interval(card.interval), "scores": card.scores.tolist()}
        | {"improvement_over": {it.learner: card.probability_of_improvement(it) for it in standings.cards}}
        | as_table(card)
        for card in standings.cards
    ]
    publish_cards(standings, results, specs, command, files)


def publish_cards(
    standings: Standings | TextStandings, results: Sequence[Any], specs: Sequence[str], command: str, files: ResultFiles
) -> None:
    try:
        print_tables(standings.tables(), standings.answer)
    finally:
        if files.json:
            record = {"format": JSON_FORMAT, "results": results, "version": __version__, "command": command}
            write_text(files.json, json.dumps(record, indent=2) + "\n")
            say(f"JSON:   {files.json}")
        if files.report:
            from .card_pages import page_of_cards  # It loads matplotlib.

            write_text(files.report, page_of_cards(standings, specs, command))
            say(f"Report: {files.report}")
