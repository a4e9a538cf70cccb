"""Each id's batch beside Gymnasium's CartPole, on one thread, with the process's peak memory.

Usage: python benchmarks/stepping.py [GAME...], or make bench.
"""

import resource
import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median

import gymnasium as gym

from questgym.agents import load_agent
from questgym.envs.registry import REGISTRY

GAMES = 4096
ROUNDS = 5
SECONDS = 1.5


def cartpole_rates() -> Iterator[float]:
    env = gym.make("CartPole-v1")
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(100_000)]
    while True:
        start = time.perf_counter()
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        yield len(actions) / (time.perf_counter() - start)


def batch_rates(env_id: str) -> Iterator[float]:
    """Only `step` is timed, with its fresh observations, masks and resets. The `random` agent picks the actions."""
    envs = gym.make_vec(env_id, GAMES, threads=1)
    agent = load_agent("random", envs, seed=0)
    observations, info = envs.reset(seed=0)
    while True:
        steps, seconds = 0, 0.0
        # However slow the game, a round is long enough to take in the middle and the end of its episodes.
        while seconds < SECONDS or steps < 120 * GAMES:
            actions = agent.act(observations, info["action_mask"])
            start = time.perf_counter()
            observations, _, _, _, info = envs.step(actions)
            seconds += time.perf_counter() - start
            steps += GAMES
        yield steps / seconds


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main(games: Sequence[str]) -> None:
    ids = [entry.id for entry in REGISTRY.values() if not games or entry.name in games]
    sources = {"CartPole-v1": cartpole_rates(), **{env_id: batch_rates(env_id) for env_id in ids}}
    rates: dict[str, list[float]] = {name: [] for name in sources}
    peaks = []
    for _ in range(ROUNDS):  # In turns, so that a slow spell of the machine falls on all alike.
        for name, source in sources.items():
            rates[name].append(next(source))
        peaks.append(peak_megabytes())
    for name, each in rates.items():
        print(f"{name:36} {median(each):12,.0f} steps/s {median(each) / median(rates['CartPole-v1']):6.1f} x")
    print(f"Peak memory with all batches open, after each round: {', '.join(f'{peak:.0f}' for peak in peaks)} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
