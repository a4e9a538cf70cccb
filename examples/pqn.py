"""A value-based entry for the benchmark: PQN (arXiv 2407.04811), with masks, and one set of settings for every task.

It is Q(lambda) on fresh rollouts, with no replay buffer and no target network. Layer normalisation keeps it stable.

Usage: questgym benchmark examples/pqn.py
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from questgym.agents import Agent

GAMES, ROLLOUT, MINIBATCH, WIDTH = 128, 16, 256, 128
GAMMA, LAMBDA, LEARNING_RATE = 0.99, 0.65, 3e-3
LAST_EPSILON, EXPLORING_SHARE = 0.02, 0.2
CURVE_POINTS = 8


class QAgent(nn.Module, Agent):
    def __init__(self, features: int, actions: int) -> None:
        super().__init__()
        self.scaling = nn.BatchNorm1d(features, eps=1e-2, momentum=None, affine=False).eval()
        hidden = [
            layer for size in (features, WIDTH) for layer in (nn.Linear(size, WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        ]
        self.layers = nn.Sequential(*hidden, nn.Linear(WIDTH, actions))

    def forward(self, obs: torch.Tensor) -> torch.Tensor:
        return self.layers(self.scaling(obs))

    @torch.no_grad()
    def best(self, obs: np.ndarray, mask: np.ndarray) -> Any:
        """The value and the number of the best legal action."""
        return self(torch.as_tensor(obs)).masked_fill(torch.as_tensor(mask) == 0, -torch.inf).max(dim=-1)

    def act(self, obs: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return self.best(np.atleast_2d(obs), np.atleast_2d(mask)).indices.numpy().reshape(mask.shape[:-1])


def collect(envs: Any, agent: QAgent, obs: np.ndarray, epsilon: float, rng: np.random.Generator) -> tuple[Any, ...]:
    """An epsilon-greedy rollout. Returns its observations, actions and Q(lambda) targets, and the next observation."""
    rollout = []
    for _ in range(ROLLOUT):
        mask = envs.action_masks()
        values, greedy = agent.best(obs, mask)
        actions = np.where(rng.random(len(obs)) < epsilon, (rng.random(mask.shape) * mask).argmax(axis=1), greedy)
        following, rewards, terminated, truncated, _ = envs.step(actions)
        rollout.append((obs, actions, values.numpy(), rewards, GAMMA * ~(terminated | truncated)))
        obs = following
    seen, actions, values, rewards, discounts = map(np.array, zip(*rollout, strict=True))
    targets = np.zeros_like(values)
    later = next_value = agent.best(obs, envs.action_masks()).values.numpy()
    for t in reversed(range(ROLLOUT)):
        targets[t] = later = rewards[t] + discounts[t] * (LAMBDA * later + (1 - LAMBDA) * next_value)
        next_value = values[t]
    return *(torch.as_tensor(each).flatten(0, 1) for each in (seen, actions, targets)), obs


def learn(envs: Any, steps: int, seed: int) -> Iterator[Agent]:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    games = max(min(GAMES, steps // ROLLOUT // 10), 1)
    envs = envs.remake(games, shaping=1, shaping_discount=GAMMA, autoreset_mode="SameStep")
    agent = QAgent(envs.single_observation_space.shape[0], envs.single_action_space.n)
    optimiser = torch.optim.Adam(agent.parameters(), fused=True)
    rng, (obs, _), updates = np.random.default_rng(seed), envs.reset(seed=seed), max(steps // games // ROLLOUT, 1)
    for update in range(updates):
        done = update / updates
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done)
        seen, actions, targets, obs = collect(envs, agent, obs, max(1 - done / EXPLORING_SHARE, LAST_EPSILON), rng)
        agent.scaling.train()(seen)  # Inputs are scaled by their mean and spread over all rollouts so far.
        agent.scaling.eval()
        for rows in torch.randperm(len(seen)).split(MINIBATCH):
            chosen = agent(seen[rows]).gather(1, actions[rows, None])[:, 0]
            optimiser.zero_grad()
            nn.functional.mse_loss(chosen, targets[rows]).backward()
            optimiser.step()
        if (update + 1) * CURVE_POINTS // updates > update * CURVE_POINTS // updates:
            yield agent
