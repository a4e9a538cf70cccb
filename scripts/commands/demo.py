"""Train for a minute, compare with random, and write a report and a GIF."""

import argparse

from ...envs.core.files import replacing, user_path
from ..options import INTERRUPTED, positive_number, whole_number
from ..paths import check_run_folder
from ..screens import FILM_SPEED
from ..training import DEFAULT_SECONDS, begin, new_job, train

ENV_ID = "questgym/DarkestCombatChampion-v0"
EPISODES = 2000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--seed", metavar="N", type=whole_number(0), default=0, help="default: %(default)s")
    parser.add_argument(
        "--seconds", metavar="S", type=positive_number, default=DEFAULT_SECONDS, help="default: %(default)s"
    )


def run(args: argparse.Namespace) -> int:
    from ...agents.parallel.workers import Workers
    from ..console import progress_bar
    from ..game_options import GameOptions
    from ..reporting.comparison import Comparison
    from ..reporting.episodes import record_gif, typical_episode
    from ..reporting.report import report_comparison
    from ..reporting.result_tables import print_tables

    options = GameOptions.load(ENV_ID, None)
    check_run_folder(args.out)
    folder, jobs = begin(options, new_job(options, args.seed, args.seconds), args.out, "demo", 1)
    if not train(folder, jobs, Workers()):
        return INTERRUPTED
    print()
    comparison = Comparison([options], {"random": "random", "trained": str(folder)}, EPISODES, args.seed, Workers())
    print_tables(comparison.tables())
    comparison.write_json(folder / "results.json")
    report_comparison(folder / "report.html", comparison)
    print(f"Report: {folder / 'report.html'}", flush=True)
    trained = comparison.entrants[-1]
    seed = int(trained.result.seeds[typical_episode(trained.result)])
    with progress_bar("Recording the GIF"), replacing(folder / "trained.gif") as file:
        record_gif(file, options, options.agent(folder), "trained agent", seed, speed=FILM_SPEED)
    print(f"GIF:    {folder / 'trained.gif'}")
    print(f"Watch:  {options.command('watch', folder)}")
    return 0
