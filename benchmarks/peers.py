"""Our batches beside other suites', in one run: each at its best batch size, on evenly drawn legal actions.

Usage: make peers, which gives the peers an environment of their own. ARGS=FILE.png also draws the plot.
"""

import sys
import time
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import envpool
import gymnasium as gym
import jax
import minigrid  # noqa: F401 (registers its ids)
import numpy as np
import pgx
import pyspiel
from pgx.experimental import auto_reset

from questgym.agents.evaluation import plots
from questgym.agents.evaluation.tables import Table
from questgym.envs.core.batch.columns import Columns
from questgym.envs.core.batch.dtypes import Command
from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.batch.threads import cores
from questgym.envs.core.registry import find
from questgym.envs.core.task import Task
from questgym.scripts.reporting import timing
from questgym.scripts.reporting.bench_report import machine
from questgym.scripts.reporting.timing import Laps, any_legal

SIZES = (1024, 4096, 16_384, 65_536, 262_144)
ARENA_SIZES = SIZES[:2]
ROUNDS, SECONDS = 15, 3.0
PGX, RULELESS = "Pgx Connect Four", ", with no rule run"


class Entry(NamedTuple):
    name: str
    features: int
    games: int = 1
    threads: int = 1


def pgx_laps(size: int) -> Laps:
    env, rng = pgx.make("connect_four"), np.random.default_rng(0)
    step, key = jax.jit(jax.vmap(auto_reset(env.step, env.init))), jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, size))
    while True:
        keys = jax.random.split(jax.random.fold_in(key, rng.integers(2**31)), size)
        actions = jax.numpy.asarray(any_legal(np.asarray(state.legal_action_mask), rng), np.int32)
        jax.block_until_ready((keys, actions))
        start = time.perf_counter()
        state = jax.block_until_ready(step(state, actions, keys))
        yield size, time.perf_counter() - start


def envpool_laps(name: str, size: int) -> Laps:
    envs, rng = envpool.make_gymnasium(name, num_envs=size, num_threads=cores()), np.random.default_rng(0)
    everything, info = np.ones((size, envs.action_space.n)), envs.reset()[1]
    while True:
        actions = any_legal(info.get("legal_action_mask", everything), rng).astype(np.int32)
        start = time.perf_counter()
        info = envs.step(actions)[4]
        yield size, time.perf_counter() - start


def open_spiel_laps() -> Laps:
    game, rng, games = pyspiel.load_game("connect_four"), np.random.default_rng(0), []
    for _ in range(100):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        games.append(state.history())
    while True:
        start = time.perf_counter()
        for actions in games:
            state = game.new_initial_state()
            for action in actions:
                state.observation_tensor()
                state.legal_actions_mask()
                state.apply_action(action)
        yield sum(map(len, games)), time.perf_counter() - start


def cartpole_vector_laps(size: int) -> Laps:
    envs, rng = gym.make_vec("CartPole-v1", size), np.random.default_rng(0)
    envs.reset(seed=0)
    while True:
        actions = rng.integers(2, size=size)
        start = time.perf_counter()
        envs.step(actions)
        yield size, time.perf_counter() - start


def ruleless_laps(env_id: str, states: np.ndarray, size: int, threads: int) -> Laps:
    """All that a step writes, for games that stand still: what is left if the rules take no time at all."""
    batch = SingleAgentBatch(Task.of(env_id), size, threads=threads)
    batch.play(batch.load(states[np.random.default_rng(0).integers(len(states), size=size)], None))
    commands = batch.commands(Command.LOOK)
    while True:
        start = time.perf_counter()
        _results = batch.play(commands, None, columns := Columns(batch.game, size)), columns
        yield size, time.perf_counter() - start


