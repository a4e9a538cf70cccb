"""What the checks cost a game of one's own: Pig's batch, with them and without.

Usage: python benchmarks/checks.py
"""

import sys
from dataclasses import replace
from pathlib import Path

import questgym
from questgym.scripts.reporting import timing

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import pig

UNCHECKED = replace(pig.GAME, name="unchecked", checked=False)
questgym.register_game("unchecked", "__main__:UNCHECKED", ids={"Unchecked-v0": "classic"})
for size in (64, 4096):
    laps = {
        each: timing.vector_laps(each, timing.settled_states(each, 0), size, 1) for each in ("Pig-v0", "Unchecked-v0")
    }
    checked, unchecked = timing.rates(laps, 1.0, 7, lambda share: None).values()
    print(f"{size:,} games: {checked:,.0f} steps/s, and {unchecked / checked:.1f} times that without the checks")
