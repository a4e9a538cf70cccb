"""Results as printed tables and as JSON, alike for `evaluate` and `tournament`."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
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
from ...agents.evaluation.tables import Table
from ...envs.core.files import write_text
from ...envs.core.scenario.content import as_table
from ..game_options import GameOptions

JSON_FORMAT = 1
_SCORES = ("win_rate", "win_rate_ci", "draw_rate", "mean_return", "mean_return_ci", "mean_length")
_OF_RUNS = ("iqm_win_rate", "iqm_win_rate_ci", "iqm_return", "iqm_return_ci")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """The first `text_columns` are set to the left, and the rest to the right. Users' text is never read as markup."""
    columns = [
        Column(heading, overflow="fold") if i < text_columns else Column(heading, justify="right", no_wrap=True)
        for i, heading in enumerate(headings)
    ]
    table = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def print_tables(tables: Sequence[Table]) -> None:
    for table in tables:
        print(f"{table.title}\n")
        print_table(list(table.columns), table.rows, table.text_columns)
        print(flush=True)


def finite(interval: Interval) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in interval]


def json_of(name: str, result: Evaluation | None) -> dict[str, Any]:
    if result is None:
        return {"agent": name, "episodes": 0, **dict.fromkeys(_SCORES), "illegal_actions": None}
    scores = {key: getattr(result, key) for key in (*_SCORES, *(_OF_RUNS if result.runs else ()), "illegal_actions")}
    scores["mean_return_ci"] = finite(scores["mean_return_ci"])
    runs = {"runs": [json_of(run.agent, run) for run in result.runs]} if result.runs else {}
    return {"agent": name, "episodes": result.episodes, **scores, **runs}


def write_json(path: Path, options: GameOptions, seed: int, command: str, **parts: Any) -> None:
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