def contenders() -> dict[Entry, Laps]:
    laps = {}
    for name in ("combat", "escape", "arena"):
        entry = find(name)
        states, features = timing.settled_states(entry.id, 0), len(entry.game.features)
        for size in ARENA_SIZES if name == "arena" else SIZES[1:]:
            for threads in {1, cores()}:
                row = Entry(f"QuestGym {entry.game.title}", features, size, threads)
                laps[row] = timing.vector_laps(entry.id, states, size, threads)
        for size in () if name == "arena" else SIZES[2:]:
            row = Entry(f"{entry.game.title}{RULELESS}", features, size, cores())
            laps[row] = ruleless_laps(entry.id, states, size, cores())
    board = int(np.prod(pgx.make("connect_four").observation_shape))
    laps |= {Entry(PGX, board, size, cores()): pgx_laps(size) for size in SIZES}
    for title, name in (("Connect Four", "ConnectFour-v1"), ("CartPole", "CartPole-v1")):
        features = int(np.prod(envpool.make_spec(name).observation_space.shape))
        laps |= {Entry(f"EnvPool {title}", features, size, cores()): envpool_laps(name, size) for size in (256, 4096)}
    laps[Entry("OpenSpiel Connect Four", pyspiel.load_game("connect_four").observation_tensor_size())] = (
        open_spiel_laps()
    )
    grid = gym.make("MiniGrid-DoorKey-8x8-v0")
    laps[Entry("Minigrid DoorKey", int(np.prod(grid.observation_space["image"].shape)))] = timing.single_laps(grid)
    laps[Entry("Gymnasium CartPole", 4)] = timing.single_laps(gym.make("CartPole-v1"))
    return laps | {Entry("Gymnasium CartPole, NumPy batch", 4, size): cartpole_vector_laps(size) for size in SIZES[1:]}


def draw(path: Path, best: dict[Entry, float]) -> None:
    with path.open("wb") as file, plots.figure(file, 3.9, path.suffix[1:]) as axes:
        labels = [f"{entry.name} ({entry.features})" for entry in best]
        colours = [plots.series_colour(1 if entry.name.startswith("QuestGym") else 6) for entry in best]
        bars = axes.barh(labels, list(best.values()), 0.65, color=colours)
        texts = [f"{rate / 1e6:.1f}M" if rate >= 1e6 else f"{rate / 1e3:.0f}k" for rate in best.values()]
        axes.bar_label(bars, texts, padding=4)
        axes.invert_yaxis()
        axes.margins(x=0.08, y=0.02)
        axes.set_title(f"Steps a second on {cores()} cores (in brackets, the size of an observation)", loc="left")
        plots.count_on(axes.xaxis)
        axes.grid(axis="x")


def main(plot: list[str]) -> None:
    laps = contenders()
    for entry, each in laps.items():
        if "Connect Four" in entry.name and entry.games > 1:
            list(islice(each, 50))  # So that games end in every step.
    rates = timing.rates(laps, SECONDS, ROUNDS, lambda share: None)
    best: dict[Entry, float] = {}
    for entry in sorted(rates, key=rates.__getitem__, reverse=True):
        if entry.name not in {other.name for other in best}:
            best[entry] = rates[entry]
    pgx_rate = next(rate for entry, rate in best.items() if entry.name == PGX)
    print(
        machine(),
        *(f"{name} {version(name)}" for name in ("pgx", "jax", "envpool", "open_spiel", "minigrid")),
        sep=", ",
    )
    rows = []
    for entry, rate in best.items():
        alone = rates.get(entry._replace(threads=1)) if entry.threads > 1 else None
        figures = f"{rate:,.0f}", f"{rate / pgx_rate:.3f}", f"{rate / alone:.2f}" if alone else ""
        rows.append([*map(str, entry), *figures])
    headings = "Game", "Features", "Batch", "Threads", "Steps/s", "Over Pgx", "Over one thread"
    print(Table("", dict(zip(headings, zip(*rows, strict=True), strict=True))).as_text())
    for path in plot:
        draw(Path(path), {entry: rate for entry, rate in best.items() if not entry.name.endswith(RULELESS)})


if __name__ == "__main__":
    main(sys.argv[1:])
