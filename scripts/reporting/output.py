"""How `evaluate` and `tournament` give out their results."""

import argparse

from .comparison import Comparison
from .ranking import Ranking
from .result_tables import print_tables


def publish(results: Comparison | Ranking, args: argparse.Namespace) -> None:
    print_tables(results.tables())
    if args.json:
        results.write_json(args.json)
        print(f"JSON:   {args.json}")
    if args.report:
        from .report import report_comparison, report_ranking

        if isinstance(results, Comparison):
            report_comparison(args.report, results)
        else:
            report_ranking(args.report, results)
        print(f"Report: {args.report}")
