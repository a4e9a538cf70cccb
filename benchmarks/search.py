"""Fair search on top of a network, in a game for one: it shows how much that network leaves to be found.

Its likelier actions are each tried on copies of the game with new dice and hidden facts. The game's script plays a few
more moves, and a value network, fitted to how the network fares, scores where they stop. An action that falls clearly
behind gets no more playouts.
"""

from typing import Any

import numpy as np

from questgym.agents import load_agent
from questgym.agents.agent import RowAgent
from questgym.agents.neural import NeuralAgent
from questgym.agents.value_networks import as_value_network
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.playouts import Playouts
from questgym.envs.registry import find
from questgym.train.learners.value_network import fit_value_network

VALUE_STEPS, DEPTH = 50_000_000, 4
ROUNDS = 16, 48, 128
"""The playouts of each action that is still in the running."""
REACH = 6
"""How many logits below the likeliest an action may be."""
PRIOR = 0.001
"""The return that one logit is worth."""


class Search(RowAgent):
    needs_state = True

    def __init__(self, guide: str, env_id: str) -> None:
        self._entry, self._dice = find(env_id), np.random.default_rng(0)
        super().__init__(self._entry.game, 0)
        self._guide = NeuralAgent(self._entry.game, load_agent(guide, env_id).network, precision=np.float32)
        tensors = fit_value_network(env_id, self._entry.scenario, VALUE_STEPS, 0, 0, lambda share: None, self._guide)
        self._value_network = as_value_network(tensors, 0)

    def _start(self, keys: Any) -> None:
        self._copies = Batch(self._entry.source, self._entry.scenario, len(keys))
        self._playouts = Playouts(self._copies, 0, self._value_network)

    def _study(self, state: Any, observations: Any) -> None:
        self._states = state

    def _choose(self, where: Any, observations: Any, masks: Any, actions: Any) -> None:
        self._copies.run(0, self._copies.load(self._states, None))
        for row, logits in zip(np.flatnonzero(where), self._guide.logits(observations[where]), strict=True):
            actions[row] = self._search(row, np.where(masks[row], logits, -np.inf))

    def _search(self, row: int, logits: Any) -> Any:
        tried = np.flatnonzero(logits > logits.max() - REACH)
        worth = np.zeros((len(tried), 0))
        for playouts in ROUNDS:
            if len(tried) > 1:
                returns = self._playouts.returns(row, tried, self._dice.integers(2**63, size=playouts), DEPTH)
                worth = np.hstack([worth, returns + PRIOR * logits[tried, None]])
                order = np.argsort(-worth.mean(axis=1))
                gaps = worth[order[0]] - worth[order]
                kept = order[gaps.mean(axis=1) <= 1.5 * gaps.std(axis=1) / np.sqrt(gaps.shape[1])]
                tried, worth = tried[kept], worth[kept]
        return tried[0]
