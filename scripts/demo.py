"""Train for a minute, compare with random, and write a report and a GIF."""

import argparse

from ..envs.core.files import replacing
from .options import INTERRUPTED, Setting, positive_number, whole_number
from .paths import user_path
from .screens import FILM_SPEED
from .train import DEFAULT_SECONDS, train

ENV_ID = "questgym/DarkestCombatChampion-v0"
EPISODES = 2000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=user_path, help="a new or empty folder (default: under runs/)")
    parser.add_argument("--seed", metavar="N", type=whole_number(0), default=0, help="default: %(default)s")
    parser.add_argument(
        "--seconds", metavar="S", type=positive_number, default=DEFAULT_SECONDS, help="default: %(default)s"
    )


def run(options: argparse.Namespace) -> int:
    from .comparison import Comparison
    from .console import progress_bar
    from .episodes import record_gif, typical_episode
    from .report import write_report

    setting = Setting.load(ENV_ID, None)
    folder, interrupted = train(setting, options.out, "demo", options.seed, options.seconds)
    if interrupted:
        return INTERRUPTED
    print()
    comparison = Comparison([setting], {"random": "random", "trained": str(folder)}, EPISODES, options.seed)
    comparison.print()
    comparison.write_json(folder / "results.json")
    write_report(folder / "report.html", comparison)
    print(f"Report: {folder / 'report.html'}", flush=True)
    trained = comparison.entrants[-1]
    seed = int(trained.result.seeds[typical_episode(trained.result)])
    with progress_bar("Recording the GIF"), replacing(folder / "trained.gif") as file:
        record_gif(file, setting, trained.agent, "trained agent", seed, speed=FILM_SPEED)
    print(f"GIF:    {folder / 'trained.gif'}")
    print(f"Watch:  {setting.command('watch', folder)}")
    return 0
