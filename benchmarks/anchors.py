"""The benchmark's anchors: the mean returns of `random`, `scripted`, and the methods behind each task's reference.

Usage: python benchmarks/anchors.py [--tuning] [TASK...]
"""

import sys
from statistics import fmean

from questgym.agents import evaluate, solve
from questgym.agents.ladder import LADDER, rungs_of
from questgym.envs.core.task import Task
from questgym.train.suite.tasks import SUITE, suite_task

EPISODES = {"arena": 8000, "expedition": 20_000, "forgetful": 20_000}
USUAL_EPISODES, SEED = 100_000, 2**60


def sampled(agent: str, name: str, task: Task) -> str:
    opponents = rungs_of(task.game) if task.opponent == LADDER else [task.opponent]
    episodes = EPISODES.get(name, USUAL_EPISODES) // len(opponents)
    results = [evaluate(agent, task.env_id, episodes, SEED, **task.overridden({"opponent": it})) for it in opponents]
    spread = fmean(each.returns.var() for each in results) ** 0.5
    return f"{fmean(each.mean_return for each in results):.4f} (an episode's spread is {spread:.2f})"


if __name__ == "__main__":
    for name in [each for each in sys.argv[1:] if each != "--tuning"] or SUITE:
        suited = suite_task(name, "--tuning" in sys.argv)
        task = suited.scored
        if suited.is_solved:
            solution = solve(task.env_id, **task.keywords)
            figures = {agent: f"{solution.value_of(agent):.7f}" for agent in ("random", "scripted")}
            figures["optimal"] = f"{solution.value:.7f}"
        else:
            figures = {agent: sampled(agent, name, task) for agent in ("random", "scripted", "pretrained")}
        print(f"{name}:", "; ".join(f"{agent} {figure}" for agent, figure in figures.items()), flush=True)
