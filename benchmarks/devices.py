"""The games on a GPU and inside JAX, beside Pgx's Connect Four in the same process.

Usage: python benchmarks/devices.py [steps] [jax] [training] [start]. With no GPU, only `jax` runs.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
import pgx
import torch
from pgx.experimental import auto_reset

from questgym.agents import evaluate
from questgym.envs import make_jax
from questgym.scripts.reporting import timing
from questgym.train import train

GAMES = {
    "combat": "questgym/DarkestCombat-v0",
    "escape": "questgym/DungeonEscape-v0",
    "expedition": "questgym/DarkestExpedition-v0",
    "arena": "questgym/CrashLoyal-v1",
}
CHAMPION, HAS_GPU = "questgym/DarkestCombatChampion-v0", torch.cuda.is_available()
SIZES, TIMED_STEPS, SCANNED_STEPS = (4096, 65_536, 262_144, 1_048_576), 20, 50


def report(title: str, rates: dict[str, dict[int, float]]) -> None:
    print(f"\n{title}: millions of steps a second by batch, and the best over Pgx's")
    for name, by_size in rates.items():
        figures = ", ".join(f"{size:,}: {rate / 1e6:.2f}" for size, rate in by_size.items())
        print(f"  {name}: {figures}; {max(by_size.values()) / max(rates['Pgx'].values()):.2f} x", flush=True)


def gpu_rate(env_id: str, size: int) -> float:
    """From games of every age. Choosing the actions is not timed."""
    envs, seconds = gym.make_vec(env_id, size, device="cuda", copy=False), []
    states = timing.settled_states(env_id, 0)
    masks = envs.set_state(states.view(f"V{states.itemsize}").take(range(size), mode="wrap").view(states.dtype), 0)[1][
        "action_mask"
    ]
    for _ in range(4 * TIMED_STEPS):
        actions = (torch.rand(masks.shape, device="cuda") + masks).argmax(1)
        torch.cuda.synchronize()
        began = time.perf_counter()
        envs.step(actions)
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - began)
    return size / float(np.median(seconds[-TIMED_STEPS:]))


def pgx_rate(size: int) -> float:
    env, key, seconds = pgx.make("connect_four"), jax.random.key(0), []
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)), donate_argnums=0)
    choose = jax.jit(lambda key, state: (categorical(key, state.legal_action_mask), jax.random.split(key, size)))
    state = jax.tree.map(jnp.copy, jax.jit(jax.vmap(env.init))(jax.random.split(key, size)))
    for each in jax.random.split(key, 4 * TIMED_STEPS):
        given = jax.block_until_ready(choose(each, state))
        began = time.perf_counter()
        state = jax.block_until_ready(step(state, *given))
        seconds.append(time.perf_counter() - began)
    return size / float(np.median(seconds[-TIMED_STEPS:]))


def steps() -> None:
    rates = {"Pgx": {size: pgx_rate(size) for size in (*SIZES, 4 * SIZES[-1])}}
    for name, env_id in GAMES.items():
        rates[name] = {size: gpu_rate(env_id, size) for size in (SIZES[:-1] if name == "arena" else SIZES)}
    report(f"One step at a time on an {torch.cuda.get_device_name()}", rates)
    for name, env_id in GAMES.items():
        states = timing.settled_states(env_id, 0)
        laps = {
            size: timing.vector_laps(env_id, states, size, 2) for size in ((1024,) if name == "arena" else SIZES[:2])
        }
        best = max(timing.rates(laps, 0.5, 3, lambda share: None).values())
        print(f"  {name} on two cores: {best / 1e6:.2f}; the GPU is {max(rates[name].values()) / best:.0f} x")


def categorical(key: jax.Array, masks: jax.Array) -> jax.Array:
    """It draws a number for each action, so it costs more where there are more."""
    return jax.random.categorical(key, jnp.where(masks, 0.0, -1e9))


def one_draw(key: jax.Array, masks: jax.Array) -> jax.Array:
    """The same distribution, from one number for each game."""
    counts = masks.astype(jnp.float32) @ jnp.triu(jnp.ones((masks.shape[1],) * 2))
    return (counts <= jax.random.uniform(key, (len(masks), 1)) * counts[:, -1:]).sum(1)


def scanned(init: Any, step: Any, size: int) -> Callable[[], float]:
    """Each call plays on, and gives its rate. The barrier makes XLA write each step's observations."""

    def play(state: Any, key: jax.Array) -> Any:
        return jax.lax.optimization_barrier(step(state, key)), None

    run = jax.jit(
        lambda state, key: jax.lax.scan(play, state, jax.random.split(key, SCANNED_STEPS))[0], donate_argnums=0
    )
    state, rng = (
        jax.tree.map(jnp.copy, jax.vmap(init)(jax.random.split(jax.random.key(0), size))),
        np.random.default_rng(0),
    )

    def lap() -> float:
        nonlocal state
        key, began = jax.random.key(rng.integers(2**31)), time.perf_counter()
        state = jax.block_until_ready(run(state, key))
        return size * SCANNED_STEPS / (time.perf_counter() - began)

    return lap


