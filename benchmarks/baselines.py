"""The manual's table of baselines, as Markdown.

Usage: python benchmarks/baselines.py [AGENT...], or make baselines.
"""

import sys
from collections.abc import Sequence

from questgym.agents import Evaluation
from questgym.agents.evaluation.jobs import evaluate_all
from questgym.agents.loading import runs
from questgym.agents.parallel.workers import Processes, cores
from questgym.agents.pretrained import pretrained_run
from questgym.scripts.game_options import GameOptions

SEED = 0
ROWS = {
    "combat `classic`": (GameOptions.load("combat", "classic"), 3000),
    "combat `champion`": (GameOptions.load("combat", "champion"), 3000),
    "combat `gauntlet`, test split": (GameOptions.load("combat", "gauntlet", ("split=test",)), 3000),
    "expedition `classic`": (GameOptions.load("expedition", "classic"), 1000),
    "escape `classic`": (GameOptions.load("escape", "classic"), 3000),
    "escape `deadly`": (GameOptions.load("escape", "deadly"), 3000),
    "`arena-v1`, against `veteran`": (GameOptions.load("arena-v1", "classic"), 400),
    "`arena`, against `scripted`": (GameOptions.load("arena", "classic"), 400),
}


def cell(result: Evaluation) -> str:
    wins = "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.win_rate_ci)
    reach = result.mean_return_ci[1] - result.mean_return
    return f"{wins}<br>{result.mean_return:.3f} ± {reach:.{3 if reach > 0.001 else 4}f}"


def main(agents: Sequence[str]) -> None:
    print("| Game |", *(f"`{agent}` |" for agent in agents), "Trained for |\n|---|" + "---|" * (len(agents) + 1))
    for title, (options, episodes) in ROWS.items():
        jobs = [options.job(agent, episodes, SEED) for agent in agents]
        results = evaluate_all(jobs, Processes(cores()), lambda share: None)
        steps, seconds = runs.read_curve(pretrained_run(options.entry.game, options.scenario))[-1][:2]
        cost = f"{steps / 1e6:.0f}M steps, {seconds / 60:.0f} min"
        print(f"| {title} |", *(f"{cell(result)} |" for result in results), f"{cost} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["random", "scripted", "planner", "pretrained"])
