"""Compare agents on the same episodes. Give --scenario twice to compare scenarios too."""

import argparse
from dataclasses import replace

from ...envs.core.limits import MAX_EPISODES
from ..options import (
    AGENT_HELP,
    add_game_options,
    add_result_options,
    add_sample_option,
    add_worker_options,
    whole_number,
)
from ..paths import ResultFiles


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)
    default = "every built-in one that is quick"
    parser.add_argument("agents", metavar="AGENT", nargs="*", help=f"{AGENT_HELP} (default: {default})")
    parser.add_argument(
        "--episodes", metavar="N", type=whole_number(1, MAX_EPISODES), default=1000, help="default: %(default)s"
    )
    add_sample_option(parser)
    add_result_options(parser)
    add_worker_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..game_options import GameOptions
    from ..reporting.comparison import ComparisonReport
    from ..reporting.output import publish

    files = ResultFiles(args.json, args.csv, args.report, args.per_episode)
    variants = GameOptions.load_each(args.game, args.scenario, args.set, args.opponent)
    variants = [replace(each, sample=args.sample) for each in variants]
    quick = [name for name in variants[0].quick_agents if all(name in each.quick_agents for each in variants)]
    agents = list(dict.fromkeys(args.agents or quick))
    comparison = ComparisonReport(variants, agents, args.episodes, args.seed, jobs=args.jobs, ray=args.ray)
    publish(comparison, files)
