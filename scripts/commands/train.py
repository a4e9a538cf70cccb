"""Train an agent with MaskablePPO, into a run folder."""

import argparse
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...envs.core.errors import QuestGymError
from ...envs.core.files import user_path
from ..options import INTERRUPTED, add_game_options, add_worker_options, open_workers, positive_number, whole_number
from ..paths import check_run_folder, claim_run_folder, file_name, latest_run_folder

if TYPE_CHECKING:
    from ...agents.parallel.workers import Workers
    from ...train.settings import RunSpec
    from ..game_options import GameOptions

DEFAULT_SECONDS = 60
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
    from ..game_options import GameOptions, command_line

    options = GameOptions.of(args)
    stem = file_name(options.entry.name, options.source)
    if not args.resume:
        check_run_folder(args.out)
    job = new_job(options, args)
    with closing(open_workers(args)) as workers:
        if args.resume:
            from ..resuming import jobs_to_resume

            folder = args.out or latest_run_folder(stem if args.scenario else options.entry.name)
            jobs = jobs_to_resume(folder, job, args)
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


def new_job(options: "GameOptions", args: argparse.Namespace) -> "RunSpec":
    try:
        from ...train.settings import SELF, PPOSettings, RunSpec
        from ...train.warm_start import shape_of, starting_network
    except ImportError as error:
        raise QuestGymError(str(error)) from error

    game, seed = options.entry.game, args.seed or 0
    opponent = args.opponent or game.training_opponent or options.opponent
    opponent = SELF if str(opponent).strip().lower() == SELF else opponent
    seconds = None if args.steps else args.seconds or DEFAULT_SECONDS
    shape = shape_of(starting_network(args.start, game, options.scenario)) if args.start else []
    settings = PPOSettings.for_game(game, [*shape, *args.ppo])
    job = RunSpec(options.entry.id, options.scenario, settings, opponent, seed, seconds, args.steps, args.device)
    words = [*job.budget_options, *(word for change in args.ppo for word in ("--ppo", change))]
    words += ["--start", args.start] if args.start else []
    command = replace(options, opponent=opponent).command("train", *words, usual=game.training_opponent)
    return replace(job, command=command, start=args.start)


def begin(
    options: "GameOptions", job: "RunSpec", out: Path | None, stem: str, count: int
) -> tuple[Path, dict[Path, "RunSpec"]]:
    """Check the job, make its folder, and give each of its runs a place."""
    from ...train.ppo import Run
    from ...train.run_folder import lay_out
    from ...train.warm_start import starting_network

    Run(job, start=starting_network(job.start, options.entry.game, job.scenario) if job.start else None)
    folder = claim_run_folder(out, stem)
    jobs = lay_out(folder, job, count)
    budget = f"{job.steps:,} steps" if job.steps else f"{job.seconds:g} s"
    what = f"{count} runs of {budget}" if count > 1 else budget
    title = replace(options, opponent=job.opponent).title
    print(f"Training on {title} for {what}. Ctrl-C stops and keeps what was learned.", flush=True)
    return folder, jobs


def train(folder: Path, jobs: Mapping[Path, "RunSpec"], workers: "Workers") -> bool:
    """Returns whether Ctrl-C let it finish."""
    from ...agents.loading import runs
    from ...train.multi_seed import train_runs
    from ..console import progress_bar

    try:
        with progress_bar("Training") as advance:
            train_runs(jobs, workers, advance)
        finished = True
    except KeyboardInterrupt:
        finished = False
    for path, job in jobs.items():
        curve = runs.read_curve(path) if (path / runs.CURVE).exists() else []
        steps, seconds = curve[-1][:2] if curve else (0, 0)
        verb = "Trained for" if finished or job.spent(steps, seconds) >= 1 else "Stopped after"
        line = f"{verb} {steps:,.0f} steps in {seconds:.0f} s."
        if best := runs.best_point(curve, job.settings.win_bonus):
            line += f" Best validation: {best.validation_win_rate:.1%} wins, mean return {best.validation_return:.3f}."
        print(line if path == folder else f"{path.name}: {line}")
    print(f"Run folder: {folder}", flush=True)
    return finished
