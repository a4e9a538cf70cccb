"""Results as printed tables, as JSON and as CSV, alike for every command."""

import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from ... import __version__
from ...agents import Evaluation
from ...agents.evaluation.intervals import Interval
from ...agents.evaluation.results import Difference
from ...agents.evaluation.tables import Table
from ...envs.core.errors import printable, say
from ...envs.core.files import write_text
from ...envs.core.scenario.content import as_table
from ..game_options import GameOptions

JSON_FORMAT = 1
_SCORES = ("win_rate", "win_rate_ci", "draw_rate", "mean_return", "mean_return_ci", "mean_length")
_OF_RUNS = ("iqm_win_rate", "iqm_win_rate_ci", "iqm_return", "iqm_return_ci")
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@\uff0b\uff0d\uff1d\uff20])")  # Some spreadsheets also split at semicolons.


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """The first `text_columns` are set to the left, and the rest to the right. Users' text is never read as markup."""
    columns = [
        Column(heading, overflow="fold") if i < text_columns else Column(heading, justify="right", no_wrap=True)
        for i, heading in enumerate(headings)
    ]
    table = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def print_tables(tables: Sequence[Table]) -> None:
    for table in tables:
        say(f"{printable(table.title)}\n")
        print_table(list(table.columns), table.rows, table.text_columns)
        for note in table.notes:
            say(printable(note))
        say(flush=True)


def finite(interval: Interval) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in interval]


def json_of(name: str, result: Evaluation | None, per_episode: bool = False) -> dict[str, Any]:
    if result is None:
        return {"agent": name, "episodes": 0, **dict.fromkeys(_SCORES), "illegal_actions": None, "warnings": []}
    scores = {key: getattr(result, key) for key in (*_SCORES, *(_OF_RUNS if result.runs else ()), "illegal_actions")}
    scores |= {"mean_return_ci": finite(scores["mean_return_ci"]), "warnings": list(result.warnings)}
    if result.runs:
        scores["runs"] = [json_of(run.agent, run, per_episode) for run in result.runs]
    elif per_episode:
        scores |= {key: getattr(result, key).tolist() for key in ("seeds", "returns", "lengths", "outcomes")}
    return {"agent": name, "episodes": result.episodes, **scores}


def json_of_difference(difference: Difference) -> dict[str, Any]:
    return {
        "win_rate": difference.win_rate,
        "win_rate_ci": finite(difference.win_rate_ci),
        "mean_return": difference.mean_return,
        "mean_return_ci": finite(difference.mean_return_ci),
    }


def write_csv(path: Path, results: Sequence[dict[str, Any]]) -> None:
    """From the results as JSON has them. The byte order mark tells a spreadsheet that it is UTF-8."""
    rows, text = [dict(_cells(result)) for result in results], io.StringIO()
    headings = dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row)
    writer = csv.DictWriter(text, headings, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    write_text(path, f"\ufeff{text.getvalue()}")


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if key == "difference":
            yield from _cells(value or {}, "difference_")
        elif key.endswith("_ci"):
            yield from zip((prefix + key[:-2] + end for end in ("low", "high")), value or (None, None), strict=True)
        elif isinstance(value := " | ".join(value) if key == "warnings" else value, str):
            yield prefix + key, _FORMULA.sub(r"\1'", printable(value))
        elif not isinstance(value, list | dict):
            yield prefix + key, value


def write_json(path: Path, options: GameOptions, seed: int | None, command: str, **parts: Any) -> None:
    record = {
        "format": JSON_FORMAT,
        "env": options.entry.id,
        **parts,
        "opponent": options.opponent,
        "seed": seed,
        "version": __version__,
        "command": command,
        "scenario": as_table(options.scenario),
    }
    write_text(path, json.dumps(record, indent=2, allow_nan=False) + "\n")
