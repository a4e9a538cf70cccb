"""Results as the cells of a table."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...envs.core.errors import printable
from ..loading.runs import CrossPlay
from .intervals import Interval
from .results import Difference, Evaluation, warnings_of

_DOUBT = "(!)"


class Table(NamedTuple):
    """The first `text_columns` hold names, and the rest numbers."""

    title: str
    columns: dict[str, list[str]]
    text_columns: int = 1
    notes: Sequence[str] = ()

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [tuple(map(printable, row)) for row in zip(*self.columns.values(), strict=True)]

    def as_text(self) -> str:
        rows = [tuple(self.columns), *self.rows]
        widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
        line = "  ".join(f"{{:{'<' if i < self.text_columns else '>'}{width}}}" for i, width in enumerate(widths))
        return "\n".join(map(printable, [self.title, *(line.format(*row).rstrip() for row in rows), *self.notes]))

    def as_html(self) -> str:
        rows = [("th", tuple(self.columns)), *(("td", row) for row in self.rows)]
        lines = ("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for tag, row in rows)
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return f"<table><caption>{html.escape(self.title)}</caption>{body}</table>{notes}"


def row_name(result: Evaluation) -> str:
    return (
        result.agent + f" (IQM of {len(result.runs)} runs)" * bool(result.runs) + f" {_DOUBT}" * bool(result.warnings)
    )


def warning_notes(results: Sequence[Evaluation | None]) -> list[str]:
    return [f"{_DOUBT} Warning: {warning}." for warning in warnings_of(filter(None, results))]


def score_table(title: str, results: Sequence[Evaluation]) -> Table:
    return Table(title, {"Agent": list(map(row_name, results)), **score_columns(results)}, notes=warning_notes(results))


def cross_play_table(table: CrossPlay) -> Table:
    columns = {
        name: ["" if row[i] is None else f"{row[i]:.0%}" for row in table.wins] for i, name in enumerate(table.names)
    }
    return Table(
        f"The league: how often each row beat each column, in {table.matches} matches", {"": table.names, **columns}
    )


def difference_table(title: str, differences: Mapping[str, Difference]) -> Table:
    each = differences.values()
    columns = {
        "Agent": list(differences),
        "Points of win rate (95%)": [_with_reach(it.win_rate, it.win_rate_ci, "+", 1, scale=100) for it in each],
        "Return (95%)": [_with_reach(it.mean_return, it.mean_return_ci, "+") for it in each],
    }
    return Table(f"{title}, on the same seeds", columns)


def score_columns(results: Sequence[Evaluation | None]) -> dict[str, list[str]]:
    """Draws and illegal actions have a column only if there were any."""
    cells = [_cells(result) if result else {} for result in results]
    headings = ["Wins (95%)", "Return (95%)", "Steps"]
    headings += ["Draws"] * any(result and result.draw_rate for result in results)
    headings += ["Illegal"] * any(result and result.illegal_actions for result in results)
    return {heading: [each.get(heading, "") for each in cells] for heading in headings}


def _cells(result: Evaluation) -> dict[str, str]:
    wins, returns = (result.win_rate, *result.win_rate_ci), _with_reach(result.mean_return, result.mean_return_ci)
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


def _with_reach(mean: float, interval: Interval, sign: str = "", digits: int = 3, scale: int = 1) -> str:
    reach = scale * max(interval[1] - mean, mean - interval[0])
    digits += 1e-9 < reach < 10**-digits
    return f"{scale * mean:{sign}.{digits}f}" + (f" +/- {reach:.{digits}f}" if math.isfinite(reach) else "")
