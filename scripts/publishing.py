"""How `evaluate` and `tournament` give out their results."""

import argparse

from .comparison import Comparison
from .figures import print_tables
from .ranking import Ranking


def publish(results: Comparison | Ranking, options: argparse.Namespace) -> None:
    print_tables(results.tables())
    if options.json:
        results.write_json(options.json)
        print(f"JSON:   {options.json}")
    if options.report:
        from .report import report_comparison, report_ranking

        if isinstance(results, Comparison):
            report_comparison(options.report, results)
        else:
            report_ranking(options.report, results)
        print(f"Report: {options.report}")
