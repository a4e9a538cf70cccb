"""A PettingZoo loop in the arena: south learns, as a bandit, which one drop to repeat against a random north.

Usage: python examples/pettingzoo_loop.py [MATCHES]
"""

import sys

import numpy as np
import pettingzoo

from questgym.agents import load_agent

env = pettingzoo.make("parallel", "questgym/CrashLoyal-v1")
north, names = load_agent("random", env, seed=0), env.unwrapped.action_names


def play(drop: int) -> float:
    observations, _ = env.reset()
    total = 0.0
    while env.agents:
        ours, theirs = observations["south_0"], observations["north_0"]
        actions = {
            "south_0": drop if ours["action_mask"][drop] else 0,
            "north_0": north.act(theirs["observation"], theirs["action_mask"]),
        }
        observations, rewards, _, _, _ = env.step(actions)
        total += rewards["south_0"]
    return total


rng = np.random.default_rng(0)
wins, losses, returns = np.ones(len(names)), np.ones(len(names)), []
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 600):
    drop = int(rng.beta(wins, losses).argmax())  # Thompson sampling.
    returns.append(play(drop))
    (wins if returns[-1] > 0 else losses)[drop] += 1

fifth = max(len(returns) // 5, 1)
print(f"Before: mean return {np.mean(returns[:fifth]):.3f}")
print(f"After: mean return {np.mean(returns[-fifth:]):.3f}, mostly with {names[wins.argmax()]}")