def in_jax(sample: Any) -> None:
    peer, ours = (
        pgx.make("connect_four"),
        {name: make_jax(GAMES[name], autoreset=True) for name in ("combat", "escape")},
    )

    def peer_step(state: Any, key: jax.Array) -> Any:
        actions, keys = sample(key, state.legal_action_mask), jax.random.split(key, len(state.terminated))
        return jax.vmap(auto_reset(peer.step, peer.init))(state, actions, keys)

    def own_step(env: Any) -> Any:
        return lambda state, key: jax.vmap(env.step)(state, sample(key, state.action_mask))

    forms = {"Pgx": (peer.init, peer_step)} | {name: (env.init, own_step(env)) for name, env in ours.items()}
    rates: dict[str, dict[int, float]] = {name: {} for name in forms}
    for size in SIZES[1::2] if HAS_GPU else (1024, 4096, 16_384, 65_536):
        laps = {name: scanned(*form, size) for name, form in forms.items()}
        rounds = [{name: lap() for name, lap in laps.items()} for _ in range(7)][2:]
        for name in forms:
            rates[name][size] = float(np.median([each[name] for each in rounds]))
    report(f"In jax.lax.scan on the {jax.default_backend()}, sampling by {sample.__name__}", rates)


def training() -> None:
    print("\nThe torch learner on champion, scored on 20,000 episodes")
    for seconds in (2, 5):
        for seed in range(3):
            began = time.perf_counter()
            run = train(CHAMPION, device="cuda", seconds=seconds, seed=seed, progress=False)
            whole, rate = time.perf_counter() - began, run.curve[-1].steps / run.curve[-1].seconds
            score = evaluate(run.agent, CHAMPION, 20_000).mean_return
            print(f"  {seconds} s, seed {seed}: {score:.3f} at {rate / 1e6:.1f}M steps/s; the call took {whole:.1f} s")


def cold_seconds(env_id: str, device: str | None) -> float:
    """From `make_vec` to the first step, with neither our cache nor the driver's."""
    code = f"""
import time, torch, gymnasium, questgym
began = time.perf_counter()
envs = gymnasium.make_vec({env_id!r}, 1024, device={device!r})
envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(1)), envs.close()
print(time.perf_counter() - began)"""
    with tempfile.TemporaryDirectory() as cache:
        variables = {**os.environ, "QUESTGYM_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        return float(subprocess.check_output([sys.executable, "-P", "-c", code], env=variables))


def start() -> None:
    print("\nA cold start")
    with ThreadPoolExecutor(max((os.cpu_count() or 1) // 2, 1)) as pool:
        jobs = {name: [pool.submit(cold_seconds, it, each) for each in (None, "cuda")] for name, it in GAMES.items()}
        for name, (cpu, gpu) in ((name, [job.result() for job in pair]) for name, pair in jobs.items()):
            print(f"  {name}: {cpu:.1f} s on the processor, {gpu:.1f} s on the GPU; {gpu / cpu:.1f} x", flush=True)


if __name__ == "__main__":
    parts = {
        "steps": steps,
        "jax": lambda: (in_jax(categorical), in_jax(one_draw)),
        "training": training,
        "start": start,
    }
    for part in sys.argv[1:] or (parts if HAS_GPU else ["jax"]):
        parts[part]()
