"""Results as the cells of a table."""

import html
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .intervals import mean_interval
from .results import Evaluation


class Table(NamedTuple):
    """The first `text_columns` hold names, and the rest numbers."""

    title: str
    columns: dict[str, list[str]]
    text_columns: int = 1

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))

    def as_text(self) -> str:
        widths = [max(map(len, [heading, *cells])) for heading, cells in self.columns.items()]
        line = "  ".join(f"{{:{'<' if i < self.text_columns else '>'}{width}}}" for i, width in enumerate(widths))
        return "\n".join([self.title, *(line.format(*row).rstrip() for row in [tuple(self.columns), *self.rows])])

    def as_html(self) -> str:
        rows = [("th", tuple(self.columns)), *(("td", row) for row in self.rows)]
        lines = ("".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) for tag, row in rows)
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        return f"<table><caption>{html.escape(self.title)}</caption>{body}</table>"


def row_name(result: Evaluation) -> str:
    return f"{result.agent} (IQM of {len(result.runs)} runs)" if result.runs else result.agent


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
