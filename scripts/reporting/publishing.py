"""Giving results out: as printed tables, JSON, CSV and a page."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...agents.evaluation.tables import Table
from ...envs.core.errors import printable, say
from ...envs.core.files import write_text
from ..paths import ResultFiles
from .results import Results, write_json


def publish(results: Results, files: ResultFiles) -> None:
    try:
        print_tables(results.tables, results.answer)
    finally:  # Whatever becomes of the output.
        if files.json:
            write_json(files.json, results.task, results.seed, results.command, results.fields)
            say(f"JSON:   {files.json}")
        if files.csv:
            write_text(files.csv, _flat_table(results.fields["results"]).as_csv())
            say(f"CSV:    {files.csv}")
        if files.report:
            from .report import page_of  # It loads matplotlib.

            write_text(files.report, page_of(results))
            say(f"Report: {files.report}")


def print_tables(tables: Sequence[Table], answer: str = "") -> None:
    if answer:
        say(printable(answer), "\n\n")
    for table in tables:
        say(table.as_text(shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else 1000), "\n\n")


def _flat_table(entries: Sequence[Mapping[str, Any]]) -> Table:
    rows = [dict(_cells(entry)) for entry in entries]
    headings = dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row)
    return Table("", {heading: [row.get(heading) for row in rows] for heading in headings})


def _cells(entry: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in entry.items():
        if key == "difference":
            yield from _cells(value or {}, "difference_")
        elif key.endswith("_ci"):
            yield from zip((prefix + key[:-2] + end for end in ("low", "high")), value or (None, None), strict=True)
        elif key in ("warnings", "notes"):
            yield key, " | ".join(value)
        elif not isinstance(value, list | dict):
            yield prefix + key, value
