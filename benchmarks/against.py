"""Batches, evaluation and training now, against an earlier commit. They take turns, each in its own process.

Usage: python benchmarks/against.py COMMIT [batches] [evaluation] [training], in a clone.
"""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
# It uses public names alone, so that any commit can run it. For each line that it reads, it prints a lap's seconds.
WORKER = """
import sys, time, gymnasium, numpy as np, questgym
from questgym.agents import evaluate
from questgym.train import train

def timed(function, *arguments, **keywords):
    began = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - began

def batch(name, size, **keywords):
    envs, rng = gymnasium.make_vec(f"questgym/{{name}}", size, **keywords), np.random.default_rng(0)
    envs.reset(seed=0)

    def steps(count=8):
        actions = lambda masks: (rng.integers(1, 2**16, masks.shape, np.uint16) * masks).argmax(axis=1)
        return sum(timed(envs.step, actions(envs.action_masks())) for _ in range(count))

    steps(200)
    return steps

def evaluation(*arguments, **keywords):
    return lambda: timed(evaluate, *arguments, **keywords)

def training(*arguments, **keywords):
    return lambda: timed(train, *arguments, **keywords)

def first_legal(obs, mask):
    return mask.argmax()

lap = {}
for _ in sys.stdin:
    print(lap(), flush=True)
"""
LAPS = {
    "batches": [
        "batch('DarkestCombat-v0', 4096)",
        "batch('DarkestCombat-v0', 65_536, threads=2)",
        "batch('DarkestCombat-v0', 1024, opponent='pretrained')",
        "batch('DungeonEscape-v0', 4096)",
        "batch('DarkestExpedition-v0', 4096)",
        "batch('CrashLoyal-v1', 1024)",
    ],
    "evaluation": [
        "evaluation('scripted', 'DarkestCombatChampion-v0')",
        "evaluation('pretrained', 'DarkestCombatChampion-v0')",
        "evaluation('random', 'DungeonEscapeDeadly-v0')",
        "evaluation('pretrained', 'CrashLoyal-v1', 200)",
        "evaluation(first_legal, 'DarkestCombatChampion-v0', 200)",
    ],
    "training": [
        "training('DarkestCombatChampion-v0', steps=500_000)",
        "training('DarkestCombatGauntlet-v0', steps=200_000, scenario={'extends': 'gauntlet', 'split': 'train'})",
        "training('DungeonEscapeDeadly-v0', steps=500_000)",
        "training('CrashLoyal-v1', steps=300_000)",
        "training('DarkestCombatChampion-v0', steps=50_000, learner='sb3', settings={'validations': 1})",
    ],
}
ROUNDS = {"batches": 41, "evaluation": 11, "training": 7}


def install(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder / "source", filter="data")
    shutil.move(folder / "source" / "package", folder / "questgym")
    for layer in ("envs", "agents", "train", "scripts"):
        shutil.move(folder / "source" / layer, folder / "questgym")


def measure(earlier: str, lap: str, rounds: int) -> None:
    """The first round, which compiles, does not count."""
    command = [sys.executable, "-P", "-W", "ignore", "-c", WORKER.format(lap)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    workers = [subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path}, **pipes) for path in (earlier, "")]
    seconds = [
        [worker.stdin.write(b"\n") and float(worker.stdout.readline()) for worker in workers] for _ in range(rounds + 1)
    ][1:]
    for worker in workers:
        worker.communicate()
    speed = median(before / now for before, now in seconds)
    print(f"{lap}: {median(before for before, _ in seconds):.3f} s; now {speed:.2f} x as fast", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        install(sys.argv[1], Path(temporary))
        for part in sys.argv[2:] or LAPS:
            for each in LAPS[part]:
                measure(temporary, each, ROUNDS[part])
