"""Find the best mean return of a small scenario, and each agent's exact distance from it."""

import argparse
from dataclasses import replace

from ..options import AGENT_HELP, add_file_options, add_game_options, add_sample_option
from ..paths import ResultFiles


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=None, has_seed=False, opponents="a built-in agent that plays the other side")
    default = "the game's compiled ones"
    parser.add_argument(
        "agents", metavar="AGENT|FOLDER", nargs="*", help=f"a folder of bots, or {AGENT_HELP} (default: {default})"
    )
    add_sample_option(parser)
    add_file_options(parser)


def run(args: argparse.Namespace) -> None:
    from ..game_options import GameOptions
    from ..reporting.output import publish
    from ..reporting.regrets import Regrets

    files = ResultFiles(args.json, args.csv, None, False)
    options = replace(GameOptions.load_one(args.game, args.scenario, args.set, args.opponent), sample=args.sample)
    publish(Regrets(options, args.agents), files)
