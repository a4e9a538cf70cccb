"""`questgym demo`."""

import argparse

from ...agents.evaluation.comparison import Comparison, compare_on
from ...agents.evaluation.jobs import Job
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.errors import say
from ...envs.core.files import replacing, user_path
from ...envs.core.task import Task
from ...envs.display.match import Match
from ...envs.display.screens.film import Film
from ...envs.display.screens.gif import GifWriter
from ..options import any_seed, command_line, positive_number
from ..paths import ResultFiles, run_folder
from ..reporting.comparison import results_of_comparison
from ..reporting.publishing import publish
from ..reporting.report import typical_episode
from ..screens import FILM_SPEED
from ..training import train_aloud

ENV_ID = "questgym/DarkestCombatChampion-v0"
STEPS, EPISODES = 2_000_000, 2000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--seed", metavar="N", type=any_seed, default=0, help="default: %(default)s")
    parser.add_argument("--seconds", metavar="S", type=positive_number, help=f"how long (default: {STEPS:,} steps)")


def run(args: argparse.Namespace) -> None:
    task = Task.of(ENV_ID)
    with run_folder(args.out, "demo") as folder:
        steps = None if args.seconds else STEPS
        command = command_line("train", task, *(("--steps", steps) if steps else ("--seconds", f"{args.seconds:g}")))
        train_aloud(ENV_ID, folder, seconds=args.seconds, steps=steps, seed=args.seed, command=command)
    say()
    agents = {"random": "random", "trained": str(folder)}
    comparison = Comparison(compare_on([Job(task, None, expand_seed(args.seed, EPISODES))], agents), args.seed)
    publish(results_of_comparison(comparison), ResultFiles(json=folder / "results.json", report=folder / "report.html"))
    trained = comparison.results["trained"]
    seed = int(trained.seeds[typical_episode(trained)])
    with Job(task, folder, [seed]).open_for_watching() as (batch, actor), replacing(folder / "trained.gif") as file:
        Match(batch, Film(GifWriter(file), task.caption("trained agent"), speed=FILM_SPEED)).watch(actor, seed)
    say(f"GIF:    {folder / 'trained.gif'}")
    say(f"Watch:  {command_line('watch', task, folder)}")
    say(f"Review: {command_line('review', task, folder, '--seed', seed, '--out', 'review.html')}")
