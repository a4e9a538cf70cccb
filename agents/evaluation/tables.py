"""The one table, which shows itself as text, HTML and CSV; and results as such tables."""

import csv
import html
import io
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...envs.core.errors import printable
from .intervals import Interval
from .results import Difference, Evaluation, remarks_of

_DOUBT, NOISE = "(!)", "(~)"
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@\uff0b\uff0d\uff1d\uff20])")  # Some spreadsheets also split at semicolons.


@dataclass(frozen=True)
class Table:
    """The first `text_columns` hold names, and the rest numbers. Users' text stays text in every form."""

    title: str
    columns: Mapping[str, Sequence[Any]]
    text_columns: int = 1
    notes: Sequence[str] = ()
    leads: Mapping[tuple[int, int], float] = field(default_factory=dict)
    """By row and column, from -1 to 1: a page shades those cells from red to blue."""

    @property
    def _lines(self) -> list[list[Any]]:
        """The headings, and then the rows."""
        lines = [list(self.columns), *zip(*self.columns.values(), strict=True)]
        return [[printable(cell) if isinstance(cell, str) else cell for cell in line] for line in lines]

    def as_text(self, width: int = 1000) -> str:
        from rich import box, console, table, text

        headings, *rows = self._lines
        columns = [
            table.Column(text.Text(heading), overflow="fold")
            if i < self.text_columns
            else table.Column(text.Text(heading), justify="right", no_wrap=True)
            for i, heading in enumerate(headings)
        ]
        ruled = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)
        grid, out = table.Table(*columns, box=ruled, show_edge=False, pad_edge=False), io.StringIO()
        for row in rows:
            grid.add_row(*map(text.Text, row))
        console.Console(file=out, width=width, color_system=None, force_jupyter=False).print(grid)
        lines = [printable(self.title), "", *map(str.rstrip, out.getvalue().splitlines()), *map(printable, self.notes)]
        return "\n".join(lines).lstrip("\n")

    def as_html(self, titled: bool = True, reword: Callable[[str], str] = str) -> str:
        """Each cell carries its heading, for a screen that is too narrow for columns."""
        lines = [[html.escape(reword(cell)) for cell in line] for line in self._lines]

        def cell(row: int, column: int, words: str) -> str:
            style = "text-align: left" if column < self.text_columns else "text-align: right; white-space: nowrap"
            if lead := self.leads.get((row, column)):
                style += f"; background: rgb({'70 130 220' if lead > 0 else '220 70 70'} / {0.55 * abs(lead):.2f})"
            tag = 'th scope="col"' if row < 0 else f'td data-heading="{lines[0][column]}"'
            tag += ' class="figure"' if column >= self.text_columns else ""
            return f'<{tag} style="{style}">{words}</{tag[:2]}>'

        rows = ("".join(cell(i, j, each) for j, each in enumerate(line)) for i, line in enumerate(lines, -1))
        caption = f"<caption>{html.escape(self.title)}</caption>" if titled else ""
        notes = "".join(f'<p class="note">{html.escape(reword(note))}</p>' for note in self.notes)
        return "\n".join([f"<table>{caption}", *(f"<tr>{row}</tr>" for row in rows), f"</table>{notes}"])

    def as_csv(self) -> str:
        """The byte order mark tells a spreadsheet that it is UTF-8."""
        out = io.StringIO()
        lines = (
            [_FORMULA.sub(r"\1'", each) if isinstance(each, str) else each for each in line] for line in self._lines
        )
        csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
        return f"\ufeff{out.getvalue()}"


class Answered(ABC):
    """It prints as its answer and then its tables, and shows so in a notebook."""

    @property
    @abstractmethod
    def answer(self) -> str: ...

    @abstractmethod
    def tables(self) -> list[Table]: ...

    def __repr__(self) -> str:
        return "\n\n".join([printable(self.answer), *(table.as_text() for table in self.tables())])

    def _repr_html_(self) -> str:
        return f"<p><strong>{html.escape(self.answer)}</strong></p>" + "".join(
            table.as_html() for table in self.tables()
        )


def score_table(title: str, results: Mapping[str, Evaluation | None], heading: str = "Agent") -> Table:
    """Regrets, draws, illegal actions and replies have a column only if there were any."""
    played = [result for result in results.values() if result]
    headings = [heading, "Wins (95%)", "Return (95%)", "Steps"]
    if any(result.is_graded for result in played):
        headings.insert(3, "Regret (95%)")
    if any(result.draw_rate for result in played):
        headings.append("Draws")
    if any(result.illegal_actions for result in played):
        headings.append("Illegal")
    if any(result.replies for result in played):
        headings.append("Invalid replies")
    rows = [_cells(name, result, heading) if result else {heading: name} for name, result in results.items()]
    notes = [f"{_DOUBT} Warning: {warning}." for warning in remarks_of(played)["warnings"]]
    named = (replace(result, agent=name) for name, result in results.items() if result)
    notes += dict.fromkeys(f"{note}." for result in named for note in result.all_notes)
    return Table(title, {each: [row.get(each, "") for row in rows] for each in headings}, notes=notes)


def difference_table(title: str, differences: Mapping[str, Difference]) -> Table:
    def cells(figures: Iterable[tuple[float, Interval]], **form: Any) -> list[str]:
        marked = ((f"{NOISE} " if low <= 0 <= high else "", mean, (low, high)) for mean, (low, high) in figures)
        return [mark + with_reach(mean, interval, "+", **form) for mark, mean, interval in marked]

    each = differences.values()
    columns = {
        "Agent": list(differences),
        "Points of win rate (95%)": cells(((it.win_rate, it.win_rate_ci) for it in each), digits=1, scale=100),
        "Return (95%)": cells((it.mean_return, it.mean_return_ci) for it in each),
    }
    is_marked = any(cell.startswith(NOISE) for column in list(columns.values())[1:] for cell in column)
    return Table(f"{title}, on the same seeds", columns, notes=[f"{NOISE} Within noise."] if is_marked else [])


def _cells(name: str, result: Evaluation, heading: str) -> dict[str, str]:
    wins, returns = (result.win_rate, *result.win_rate_ci), with_reach(result.mean_return, result.mean_return_ci)
    if result.runs:
        name += f" (IQM of {len(result.runs)} runs)"
        wins = (result.iqm_win_rate, *result.iqm_win_rate_ci)
        returns = "{:.3f} ({:.3f} to {:.3f})".format(result.iqm_return, *result.iqm_return_ci)
    return {
        heading: f"{name} {_DOUBT}" if result.warnings else name,
        "Wins (95%)": "{:.1%} ({:.1%} to {:.1%})".format(*wins),
        "Return (95%)": returns,
        "Regret (95%)": with_reach(result.mean_regret, result.mean_regret_ci) if result.is_graded else "",
        "Steps": f"{result.mean_length:.1f}",
        "Draws": f"{result.draw_rate:.1%}",
        "Illegal": f"{result.illegal_actions:,}",
        "Invalid replies": f"{result.invalid_reply_rate:.1%}" if result.replies else "",
    }


def with_reach(mean: float, interval: Interval, sign: str = "", digits: int = 3, scale: int = 1) -> str:
    reach = scale * max(interval[1] - mean, mean - interval[0])
    if 1e-9 < reach < 10**-digits:
        digits += 1
    return f"{scale * mean:{sign}.{digits}f}" + (f" +/- {reach:.{digits}f}" if math.isfinite(reach) else "")
