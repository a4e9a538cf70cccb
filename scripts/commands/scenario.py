"""`questgym scenario`."""

import argparse
import sys

import tomlkit

from ...envs.core.errors import say
from ...envs.core.scenario.content import as_table
from ...envs.core.scenario.loading import FORMAT
from ..options import add_game_options, task_from


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)


def run(args: argparse.Namespace) -> None:
    table = as_table(task_from(args).for_seed(args.seed).scenario)
    if table.get("split") == "all":  # In a file it would count as a choice, and training would see every line-up.
        del table["split"]
    if hasattr(sys.stdout, "reconfigure") and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # As TOML is, whatever the locale.
    say(tomlkit.dumps({"format": FORMAT, **table}), end="")
