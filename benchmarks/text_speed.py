"""Turns a second of the text environments on one core, beside TextArena's games, in one run.

Usage: make text-speed. Replies are recorded first, and then played again. Resets are inside the timing.
"""

import random
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import textarena

from questgym.agents import make_text
from questgym.scripts.reporting import timing
from questgym.scripts.reporting.bench_report import machine

OURS = (
    "DarkestCombatDuel-v0", "DungeonEscapeSmall-v0", "DarkestCombatChampion-v0", "DungeonEscape-v0",
    "DarkestExpedition-v0", "CrashLoyal-v1",
)  # fmt: skip
TURNS = 500


def our_laps(env_id: str, graded: bool) -> timing.Laps:
    env, rng, replies = make_text(env_id, graded=graded), random.Random(0), []
    moves = env.reset(seed=0)[1]["moves"]
    for _ in range(TURNS):
        replies.append(f"<move>{rng.randint(1, len(moves))}</move>")
        moves = env.step(replies[-1])[4]["moves"] or env.reset()[1]["moves"]
    while True:
        start = time.perf_counter()
        env.reset(seed=0)
        for reply in replies:
            if any(env.step(reply)[2:4]):
                env.reset()
        yield TURNS, time.perf_counter() - start


def textarena_laps(env_id: str, players: int, legal: Callable[[Any], list[str]]) -> timing.Laps:
    """Its wrappers keep their history past a reset, so each episode gets a new environment, outside the timing."""
    rng = random.Random(0)
    while True:
        env, turns, is_over = textarena.make(env_id), 0, False
        start = time.perf_counter()
        env.reset(players, rng.randrange(2**31))
        spent = time.perf_counter() - start
        while not is_over:
            reply, start = f"[{rng.choice(legal(env))}]", time.perf_counter()
            env.get_observation()
            is_over = env.step(reply)[0]
            turns, spent = turns + 1, spent + time.perf_counter() - start
        yield turns, spent


def open_columns(env: Any) -> list[str]:
    return [str(i) for i, cell in enumerate(env.state.game_state["board"][0]) if cell == "."]


def main() -> None:
    laps = {each: our_laps(each, False) for each in OURS}
    laps |= {f"{each}, graded": our_laps(each, True) for each in OURS[:2]}
    laps["TextArena ConnectFour-v0"] = textarena_laps("ConnectFour-v0", 2, open_columns)
    laps["TextArena 2048-v0"] = textarena_laps("2048-v0", 1, lambda env: ["up", "down", "left", "right"])
    print(f"{machine()}, textarena {version('textarena')}")
    for name, rate in timing.rates(laps, 3.0, 9, lambda share: None).items():
        print(f"{name}: {rate:,.0f} turns/s")


if __name__ == "__main__":
    main()
