"""Compare agents on the same episodes. Give --scenario twice to compare scenarios too."""

import argparse

from .options import AGENT_HELP, Setting, add_game_options, whole_number
from .paths import check_output, user_path


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{AGENT_HELP} (default: every built-in one)")
    parser.add_argument("--episodes", metavar="N", type=whole_number(1), default=1000, help="default: %(default)s")
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the figures as JSON")
    parser.add_argument("--report", metavar="FILE.html", type=user_path, help="write a page with plots and episodes")


def run(options: argparse.Namespace) -> None:
    from .comparison import Comparison

    check_output(options.json)
    check_output(options.report, ".html", ".htm")
    settings = Setting.all_of(options)
    specs = options.agents or settings[0].entry.game.policies
    comparison = Comparison(settings, {spec: spec for spec in specs}, options.episodes, options.seed)
    comparison.print()
    if options.json:
        comparison.write_json(options.json)
        print(f"JSON:   {options.json}")
    if options.report:
        from .report import write_report

        write_report(options.report, comparison)
        print(f"Report: {options.report}")
