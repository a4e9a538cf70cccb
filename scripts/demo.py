"""Train for a minute, compare with random, and write a report and a GIF."""

import argparse

from ..envs.core.files import replacing, user_path
from .options import INTERRUPTED, positive_number, whole_number
from .paths import check_run_folder
from .screens import FILM_SPEED
from .train import DEFAULT_SECONDS, begin, new_job, train

ENV_ID = "questgym/DarkestCombatChampion-v0"
EPISODES = 2000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--seed", metavar="N", type=whole_number(0), default=0, help="default: %(default)s")
    parser.add_argument(
        "--seconds", metavar="S", type=positive_number, default=DEFAULT_SECONDS, help="default: %(default)s"
    )
    parser.set_defaults(steps=None, opponent=None, ppo=[], start=None, device="auto")


def run(options: argparse.Namespace) -> int:
    from ..agents.workers import Workers
    from .comparison import Comparison
    from .console import progress_bar
    from .episodes import record_gif, typical_episode
    from .figures import print_tables
    from .report import report_comparison
    from .setting import Setting

    setting = Setting.load(ENV_ID, None)
    check_run_folder(options.out)
    folder, jobs = begin(setting, new_job(setting, options), options.out, "demo", 1)
    if not train(folder, jobs, Workers()):
        return INTERRUPTED
    print()
    comparison = Comparison([setting], {"random": "random", "trained": str(folder)}, EPISODES, options.seed, Workers())
    print_tables(comparison.tables())
    comparison.write_json(folder / "results.json")
    report_comparison(folder / "report.html", comparison)
    print(f"Report: {folder / 'report.html'}", flush=True)
    trained = comparison.entrants[-1]
    seed = int(trained.result.seeds[typical_episode(trained.result)])
    with progress_bar("Recording the GIF"), replacing(folder / "trained.gif") as file:
        record_gif(file, setting, setting.agent(folder), "trained agent", seed, speed=FILM_SPEED)
    print(f"GIF:    {folder / 'trained.gif'}")
    print(f"Watch:  {setting.command('watch', folder)}")
    return 0
