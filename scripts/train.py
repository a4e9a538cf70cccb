"""Train an agent with MaskablePPO, into a run folder."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..envs.core.errors import QuestGymError
from .options import INTERRUPTED, Setting, add_game_options, positive_number, whole_number
from .paths import check_run_folder, claim_run_folder, file_name, user_path

DEFAULT_SECONDS = 60


def add_options(parser: argparse.ArgumentParser) -> None:
    add_game_options(parser, default_seed=0)
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=positive_number, help=f"how long (default: {DEFAULT_SECONDS})")
    budget.add_argument("--steps", metavar="N", type=whole_number(1), help="how many steps, rounded up to an update")
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")


def run(options: argparse.Namespace) -> int:
    setting = Setting.of(options)
    seconds = None if options.steps else options.seconds or DEFAULT_SECONDS
    stem = file_name(setting.entry.name, setting.source)
    opponent = options.opponent or setting.entry.game.training_opponent or setting.opponent
    folder, interrupted = train(
        replace(setting, opponent=opponent), options.out, stem, options.seed, seconds, options.steps
    )
    print(f"\nCompare it: {setting.command('evaluate', 'random', folder)}")
    print(f"Watch it:   {setting.command('watch', folder)}")
    return INTERRUPTED if interrupted else 0


def train(
    setting: Setting, out: Path | None, stem: str, seed: int, seconds: float | None, steps: int | None = None
) -> tuple[Path, bool]:
    """Returns the run folder, and whether Ctrl-C cut the run short."""
    check_run_folder(out)
    try:
        from ..train.ppo import Run
        from ..train.settings import Job
    except ImportError as error:
        raise QuestGymError(str(error)) from error
    from ..agents.runs import CurvePoint
    from .console import progress_bar

    training = Run(Job(setting.entry.id, setting.scenario, setting.opponent, seed, seconds, steps))
    folder = claim_run_folder(out, stem)
    budget = f"{steps:,} steps" if steps else f"{seconds:g} s"
    print(f"Training on {setting.title} for {budget}. Ctrl-C stops and keeps what was learned.", flush=True)
    with progress_bar("Training") as advance:

        def show(spent: float, point: CurvePoint) -> None:
            scores = "" if point.win_rate is None else f", wins {point.win_rate:.0%}, return {point.mean_return:.2f}"
            advance(spent, f"{point.steps / 1e6:.1f}M steps{scores}")

        training.learn(folder, show)
    last = training.curve[-1]
    print(f"{'Stopped after' if training.interrupted else 'Trained for'} {last.steps:,} steps in {last.seconds:.0f} s.")
    if best := training.best:
        print(f"The best weights win {best.win_rate:.1%} in validation, with a mean return of {best.mean_return:.3f}.")
    print(f"Run folder: {folder}", flush=True)
    return folder, training.interrupted
