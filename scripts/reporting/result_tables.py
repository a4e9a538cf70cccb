"""Results as the cells of a table and as JSON, alike for `evaluate` and `tournament`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import __version__
from ...agents import Evaluation
from ...agents.evaluation.intervals import Interval, mean_interval
from ...envs.core.files import write_text
from ...envs.core.scenario.content import as_table
from ..console import print_table
from ..game_options import GameOptions

JSON_FORMAT = 1
_SCORES = ("win_rate", "win_rate_ci", "draw_rate", "mean_return", "mean_return_ci", "mean_length")
_OF_RUNS = ("iqm_win_rate", "iqm_win_rate_ci", "iqm_return", "iqm_return_ci")


class Table(NamedTuple):
    """The first `text_columns` hold names, and the rest numbers."""

    title: str
    columns: dict[str, list[str]]
    text_columns: int = 1

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))


def print_tables(tables: Sequence[Table]) -> None:
    for table in tables:
        print(f"{table.title}\n")
        print_table(list(table.columns), table.rows, table.text_columns)
        print(flush=True)


def score_columns(results: Sequence[Evaluation | None]) -> dict[str, list[str]]:
    """Draws and illegal actions have a column only if there were any."""
    cells = [_cells(result) if result else {} for result in results]
    headings = ["Wins (95%)", "Return (95%)", "Steps"]
    headings += ["Draws"] * any(result and result.draw_rate for result in results)
    headings += ["Illegal"] * any(result and result.illegal_actions for result in results)
    return {heading: [each.get(heading, "") for each in cells] for heading in headings}


def _cells(result: Evaluation) -> dict[str, str]:
    wins, returns = (result.win_rate, *result.win_rate_ci), with_reach(result.returns)
    if result.runs:
        wins = (result.iqm_win_rate, *result.iqm_win_rate_ci)
        returns = "{:.3f} ({:.3f} to {:.3f})".format(result.iqm_return, *result.iqm_return_ci)
    return {
        "Wins (95%)": "{:.1%} ({:.1%} to {:.1%})".format(*wins),
        "Return (95%)": returns,
        "Steps": f"{result.mean_length:.1f}",
        "Draws": f"{result.draw_rate:.1%}",
        "Illegal": f"{result.illegal_actions:,}",
    }


def with_reach(values: NDArray[np.float64], sign: str = "", digits: int = 3) -> str:
    mean = values.mean()
    reach = mean_interval(values)[1] - mean
    digits += 1e-9 < reach < 10**-digits
    return f"{mean:{sign}.{digits}f}" + (f" +/- {reach:.{digits}f}" if math.isfinite(reach) else "")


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
