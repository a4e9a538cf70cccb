"""The manual's table of baselines, as Markdown.

Usage: python benchmarks/baselines.py [AGENT...], or make baselines.
"""

import sys
from collections.abc import Sequence

from questgym.agents import Evaluation, runs
from questgym.agents.pretrained import pretrained_run
from questgym.agents.trials import evaluate_all
from questgym.agents.workers import Processes
from questgym.scripts.bench import cores
from questgym.scripts.setting import Setting

SEED = 0
ROWS = {
    "combat `classic`": (Setting.load("combat", "classic"), 3000),
    "combat `champion`": (Setting.load("combat", "champion"), 3000),
    "combat `gauntlet`, test split": (Setting.load("combat", "gauntlet", ("split=test",)), 3000),
    "escape `classic`": (Setting.load("escape", "classic"), 3000),
    "escape `deadly`": (Setting.load("escape", "deadly"), 3000),
    "arena, against `scripted`": (Setting.load("arena", "classic"), 400),
}


def cell(result: Evaluation) -> str:
    wins = "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.win_rate_ci)
    reach = result.mean_return_ci[1] - result.mean_return
    return f"{wins}<br>{result.mean_return:.3f} ± {reach:.{3 if reach > 0.001 else 4}f}"


def main(agents: Sequence[str]) -> None:
    print("| Game |", *(f"`{agent}` |" for agent in agents), "Trained for |\n|---|" + "---|" * (len(agents) + 1))
    for title, (setting, episodes) in ROWS.items():
        trials = [setting.trial(agent, episodes, SEED) for agent in agents]
        results = evaluate_all(trials, Processes(cores()), lambda share: None)
        steps, seconds = runs.read_curve(pretrained_run(setting.entry.game, setting.scenario))[-1][:2]
        cost = f"{steps / 1e6:.0f}M steps, {seconds / 60:.0f} min"
        print(f"| {title} |", *(f"{cell(result)} |" for result in results), f"{cost} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["random", "scripted", "planner", "pretrained"])
