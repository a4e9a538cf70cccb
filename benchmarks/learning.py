"""How soon each learner learns, side by side. Every figure is the median of three seeds.

Usage: python benchmarks/learning.py [race] [speed] [minute] [start] [memory] [FILE.png], or make learning.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import gymnasium as gym
import numpy as np

from questgym.agents import compare, evaluate
from questgym.agents.evaluation import plots
from questgym.envs.core.registry import find
from questgym.train import train

CHAMPION, SEEDS, EPISODES = "questgym/DarkestCombatChampion-v0", range(3), 10_000
IDS = [CHAMPION, "questgym/DarkestCombatGauntlet-v0", "questgym/DungeonEscapeDeadly-v0", "questgym/CrashLoyal-v1"]
BUDGETS = {"native": (0.5, 1, 2, 5, 10, 20), "sb3": (5, 10, 20), "lookahead": (10, 20)}
AS_IT_COMES = "MaskablePPO as it comes"


def maskable_ppo(seed: int) -> Iterator[tuple[int, Any]]:
    """With its own defaults, on one environment. Its rate never falls, so one run serves for every budget."""
    from sb3_contrib import MaskablePPO

    model, seconds = MaskablePPO("MlpPolicy", gym.make(CHAMPION), seed=seed, device="cpu"), 0.0
    with tempfile.TemporaryDirectory() as folder:
        for budget in BUDGETS["sb3"]:
            while seconds < budget:
                began = time.perf_counter()
                model.learn(model.n_steps, reset_num_timesteps=False)
                seconds += time.perf_counter() - began
            model.save(path := Path(folder, "model.zip"))
            yield budget, path


def race() -> None:
    """Each point is a whole run with that budget, of which the best weights are scored outside the timing."""
    scores: dict[str, dict[int, list[tuple[float, float]]]] = {name: {} for name in (*BUDGETS, AS_IT_COMES)}

    def note(name: str, budget: int, agent: Any) -> None:
        result = evaluate(agent, CHAMPION, EPISODES)
        scores[name].setdefault(budget, []).append((result.mean_return, result.win_rate))

    for seed in SEEDS:
        for learner, budgets in BUDGETS.items():
            for budget in budgets:
                note(learner, budget, train(CHAMPION, seconds=budget, seed=seed, learner=learner).agent)
        for budget, path in maskable_ppo(seed):
            note(AS_IT_COMES, budget, path)
    returns = {name: {budget: np.array(runs)[:, 0] for budget, runs in each.items()} for name, each in scores.items()}
    for name, each in scores.items():
        for budget, runs in each.items():
            middle, wins = np.median(runs, axis=0)
            print(f"{name}, {budget} s: return {middle:.3f} {np.sort(returns[name][budget]).round(3)}, wins {wins:.1%}")
    for path in (Path(each) for each in sys.argv[1:] if each.endswith(".png")):
        draw(path, returns)


def draw(path: Path, returns: dict[str, dict[int, Any]]) -> None:
    with path.open("wb") as file, plots.figure(file, 3.9, "png") as axes:
        for i, (name, each) in enumerate(returns.items()):
            colour, runs = plots.series_colour((1, 0, 2, 6)[i]), np.array(list(each.values()))
            axes.semilogx(list(each), np.median(runs, axis=1), "o-", color=colour, label=name)
            axes.fill_between(list(each), runs.min(axis=1), runs.max(axis=1), color=colour, alpha=0.2, lw=0)
        axes.axhline(evaluate("scripted", CHAMPION, 3000).mean_return, color="grey", ls="--", label="scripted")
        axes.set_xticks(BUDGETS["native"], map(str, BUDGETS["native"]))
        axes.minorticks_off()
        axes.set_xlabel("seconds of training on two cores")
        axes.set_title("Mean return on champion: the median and range of three seeds", loc="left")
        axes.legend(loc="lower left")
        axes.grid()


def speed() -> None:
    """Steps a second on `champion`, and on the forgetful expedition with a memory and without."""
    forgetful, once = "DarkestExpeditionForgetful-v0", {"validations": 1, "validation_episodes": 1}
    contenders = {
        "native": (CHAMPION, "native", {}),
        "sb3, with the same network": (CHAMPION, "sb3", {"thing_width": 0}),
        "with a memory": (forgetful, "native", {}),
        "without": (forgetful, "native", {"memory": 0}),
    }
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for seed in SEEDS:
        for name, (env_id, learner, each) in contenders.items():
            first, *_, last = train(env_id, seconds=3, seed=seed, learner=learner, settings=once | each).curve
            rates[name].append((last.steps - first.steps) / (last.seconds - first.seconds))
    for name, each in rates.items():
        print(f"{name}: {median(each):,.0f} steps a second")


def minute() -> None:
    """`champion` is in the race."""
    for env_id in IDS[1:]:
        agents = {"scripted": "scripted"} | {f"seed {seed}": train(env_id, seed=seed).agent for seed in SEEDS}
        print(compare(agents, env_id, 1000 if env_id == IDS[-1] else EPISODES), flush=True)


def python(code: str) -> tuple[float, str]:
    """The seconds that a new process takes, and its last line. A warm start has its bytecode."""
    with tempfile.TemporaryDirectory() as folder:
        began, variables = time.perf_counter(), {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=variables, check=True, capture_output=True)
        return time.perf_counter() - began, done.stdout.decode().rstrip().rpartition("\n")[2]


def start() -> None:
    """The clock stops when the first rollout is played and the first gradient is ready."""
    command = """
import os, sys
from questgym.scripts.main import main
from questgym.train.learners.numerics.optimisers import Adam
Adam.step = lambda *arguments: os._exit(0)
main(["train", {!r}])
"""
    tasks = {"import gymnasium, numba": "import gymnasium, numba, os; os._exit(0)"}
    tasks |= {env_id: command.format(env_id) for env_id in IDS}
    seconds = np.median([[python(code)[0] for code in tasks.values()] for _ in range(8)][1:], axis=0)
    for name, took in zip(tasks, seconds, strict=True):
        print(f"{name}: {took:.2f} s, {took / seconds[0]:.2f} x")


def memory() -> None:
    """Peak resident memory, on Linux. Ten seconds of a default run hold all its buffers and validations."""
    peak = "\nprint(next(line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line))"
    for env_id in IDS:
        games = train(env_id, steps=1).settings["games"]
        stepping = f"import gymnasium, questgym; e = gymnasium.make_vec({env_id!r}, {games}); e.reset()\n"
        stepping += "for _ in range(100): e.step(e.action_masks().argmax(axis=1))"
        training = f"from questgym.scripts.main import main; main(['train', {env_id!r}, '--seconds', '10'])"
        alone, whole = (int(python(code + peak)[1]) / 1024 for code in (stepping, training))
        print(f"{find(env_id).id}: {whole:.0f} MB, {whole - alone:.0f} MB over stepping {games} games")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (race, speed, minute, start, memory)}
    for wanted in [each for each in sys.argv[1:] if not each.endswith(".png")] or parts:
        parts[wanted]()
