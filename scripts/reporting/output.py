"""How `evaluate` and `tournament` give out their results."""

from pathlib import Path

from .comparison import ComparisonReport
from .ranking import Ranking
from .result_tables import print_tables


def publish(results: ComparisonReport | Ranking, json: Path | None, report: Path | None) -> None:
    print_tables(results.tables())
    if json:
        results.write_json(json)
        print(f"JSON:   {json}")
    if report:
        from .report import report_comparison, report_ranking

        if isinstance(results, ComparisonReport):
            report_comparison(report, results)
        else:
            report_ranking(report, results)
        print(f"Report: {report}")
