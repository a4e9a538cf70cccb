"""The solver's time and memory, its refusals, and the built-in agents' regrets.

Usage: python benchmarks/solver.py [speed] [regret], or make solver.
"""

import subprocess
import sys

from questgym.agents import solve

DUEL, SMALL = "questgym/DarkestCombatDuel-v0", "questgym/DungeonEscapeSmall-v0"
# In a process of its own, for its peak memory on Linux. It compiles first, and never reads a kept solution.
SOLVE = """
import time
from questgym import QuestGymError
from questgym.agents import solve
from questgym.agents.solver import strategy
strategy._path_of = lambda model: None
solve({env_id!r})
began = time.perf_counter()
try:
    solution = solve({env_id!r}, scenario={scenario!r})
    size = f"{{solution.states:,}} states, {{solution.positions:,}} positions"
except QuestGymError as error:
    size = error
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
print(f"{{time.perf_counter() - began:.2f}} s, {{peak / 1024:,.0f}} MB: {{size}}")
"""


def one_against_two(hp: int) -> dict[str, object]:
    classes = {"crusader": {"hp": hp}, "bone_defender": {"hp": 12}}
    return {
        "extends": "classic",
        "heroes": ["crusader"],
        "monsters": ["bone_soldier", "bone_defender"],
        "classes": classes,
    }


def speed() -> None:
    cases = {"duel": (DUEL, "duel"), "small": (SMALL, "small")}
    cases |= {f"a Crusader of {hp} HP against two": (DUEL, one_against_two(hp)) for hp in (8, 16, 34)}
    cases |= {"champion": (DUEL, "champion"), "deadly": (SMALL, "deadly")}
    for name, (env_id, scenario) in cases.items():
        print(name, end=": ", flush=True)
        subprocess.run([sys.executable, "-c", SOLVE.format(env_id=env_id, scenario=scenario)], check=True)


def regret() -> None:
    for env_id in (DUEL, SMALL):
        solution = solve(env_id)
        for agent in ("random", "scripted", "pretrained"):
            print(f"{env_id}, {agent}: {solution.value - solution.value_of(agent):.4f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, regret)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
