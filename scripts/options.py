"""Options that several subcommands share, and what they stand for."""

import argparse
import math
import secrets
from collections.abc import Callable

from ..envs.core.files import user_path

MISTAKE = 2
INTERRUPTED = 130
AGENT_HELP = "a built-in agent's name, a run folder, a weights file, file.py, file.py:name or module:name"


def whole_number(least: int, most: float = math.inf) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            value = int(text) if text.strip().isdecimal() else float(text)  # Also 2e6 and 2_000_000.
        except ValueError:
            value = -1
        if not least <= value < most + 1 or value != int(value):
            span = f"{least} or more" if most == math.inf else f"{least} to {most}"
            raise argparse.ArgumentTypeError(f"takes a whole number, {span}, not {text!r}")
        return int(value)

    return parse


def speed(text: str) -> float:
    if not 0.1 <= (value := positive_number(text)) <= 100:
        raise argparse.ArgumentTypeError(f"takes a number from 0.1 to 100, not {text!r}")
    return value


def positive_number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = 0
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"takes a number above 0, not {text!r}")
    return value


def add_game_options(
    parser: argparse.ArgumentParser,
    default_seed: int | None,
    opponents: str = "who plays the other side",
    game_is_optional: bool = False,
) -> None:
    parser.add_argument(
        "game",
        metavar="GAME",
        nargs="?" if game_is_optional else None,
        help="a game's name (see questgym list), an id, or module:id",
    )
    parser.add_argument(
        "--scenario", metavar="NAME|FILE", action="append", default=[], help="a built-in scenario or a TOML file"
    )
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a parameter of the scenario, as in classes.crusader.hp=40; may be repeated",
    )
    parser.add_argument("--opponent", metavar="AGENT", help=opponents)
    default = "a new one each time" if default_seed is None else default_seed
    parser.add_argument("--seed", metavar="N", type=whole_number(0), default=default_seed, help=f"default: {default}")


def seed_or_new(seed: int | None) -> int:
    return secrets.randbelow(1_000_000) if seed is None else seed


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument("--jobs", metavar="N", type=whole_number(1), default=1, help="processes to use (default: 1)")
    workers.add_argument("--ray", metavar="ADDRESS", help="use a Ray cluster: HOST:PORT, ray://HOST:PORT or auto")


def add_result_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the results as JSON")
    parser.add_argument("--report", metavar="FILE.html", type=user_path, help="write a page with tables and plots")
