"""`questgym fit-value`."""

import argparse

from ...agents.parallel.progress import progress_bar
from ...agents.value_networks import save_value_network
from ...envs.core.errors import QuestGymError, say
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_STEPS
from ...envs.core.task import Task
from ...train.learners.value_network import fit_value_network
from ..options import any_seed, whole_number
from ..paths import check_output


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="ID", help="a game's name, an id, or module:id")
    parser.add_argument(
        "--steps", metavar="N", type=whole_number(1, MAX_STEPS), required=True, help="how many to learn from"
    )
    parser.add_argument("--out", metavar="FILE", type=user_path, required=True, help="a .safetensors file")
    parser.add_argument(
        "--win-weight",
        metavar="W",
        type=float,
        default=0.0,
        help="0 to expect the return (the default), up to 1 for only the win",
    )
    parser.add_argument("--seed", metavar="N", type=any_seed, default=1, help="default: 1; the baselines use 0")


def run(args: argparse.Namespace) -> None:
    task = Task.of(args.game)
    check_output(args.out, ".safetensors")
    if not 0 <= args.win_weight <= 1:
        raise QuestGymError(f"--win-weight takes a number from 0 to 1, not {args.win_weight}")
    with progress_bar("Fitting") as advance:
        network = fit_value_network(task, args.steps, args.win_weight, args.seed, advance)
    save_value_network(args.out, network, args.win_weight)
    say(f"Value network: {args.out}")
