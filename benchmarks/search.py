"""Fair search on top of any agent of a game for one: it shows how much that agent leaves to be found.

Each legal action is tried on copies of the game with new dice. The agent plays a few more moves on each, and a value
network, fitted to how the agent fares, scores where they stop.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from questgym.agents import load_agent
from questgym.agents.agent import RowAgent
from questgym.agents.network import ACTIVATIONS, dense
from questgym.agents.neural import NeuralAgent
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.kernels import Command
from questgym.envs.core.game import POINT
from questgym.envs.registry import find
from questgym.train.learners.value_network import fit_value_network


@dataclass
class Search(RowAgent):
    guide: str
    env_id: str
    playouts: int = 16
    depth: int = 1
    width: int = 4
    prior: float = 0.001
    """The return that one of the agent's logits is worth."""
    value_steps: int = 60_000_000
    value: Any = None
    needs_state = True

    def __post_init__(self) -> None:
        self._entry, self._dice = find(self.env_id), np.random.default_rng(0)
        super().__init__(self._entry.game, 0)
        network = load_agent(self.guide, self.env_id).network
        self._agent = NeuralAgent(self._entry.game, network, precision=np.float32)
        self.value = self.value or fit_value_network(
            self.env_id, self._entry.scenario, self.value_steps, 0, 0, lambda share: None, self._agent
        )
        self._copies = Batch(self._entry.source, self._entry.scenario, self.playouts * 128)

    def _study(self, state: Any, observations: Any) -> None:
        self._states = state

    def _choose(self, where: Any, observations: Any, masks: Any, actions: Any) -> None:
        actions[where] = self._search(observations[where], masks[where], self._states[where])

    def _search(self, obs: Any, mask: Any, state: Any) -> Any:
        logits = np.where(mask, self._agent.logits(obs), -np.inf)
        tried = (logits >= np.sort(logits)[:, [-self.width]]) & (mask != 0) & (mask.sum(axis=1, keepdims=True) > 1)
        seeds, worth = self._dice.integers(2**62, size=(len(obs), self.playouts)), np.where(tried, 0.0, -np.inf)
        pairs, at_once = np.argwhere(tried), self._copies.size // self.playouts
        for start in range(0, len(pairs), at_once):
            rows, actions = np.resize(pairs[start : start + at_once], (at_once, 2)).T
            worth[rows, actions] = self._returns(state[rows.repeat(self.playouts)], actions, seeds[rows])
        return np.where(tried.any(axis=1), (worth + self.prior * logits).argmax(axis=1), logits.argmax(axis=1))

    def _returns(self, states: Any, actions: Any, seeds: Any) -> Any:
        copies = self._copies
        seen = copies.run(0, copies.load(states, seeds.ravel().tolist()))
        copies.run(0, actions.repeat(self.playouts), seen)
        for _ in range(self.depth - 1):
            goes_on = ~copies.ended_for(0)
            copies.run(0, np.where(goes_on, self._agent.act_where(goes_on, seen, copies.masks[0]), Command.LEAVE), seen)
        to_come = dense(ACTIVATIONS["relu"], self.value, "layers", seen)[1][:, 0] * ~copies.ended_for(0)
        return (copies.reports[0]["score"] / POINT + to_come).reshape(seeds.shape).mean(axis=1)
