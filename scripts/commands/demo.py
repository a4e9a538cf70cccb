"""Train for 15 seconds, compare with random, and write a report and a GIF."""

import argparse

from ...envs.core.errors import say
from ...envs.core.files import replacing, user_path
from ..options import INTERRUPTED, any_seed, positive_number
from ..paths import run_folder
from ..screens import FILM_SPEED

ENV_ID = "questgym/DarkestCombatChampion-v0"
SECONDS, EPISODES = 15, 2000
ENTROPY = 0.05
"""Twice the default, so that a short run seldom settles early on a worse way to fight."""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--seed", metavar="N", type=any_seed, default=0, help="default: %(default)s")
    parser.add_argument("--seconds", metavar="S", type=positive_number, default=SECONDS, help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    from ...agents.parallel.progress import progress_bar
    from ...envs.display.match import Match
    from ...envs.display.screens.film import Film
    from ...envs.display.screens.gif import GifWriter
    from ..game_options import GameOptions
    from ..reporting.comparison import ComparisonReport
    from ..reporting.episodes import typical_episode
    from ..reporting.report import report_comparison
    from ..reporting.result_tables import print_tables
    from ..training import train_aloud

    options = GameOptions.load(ENV_ID, None)
    with run_folder(args.out, "demo") as folder:
        command = options.command("train", "--seconds", f"{args.seconds:g}", "--ppo", f"entropy={ENTROPY}")
        settings = {"entropy": ENTROPY}
        if not train_aloud(options, folder, seconds=args.seconds, seed=args.seed, settings=settings, command=command):
            return INTERRUPTED
    say()
    comparison = ComparisonReport([options], {"random": "random", "trained": str(folder)}, EPISODES, args.seed)
    print_tables(comparison.tables())
    comparison.write_json(folder / "results.json")
    report_comparison(folder / "report.html", comparison)
    say(f"Report: {folder / 'report.html'}", flush=True)
    trained = comparison.entrants[-1]
    seed = int(trained.result.seeds[typical_episode(trained.result)])
    with progress_bar("Recording the GIF"), replacing(folder / "trained.gif") as file:
        film = Film(GifWriter(file), options.caption("trained agent"), speed=FILM_SPEED)
        Match(options.one_game(), film).watch(options.agent(folder), seed)
    say(f"GIF:    {folder / 'trained.gif'}")
    say(f"Watch:  {options.command('watch', folder)}")
    say(f"Review: {options.command('review', folder, '--seed', seed, '--out', 'review.html')}")
    return 0
