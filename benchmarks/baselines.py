"""The manual's table of baselines, as Markdown.

Usage: python benchmarks/baselines.py [AGENT...], or make baselines.
"""

import sys
from collections.abc import Sequence

from questgym.agents import Evaluation, compare
from questgym.agents.loading import runs
from questgym.agents.pretrained import pretrained_run
from questgym.envs.core.batch.threads import cores
from questgym.envs.core.task import Task

SEED = 0
ROWS = {
    "combat `classic`": (Task.of("combat", scenario="classic"), 3000),
    "combat `champion`": (Task.of("combat", scenario="champion"), 3000),
    "combat `gauntlet`, test split": (Task.of("combat", scenario="gauntlet", split="test"), 3000),
    "expedition `classic`": (Task.of("expedition", scenario="classic"), 1000),
    "escape `classic`": (Task.of("escape", scenario="classic"), 3000),
    "escape `deadly`": (Task.of("escape", scenario="deadly"), 3000),
    "arena, against `veteran`": (Task.of("arena", scenario="classic"), 400),
}


def cell(result: Evaluation) -> str:
    wins = "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.win_rate_ci)
    reach = result.mean_return_ci[1] - result.mean_return
    return f"{wins}<br>{result.mean_return:.3f} ± {reach:.{3 if reach > 0.001 else 4}f}"


def main(agents: Sequence[str]) -> None:
    print("| Game |", *(f"`{agent}` |" for agent in agents), "Trained for |\n|---|" + "---|" * (len(agents) + 1))
    for title, (task, episodes) in ROWS.items():
        results = compare(agents, task.env_id, episodes, SEED, jobs=cores(), **task.keywords).results.values()
        steps, seconds = runs.read_curve(pretrained_run(task))[-1][:2]
        cost = f"{steps / 1e6:.0f}M steps, {seconds / 60:.0f} min"
        print(f"| {title} |", *(f"{cell(result)} |" for result in results), f"{cost} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["random", "scripted", "planner", "pretrained"])
