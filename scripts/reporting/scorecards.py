"""Scorecards as a command's results."""

import json
from collections.abc import Sequence

from ... import __version__
from ...envs.core.errors import say
from ...envs.core.files import write_text
from ...envs.core.scenario.content import as_table
from ...train.suite.standings import Standings
from ..paths import ResultFiles
from .publishing import print_tables
from .results import JSON_FORMAT, json_of_interval


def publish_standings(standings: Standings, specs: Sequence[str], command: str, files: ResultFiles) -> None:
    try:
        print_tables(standings.tables(), standings.answer)
    finally:
        if files.json:
            results = [
                {"score": card.score, "score_ci": json_of_interval(card.score_interval)}
                | {"iqm": card.iqm, "iqm_ci": json_of_interval(card.interval), "scores": card.scores.tolist()}
                | {"improvement_over": {it.learner: card.probability_of_improvement(it) for it in standings.cards}}
                | as_table(card)
                for card in standings.cards
            ]
            record = {"format": JSON_FORMAT, "results": results, "version": __version__, "command": command}
            write_text(files.json, json.dumps(record, indent=2) + "\n")
            say(f"JSON:   {files.json}")
        if files.report:
            from .report import page_of_standings  # It loads matplotlib.

            write_text(files.report, page_of_standings(standings, specs, command))
            say(f"Report: {files.report}")
