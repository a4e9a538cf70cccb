"""Fit a judge for the planner: a network from an observation to the pay that `scripted` goes on to earn.

With a WIN_WEIGHT of 0 that is the return, and with 1 it is only whether the game is won.

The planner asks about positions that `scripted` would never make, so some moves are random. The targets are TD(lambda)
returns that stop short of each such move.

Usage: python benchmarks/judge.py ID STEPS WIN_WEIGHT FILE
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from dense import Inputs
from questgym.agents import load_agent
from questgym.agents.evaluation.episodes import open_batch
from questgym.agents.value_networks import save_value_network
from questgym.envs.core.batch.seeds import expand_seed
from questgym.envs.core.playouts import pay
from questgym.envs.registry import find

SEED = 1  # The baselines are scored from seed 0.
GAMES, MOVES, MINIBATCH = 2048, 16, 2048
LAYERS, LEARNING_RATE, LAMBDA = (96, 32), 2e-3, 0.8
MOST_STRAYING = 0.2


class Games:
    """Each strays from the script at a rate of its own."""

    def __init__(self, env_id: str, win_weight: float) -> None:
        self._win_weight = win_weight
        self._batch, self._guide = open_batch(env_id, GAMES), load_agent("scripted", env_id, seed=SEED)
        self._seen, self._dice = self._batch.begin(expand_seed(SEED, GAMES)), np.random.default_rng(SEED)

    def play(self, moves: int) -> tuple[np.ndarray, ...]:
        """The observations, of which there is one more; then rewards, and where a game ended and a move strayed."""
        batch, rates = self._batch, np.linspace(0, MOST_STRAYING, GAMES)
        seen, rewards = np.empty((moves + 1, *self._seen.shape), np.float32), np.empty((moves, GAMES), np.float32)
        ended, strayed = np.empty((2, moves, GAMES), bool)
        seen[0] = self._seen
        for move in range(moves):
            actions, rows = self._guide.act(seen[move], batch.mask), self._dice.random(GAMES) < rates
            played = actions.copy()
            played[rows] = (self._dice.random(batch.mask[rows].shape) * batch.mask[rows]).argmax(axis=1)
            step, results = batch.step(played, seen[move + 1]), np.zeros(GAMES, np.int64)
            results[step.ended] = step.final_reports["result"]
            rewards[move] = pay(step.columns.rewards, results, self._win_weight)
            ended[move], strayed[move] = step.ended, played != actions
        self._seen = seen[-1]
        return seen, rewards, ended, strayed


def targets(values: np.ndarray, rewards: np.ndarray, ended: np.ndarray, strayed: np.ndarray) -> np.ndarray:
    returns = values.copy()
    for move in reversed(range(len(rewards))):
        later = np.where(ended[move], 0, LAMBDA * returns[move + 1] + (1 - LAMBDA) * values[move + 1])
        returns[move] = np.where(strayed[move], values[move], rewards[move] + later)
    return returns[:-1]


def fit(env_id: str, steps: int, win_weight: float) -> dict[str, np.ndarray]:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    games = Games(env_id, win_weight)
    prepare = Inputs(np.concatenate(games.play(128)[0][::4]))
    network = prepare.network([*LAYERS, 1])
    optimizer, updates = torch.optim.Adam(network.parameters(), fused=True), max(steps // (GAMES * MOVES), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        seen, *outcomes = games.play(MOVES)
        inputs = prepare(seen)
        with torch.no_grad():
            wanted = torch.from_numpy(targets(network(inputs)[..., 0].numpy(), *outcomes)).flatten()
        for rows in torch.randperm(len(wanted)).split(MINIBATCH):
            optimizer.zero_grad()
            nn.functional.mse_loss(network(inputs.flatten(0, 1)[rows])[:, 0], wanted[rows]).backward()
            optimizer.step()
    return prepare.tensors(network)


if __name__ == "__main__":
    name, steps, weight, file = sys.argv[1:]
    save_value_network(Path(file), fit(find(name).id, int(steps), float(weight)), float(weight))
