"""Train an agent with MaskablePPO, into a run folder."""

import argparse
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...envs.core.files import user_path
from ..options import INTERRUPTED, add_game_options, add_worker_options, positive_number, whole_number
from ..paths import check_run_folder, file_name, latest_run_folder
from ..training import DEFAULT_SECONDS, begin, new_job, train

if TYPE_CHECKING:
    from ...train.settings import RunSpec
    from ..game_options import GameOptions

MAX_RUNS = 1000


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0, opponents="who plays the other side; self for its own past versions")
    parser.set_defaults(seed=None)  # So that --resume can tell whether one was given.
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=positive_number, help=f"how long (default: {DEFAULT_SECONDS})")
    budget.add_argument("--steps", metavar="N", type=whole_number(1), help="how many steps, rounded up to an update")
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out, or else the latest one")
    parser.add_argument("--start", metavar="AGENT", help="begin from pretrained, a run folder or a weights file")
    parser.add_argument("--runs", metavar="N", type=whole_number(1, MAX_RUNS), help="train N independent seeds")
    parser.add_argument(
        "--ppo", metavar="KEY=VALUE", action="append", default=[], help="change a setting, as in learning_rate=1e-3"
    )
    parser.add_argument("--device", default="auto", help="cpu, cuda, ... (default: a GPU if there is one and it helps)")
    add_worker_options(parser)


def run(args: argparse.Namespace) -> int:
    from ...agents.parallel.cluster import open_workers
    from ..game_options import GameOptions, command_line

    options = GameOptions.load_one(args.game, args.scenario, args.set, args.opponent)
    stem = file_name(options.entry.name, options.source)
    if not args.resume:
        check_run_folder(args.out)
    extras = {"opponent": args.opponent, "ppo": args.ppo, "start": args.start, "device": args.device}
    job = new_job(options, args.seed or 0, args.seconds, args.steps, **extras)
    with closing(open_workers(args.jobs, args.ray)) as workers:
        if args.resume:
            from ..resuming import jobs_to_resume

            folder = args.out or latest_run_folder(stem if args.scenario else options.entry.name)
            given = {name for name, value in vars(args).items() if value not in (None, [])}
            jobs = jobs_to_resume(folder, job, args.runs or 1, given)
            print(f"Going on with {folder}. Ctrl-C stops and keeps what was learned.", flush=True)
        else:
            folder, jobs = begin(options, job, args.out, stem, args.runs or 1)
        finished = train(folder, jobs, workers)
    if not finished:
        print(f"\nGo on with it: {command_line('train', options.entry.name, '--resume', '--out', folder)}")
    print(f"\nCompare it: {_as_trained(options, jobs).command('evaluate', 'random', folder)}")
    print(f"Watch it:   {_as_trained(options, jobs).command('watch', folder)}")
    return 0 if finished else INTERRUPTED


def _as_trained(options: "GameOptions", jobs: Mapping[Path, "RunSpec"]) -> "GameOptions":
    """A resumed run need not have been told its scenario again."""
    from ...envs.registry import find
    from ...train.settings import SELF

    job = next(iter(jobs.values()))
    if job.scenario != options.scenario:
        options = options.load(job.env_id, find(job.env_id).scenario)
    return replace(options, opponent=options.entry.game.default_opponent) if job.opponent == SELF else options
