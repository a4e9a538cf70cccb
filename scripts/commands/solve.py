"""`questgym solve`."""

import argparse

from ..options import (
    AGENT_HELP,
    add_file_options,
    add_game_options,
    add_sample_option,
    add_time_limit_option,
    task_from,
)
from ..paths import ResultFiles
from ..reporting.publishing import publish
from ..reporting.regrets import results_of_solving


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None, has_seed=False, opponents="a built-in agent that plays the other side")
    default = "the game's compiled ones"
    parser.add_argument(
        "agents", metavar="AGENT|FOLDER", nargs="*", help=f"a folder of bots, or {AGENT_HELP} (default: {default})"
    )
    add_time_limit_option(parser)
    add_sample_option(parser)
    add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    files = ResultFiles(args.json, args.csv)
    publish(results_of_solving(task_from(args), args.agents, args.deterministic, args.time_limit), files)
