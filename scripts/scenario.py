"""Check a scenario and print it whole, as a file to edit."""

import argparse
import io
import sys

from .options import add_game_options


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)


def run(options: argparse.Namespace) -> None:
    import tomlkit

    from ..envs.core.content import as_table
    from ..envs.core.scenarios import FORMAT
    from .setting import Setting

    setting = Setting.of(options)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # As TOML is, whatever the locale.
    print(tomlkit.dumps({"format": FORMAT, **as_table(setting.scenario)}), end="")
