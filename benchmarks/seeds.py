"""How well and how soon the default learner learns, seed by seed. An earlier commit can take turns with this one.

Usage: python benchmarks/seeds.py [--against COMMIT] [PART...], or make seeds. No seed here played a part in tuning.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

from against import install
from questgym.agents import Agent, evaluate, load_agent

CHAMPION, EXPEDITION, RECALL = "DarkestCombatChampion-v0", "DarkestExpedition-v0", "DarkestExpeditionRecall-v0"
FORGETFUL, GAUNTLET, ARENA = "DarkestExpeditionForgetful-v0", "DarkestCombatGauntlet-v0", "CrashLoyal-v1"
EPISODES, FIRST_SEED = 4000, 1000
# It uses public names alone, so that any commit can run it. For each line it trains, and prints the seconds and return.
WORKER = """
import json, sys
from questgym.agents import evaluate
from questgym.train import train

for line in sys.stdin:
    env_id, training, scoring = json.loads(line)
    run = train(env_id, progress=False, **training)
    print(run.curve[-1].seconds, evaluate(run.agent, env_id, **scoring).mean_return, flush=True)
"""
Trainer = Callable[..., tuple[float, float]]


@contextmanager
def trainer(path: str) -> Iterator[Trainer]:
    command, pipes = [sys.executable, "-P", "-c", WORKER], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path}, text=True, bufsize=1, **pipes) as worker:

        def run(env_id: str, seed: int, **training: Any) -> tuple[float, float]:
            training = on_split(env_id, "train") | training | {"seed": FIRST_SEED + seed}
            scoring = {"scenario": training.get("scenario")} | scoring_of(env_id)
            print(json.dumps([env_id, training, scoring]), file=worker.stdin)
            seconds, mean_return = map(float, worker.stdout.readline().split())
            return seconds, mean_return

        yield run


def on_split(env_id: str, split: str) -> dict[str, Any]:
    name = {GAUNTLET: "gauntlet", EXPEDITION: "classic"}.get(env_id)
    return {"scenario": {"extends": name, "split": split}} if name else {}


def scoring_of(env_id: str) -> dict[str, Any]:
    return {"episodes": 400 if env_id == ARENA else EPISODES} | on_split(env_id, "test")


def by_seed(trainers: dict[str, Trainer], env_id: str, seeds: int, **training: Any) -> list[float]:
    """Returns this commit's."""
    for name, run in trainers.items():
        seconds, returns = zip(*(run(env_id, seed, **training) for seed in range(seeds)), strict=True)
        figures = f"median {median(returns):.3f}, worst {min(returns):.3f}, in {median(seconds):.1f} s"
        print(f"{name}, {env_id}, {training}: {figures}; {np.round(returns, 3).tolist()}", flush=True)
    return list(returns)


def passing(trainers: dict[str, Trainer]) -> None:
    """Budgets grow by a quarter, until three whole runs of five are above `scripted`."""
    for env_id in (CHAMPION, GAUNTLET, "DungeonEscapeDeadly-v0", ARENA):
        mark = evaluate("scripted", env_id, **scoring_of(env_id)).mean_return
        for name, run in trainers.items():
            steps, passes = 250_000 / 1.25, 0
            while passes < 3:
                steps, times, passes = steps * 1.25, [], 0
                while passes < 3 and len(times) - passes < 3:
                    seconds, mean_return = run(env_id, len(times), steps=int(steps))
                    times, passes = [*times, seconds], passes + (mean_return > mark)
                    if mean_return < mark - 0.15 or mean_return == -1:  # Far short, so the other seeds are spared.
                        break
            print(f"{name}, {env_id}: passes {mark:.3f} in {median(times):.2f} s, {steps:,.0f} steps", flush=True)


def recall(trainers: dict[str, Trainer]) -> None:
    run = partial(by_seed, {"now": trainers["now"]}, RECALL, 3, steps=10**7)
    told = run(settings={"memory": 0}, scenario={"extends": "recall", "forgetful": False})
    blind, remembering = run(settings={"memory": 0}), run()
    share = (min(remembering) - max(blind)) / (max(told) - max(blind))
    print(f"At worst, the gap is {min(told) - max(blind):.3f}, and memory recovers {share:.0%} of it")


class CurioWatcher(Agent):
    """Counts what another agent does at curios whose kind it has been shown to be bad, or good."""

    def __init__(self, agent: Any) -> None:
        self.agent, self.env = load_agent(agent, FORGETFUL), gym.make(f"questgym/{FORGETFUL}").unwrapped
        self.touched, self.met = np.zeros((2, 2))

    def reset(self, seeds: Any) -> None:
        self.agent.reset(seeds)
        self.proved = np.zeros((4, len(seeds)))

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        seen, actions, touch = (
            self.env.features(obs),
            self.agent.act(obs, mask),
            self.env.action_names.index("touch_curio"),
        )
        shown, at_hand = (
            np.array([seen[f"{name}_{i + 1}"] for i in range(4)]) for name in ("proved_kind", "curio_is_kind")
        )
        self.proved = np.where(shown, shown, self.proved)
        proved = (self.proved * at_hand).sum(axis=0) * mask[:, touch]
        for i, rows in enumerate((proved < 0, proved > 0)):
            self.met[i], self.touched[i] = self.met[i] + rows.sum(), self.touched[i] + (actions[rows] == touch).sum()
        return actions


def curios(agent: Any = "pretrained") -> None:
    result = evaluate(watcher := CurioWatcher(agent), FORGETFUL, EPISODES, split="test")
    print(
        "{}\nIt touches {:.0%} of those proved bad, and {:.0%} of the good".format(
            result, *watcher.touched / watcher.met
        )
    )


PARTS: dict[str, Callable[[dict[str, Trainer]], object]] = {
    "champion": lambda trainers: by_seed(trainers, CHAMPION, 20, steps=2 * 10**6),  # As in the demo.
    "passing": passing,
    "expedition": lambda trainers: by_seed(trainers, EXPEDITION, 5, steps=10**7),
    "recall": recall,
    "curios": lambda trainers: curios(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if args.against:
            install(args.against, Path(folder))
        paths = ({args.against: folder} if args.against else {}) | {"now": os.environ.get("PYTHONPATH", "")}
        started = {name: stack.enter_context(trainer(path)) for name, path in paths.items()}
        for part in args.parts or PARTS:
            PARTS[part](started)
