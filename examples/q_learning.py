"""Q-learning and SARSA on the duel's table, with their exact regret plotted against episodes.

Usage: python examples/q_learning.py [EPISODES] [FILE.png]
"""

import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from questgym.agents import solve
from questgym.envs import make_tabular

ID, EXPLORING, POINTS = "questgym/DarkestCombatDuel-v0", 0.2, 13
episodes, plot = int(float(sys.argv[1])) if sys.argv[1:] else 100_000, (*sys.argv[2:], "regret.png")[0]
env, best, rng = make_tabular(ID), solve(ID).value, np.random.default_rng(0)
table = env.unwrapped
legal = np.array([table.action_mask(state) for state in range(env.observation_space.n)], bool)


def regret(policy: Any) -> float:
    """By policy evaluation on P, over 100 steps."""
    rows = [(state, *each) for state, action in enumerate(policy) for each in table.P[state][action]]
    states, odds, targets, rewards, ends = map(np.array, zip(*rows, strict=True))
    values = np.zeros(len(policy))
    for _ in range(100):
        values = np.bincount(states, odds * (rewards + values[targets] * ~ends))
    return best - table.initial_state_distrib @ values


def learn(is_sarsa: bool, checks: Any) -> list[float]:
    q, visits, regrets = np.where(legal, 0.0, -np.inf), np.zeros(legal.shape), []

    def choose(state: int) -> int:
        return rng.choice(np.flatnonzero(legal[state])) if rng.random() < EXPLORING else q[state].argmax()

    for episode in range(1, episodes + 1):
        state, _ = env.reset(seed=episode)
        action, over = choose(state), False
        while not over:
            target, reward, terminated, truncated, _ = env.step(action)
            following = choose(target)
            future = 0 if terminated else q[target, following] if is_sarsa else q[target].max()
            visits[state, action] += 1
            q[state, action] += (reward + future - q[state, action]) / visits[state, action] ** 0.7
            state, action, over = target, following, terminated or truncated
        if episode in checks:
            regrets.append(regret(q.argmax(axis=1).tolist()))
    return regrets


checks = sorted(set(np.geomspace(max(episodes // 1000, 1), episodes, POINTS).round().astype(int).tolist()))
axes = Figure((7, 3.6), layout="constrained").add_subplot(xlabel="episodes", ylabel="regret of the greedy policy")
for name in ("Q-learning", "SARSA"):
    axes.semilogx(checks, regrets := learn(name == "SARSA", checks), "o-", label=name)
    print(f"{name}: regret {regrets[0]:.3f} after {checks[0]:,} episodes, and {regrets[-1]:.3f} after {episodes:,}")
axes.set_ylim(bottom=0)
axes.legend()
axes.figure.savefig(plot)
