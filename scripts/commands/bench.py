"""`questgym bench`."""

import argparse

from ...envs.core.batch.threads import cores
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_GAMES
from ...envs.core.registry import REGISTRY
from ...envs.core.task import Task
from ..options import add_game_options, positive_number, task_from, whole_number
from ..paths import check_output
from ..reporting.bench_report import BenchReport
from ..reporting.publishing import print_tables

SIZES = (64, 1024, 8192)


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0, game_is_optional=True)
    sizes = " ".join(map(str, SIZES))
    parser.add_argument(
        "--sizes", metavar="N", nargs="+", type=whole_number(1, MAX_GAMES), help=f"of batches (default: {sizes})"
    )
    parser.add_argument(
        "--threads", metavar="N", type=whole_number(1, 256), help="the most (default: one for each core)"
    )
    parser.add_argument("--seconds", metavar="S", type=positive_number, default=0.6, help="for each row (default: 0.6)")
    parser.add_argument("--json", metavar="FILE", type=user_path, help="write the results as JSON")
    parser.add_argument("--plot", metavar="FILE", type=user_path, help="draw them as a .png or .svg")


def run(args: argparse.Namespace) -> None:
    check_output(args.json)
    check_output(args.plot, ".png", ".svg")
    if not args.game and (args.scenario or args.set or args.split or args.opponent):
        raise QuestGymError("--scenario, --set, --split and --opponent need a GAME")
    names = dict.fromkeys(entry.name for entry in REGISTRY.values())
    tasks, most = [task_from(args)] if args.game else list(map(Task.of, names)), args.threads or cores()
    threads = sorted({most, *(2**power for power in range(most.bit_length()))})
    speeds = BenchReport(tasks, sorted(set(args.sizes or SIZES)), threads, args.seconds, args.seed)
    print_tables([speeds.table()])
    if args.json:
        speeds.write_json(args.json)
        say(f"JSON: {args.json}")
    if args.plot:
        speeds.write_plot(args.plot)
        say(f"Plot: {args.plot}")
