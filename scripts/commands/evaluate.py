"""Compare agents on the same episodes. Give --scenario twice to compare scenarios too."""

import argparse

from ..options import AGENT_HELP, add_game_options, add_result_options, add_worker_options, whole_number
from ..paths import check_results


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)
    default = "every built-in one but the planner"
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{AGENT_HELP} (default: {default})")
    parser.add_argument("--episodes", metavar="N", type=whole_number(1), default=1000, help="default: %(default)s")
    add_result_options(parser)
    add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..game_options import GameOptions
    from ..reporting.comparison import ComparisonReport
    from ..reporting.output import publish

    check_results(args.json, args.report)
    variants = GameOptions.load_each(args.game, args.scenario, args.set, args.opponent)
    agents = list(dict.fromkeys(args.agents or variants[0].quick_agents))
    comparison = ComparisonReport(variants, agents, args.episodes, args.seed, jobs=args.jobs, ray=args.ray)
    publish(comparison, args.json, args.report)
