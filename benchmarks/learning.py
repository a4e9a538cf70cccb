"""How fast the learners step and start, and in how much memory. Every figure is the median of three seeds or more.

Usage: python benchmarks/learning.py [speed] [start] [memory], or make learning.
"""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import numpy as np

from questgym.envs.core.registry import find
from questgym.train import train

CHAMPION, SEEDS, EPISODES = "questgym/DarkestCombatChampion-v0", range(3), 10_000
IDS = [CHAMPION, "questgym/DarkestCombatGauntlet-v0", "questgym/DungeonEscapeDeadly-v0", "questgym/CrashLoyal-v1"]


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
from questgym.train.learners.optimisers import Adam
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
    parts = {part.__name__: part for part in (speed, start, memory)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
