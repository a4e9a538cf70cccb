"""Each game's batch now, against the same at an earlier commit. They take turns, each in a process of its own.

Usage: python benchmarks/against.py COMMIT [ID...], in a clone. An id that the commit lacks meets its version 0.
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

ROOT, ROUNDS = Path(__file__).resolve().parents[1], 40
BATCHES = {
    "DarkestCombat-v0": [(4096, 1), (65_536, 2)],
    "DungeonEscape-v0": [(4096, 1), (65_536, 2)],
    "CrashLoyal-v0": [(1024, 1)],
    "CrashLoyal-v1": [(1024, 1), (8192, 2)],
}
# It uses public names alone, so that any commit can run it. For each line that it reads, it prints steps a second.
WORKER = """
import sys, time, gymnasium, numpy as np, questgym
name = "questgym/{name}" if "questgym/{name}" in gymnasium.registry else "questgym/{name}"[:-1] + "0"
opponent = {{"opponent": "scripted"}} if "Crash" in name else {{}}  # So that both versions play the same matches.
envs, dice = gymnasium.make_vec(name, {size}, threads={threads}, **opponent, **{more}), np.random.default_rng(0)
masks = envs.reset(seed=0)[1]["action_mask"]

def rate(steps):
    global masks, observations
    spent = 0
    for _ in range(steps):
        actions = (dice.integers(1, 2**16, masks.shape, np.uint16) * (masks != 0)).argmax(axis=1)
        began = time.perf_counter()
        observations, *_, info = envs.step(actions)
        spent, masks = spent + time.perf_counter() - began, info["action_mask"]
    return steps * {size} / spent

print(rate(200), flush=True)
for _ in sys.stdin:
    rate(1)
    print(rate(4), flush=True)
"""


def install(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder / "source", filter="data")
    shutil.move(folder / "source" / "package", folder / "questgym")
    for layer in ("envs", "agents", "train", "scripts"):
        shutil.move(folder / "source" / layer, folder / "questgym")


def measure(earlier: str, name: str, size: int, threads: int) -> None:
    workers = [
        subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-W",
                "ignore",
                "-c",
                WORKER.format(name=name, size=size, threads=threads, more=more),
            ],
            env={**os.environ, "PYTHONPATH": path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        for path, more in ((earlier, {}), ("", {}), ("", {"copy": False}))
    ]
    for worker in workers:
        worker.stdout.readline()
    rounds = [
        [worker.stdin.write(b"\n") and float(worker.stdout.readline()) for worker in workers] for _ in range(ROUNDS)
    ]
    for worker in workers:
        worker.communicate()
    fresh, reused = (median(rates[i] / rates[0] for rates in rounds) for i in (1, 2))
    before = median(rates[0] for rates in rounds)
    print(f"{name}, {size:,} games, {threads} threads: {before:,.0f}/s; now {fresh:.2f} x, copy=False {reused:.2f} x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        install(sys.argv[1], Path(temporary))
        for game in sys.argv[2:] or BATCHES:
            for shape in BATCHES[game]:
                measure(temporary, game, *shape)
