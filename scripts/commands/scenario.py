"""Check a scenario and print it whole, as a file to edit."""

import argparse
import sys

from ...envs.core.errors import say
from ..options import add_game_options


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)


def run(args: argparse.Namespace) -> None:
    import tomlkit

    from ...envs.core.scenario.content import as_table
    from ...envs.core.scenario.loading import FORMAT
    from ..game_options import GameOptions

    options = GameOptions.load_one(args.game, args.scenario, args.set, args.opponent)
    if hasattr(sys.stdout, "reconfigure") and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # As TOML is, whatever the locale.
    say(tomlkit.dumps({"format": FORMAT, **as_table(options.scenario)}), end="")
