"""Measure how fast the games step on this machine."""

import argparse
import os
from typing import TYPE_CHECKING

from ..envs.core.errors import QuestGymError
from ..envs.core.files import user_path
from ..envs.registry import REGISTRY
from .options import add_game_options, positive_number, whole_number
from .paths import check_output

if TYPE_CHECKING:
    from .setting import Setting

SIZES = (64, 1024, 8192)


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0, game_is_optional=True)
    sizes = " ".join(map(str, SIZES))
    parser.add_argument("--sizes", metavar="N", nargs="+", type=whole_number(1), help=f"of batches (default: {sizes})")
    parser.add_argument(
        "--threads", metavar="N", type=whole_number(1, 256), help="the most (default: one for each core)"
    )
    parser.add_argument("--seconds", metavar="S", type=positive_number, default=0.6, help="for each row (default: 0.6)")
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the figures as JSON")
    parser.add_argument("--plot", metavar="FILE", type=user_path, help="draw them as a .png or .svg")


def run(options: argparse.Namespace) -> None:
    from .figures import print_tables
    from .speeds import Speeds

    check_output(options.json)
    check_output(options.plot, ".png", ".svg")
    most = options.threads or cores()
    threads = sorted({most, *(2**power for power in range(most.bit_length()))})
    speeds = Speeds(_settings(options), sorted(set(options.sizes or SIZES)), threads, options.seconds, options.seed)
    print_tables([speeds.table()])
    if options.json:
        speeds.write_json(options.json)
        print(f"JSON: {options.json}")
    if options.plot:
        speeds.write_plot(options.plot)
        print(f"Plot: {options.plot}")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _settings(options: argparse.Namespace) -> list["Setting"]:
    from .setting import Setting

    if options.game:
        return [Setting.of(options)]
    if options.scenario or options.set or options.opponent:
        raise QuestGymError("--scenario, --set and --opponent need a GAME")
    return [Setting.load(name, None) for name in dict.fromkeys(entry.name for entry in REGISTRY.values())]
