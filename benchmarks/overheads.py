"""What surrounds the stepping: start-up, batch size, evaluation and both seats, each beside its yardstick.

Usage: python benchmarks/overheads.py [start] [size] [evaluation] [seats], or make overheads.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import product
from statistics import median

import gymnasium
import numpy as np

from questgym.agents import evaluate
from questgym.agents.loading.load import make_actor
from questgym.envs import make_multi_vec
from questgym.envs.core.batch.seeds import expand_seed
from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.registry import find
from questgym.envs.core.task import Task
from questgym.scripts.reporting import timing

GAMES = [find(name) for name in ("combat", "escape", "arena")]


def medians(tasks: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Seconds, taken in turns, after one round that does not count."""
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(rounds + 1):
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            seconds[name].append(time.perf_counter() - start)
    return {name: median(each[1:]) for name, each in seconds.items()}


def start() -> None:
    def python(*arguments: str) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=variables)

    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}  # A warm start has its bytecode.
    step = "import gymnasium, questgym; env = gymnasium.make({!r}); env.reset(); env.step(0)"
    leave = "; import os; os._exit(0)"  # The clock stops there, before the interpreter tidies up.
    tasks = {"import gymnasium, numba": python("-c", "import gymnasium, numba" + leave)}
    tasks["questgym --help"] = python("-m", "questgym", "--help")
    tasks |= {f"first step of {entry.name}": python("-c", step.format(entry.id) + leave) for entry in GAMES}
    seconds = medians(tasks, 7)
    for name, took in seconds.items():
        print(f"{name}: {took:.2f} s, {took / seconds['import gymnasium, numba']:.2f} x")


def fill_laps(size: int, features: int) -> timing.Laps:
    while True:
        start = time.perf_counter()
        _observations = np.full((size, features), 1, np.float32)
        yield size, time.perf_counter() - start


def size() -> None:
    for entry in GAMES:
        states, sizes = timing.settled_states(entry.id, 0), (4096, 40_960)
        laps = {("step", size): timing.vector_laps(entry.id, states, size, 1) for size in sizes}
        laps |= {("fill", size): fill_laps(size, len(entry.game.features)) for size in sizes}
        costs = {key: 1e9 / rate for key, rate in timing.rates(laps, 1.5, 5, lambda share: None).items()}
        laps.clear()
        for size in sizes:
            step, megabytes = costs["step", size], timing.vector_bytes(entry.id, size) / 1e6
            print(
                f"{entry.name}, {size:,} games: {step:.0f} ns a step, {step / costs['step', sizes[0]]:.2f} x,"
                f" {megabytes:.0f} MB; filling fresh observations alone takes {costs['fill', size]:.0f} ns"
            )


def evaluation() -> None:
    """Bare stepping is the compiled step alone, on the actions that the agent took, leaving ended games alone."""
    seeds = expand_seed(0, 1000)
    for entry in GAMES:
        for name in ("random", "scripted"):
            batch, played = SingleAgentBatch(Task.of(entry.id), len(seeds)), []
            batch.play_out(make_actor(name, batch.task), seeds, lambda *move, played=played: played.append(move[-1]))

            def bare(batch=batch, played=played) -> None:  # noqa: ANN001
                observations = batch.begin(seeds)
                for commands in played:
                    batch.play(commands, observations)

            seconds = medians({"bare": bare, "whole": lambda name=name, entry=entry: evaluate(name, entry.id)}, 3)
            print(
                f"evaluate {name} on {entry.name}: {seconds['whole']:.3f} s, {seconds['whole'] / seconds['bare']:.1f} x"
            )


def settled_laps(envs: gymnasium.vector.VectorEnv, lap: int = 360) -> timing.Laps:
    """A lap is as long as a match of the arena, whose steps are cheap at first."""
    rng, info = np.random.default_rng(0), envs.reset(seed=0)[1]
    while True:
        spent = 0.0
        for _ in range(lap):
            actions, start = timing.any_legal(info["action_mask"], rng), time.perf_counter()
            _observations, _, _, _, info = envs.step(actions)
            spent += time.perf_counter() - start
        yield lap * envs.num_envs, spent


def seats() -> None:
    """In combat, a step of `make_vec` is the player's move and the opponent's replies. Of the other it is one move."""
    for name, size in product(("arena", "combat"), (256, 4096)):
        laps = {"both": settled_laps(make_multi_vec(name, size))}
        laps |= {"one": settled_laps(gymnasium.make_vec(find(name).id, size))}
        both, one = timing.rates(laps, 1, 3, lambda share: None).values()
        print(f"{name}, {size:,} games: make_multi_vec takes {both:,.0f} steps a second, {both / one:.2f} x make_vec")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, size, evaluation, seats)}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()
