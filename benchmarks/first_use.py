"""Seconds from a cold cache to each game's first step and first update: now, and at an earlier commit.

Usage: python benchmarks/first_use.py COMMIT [step] [update], in a clone. It takes about five minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from against import install

IDS = "DarkestCombat-v0", "DarkestExpedition-v0", "DungeonEscape-v0", "CrashLoyal-v1"
# They use public names alone, so that any commit can run them.
JOBS = {
    "step": "import gymnasium, questgym; env = gymnasium.make({!r}); env.step(env.reset()[1]['action_mask'].argmax())",
    "update": "from questgym.train import train; train({!r}, steps=1)",
}


def cold_seconds(code: str, path: str) -> float:
    """Of a whole process, imports included."""
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "PYTHONPATH": path, "QUESTGYM_CACHE_DIR": cache}
        began = time.perf_counter()
        subprocess.run([sys.executable, "-P", "-W", "ignore", "-c", code], env=variables, check=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as earlier:
        install(sys.argv[1], Path(earlier))
        for job in sys.argv[2:] or JOBS:
            for name in IDS:
                code = JOBS[job].format(f"questgym/{name}")
                before, now = (cold_seconds(code, path) for path in (earlier, os.environ.get("PYTHONPATH", "")))
                print(f"{name}, first {job}: {before:.1f} s; now {now:.1f} s, {now / before:.2f} x", flush=True)
