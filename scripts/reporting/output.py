"""How `evaluate`, `tournament` and `solve` give out their results."""

from ...envs.core.errors import say
from ..paths import ResultFiles
from .comparison import ComparisonReport
from .ranking import Ranking
from .regrets import Regrets
from .result_tables import print_tables, write_csv


def publish(results: ComparisonReport | Ranking | Regrets, files: ResultFiles) -> None:
    print_tables(results.tables())
    if files.json:
        results.write_json(files.json, files.per_episode)
        say(f"JSON:   {files.json}")
    if files.csv:
        write_csv(files.csv, results.records())
        say(f"CSV:    {files.csv}")
    if files.report:
        from .report import report_comparison, report_ranking

        if isinstance(results, ComparisonReport):
            report_comparison(files.report, results)
        elif isinstance(results, Ranking):
            report_ranking(files.report, results)
        say(f"Report: {files.report}")
