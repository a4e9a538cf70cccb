"""Search with a value network, in a game for one: it shows how much a policy leaves to be found.

Its likelier actions are each tried on copies of the game with new dice and hidden facts. The game's script plays a few
more moves, and a value network, fitted to how the network fares, scores where they stop. An action that falls clearly
behind gets no more playouts.
"""

from typing import Any

import numpy as np

from fit_value import fit_value_network
from questgym.agents.loading.load import load_network
from questgym.agents.neural import NetworkActor
from questgym.envs.core.batch.actor import Actor, Turn
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.playouts import Playouts, ValueNetwork
from questgym.envs.core.task import Task

VALUE_STEPS, DEPTH = 50_000_000, 4
ROUNDS = 16, 48, 128
"""The playouts of each action that is still in the running."""
REACH = 6
"""How many logits below the likeliest an action may be."""
PRIOR = 0.001
"""The return that one logit is worth."""


class Search(Actor):
    needs_state = True

    def __init__(self, guide: str, env_id: str) -> None:
        self._task, self._rng = Task.of(env_id), np.random.default_rng(0)
        self._guide = load_network(guide, self._task)
        fitted = fit_value_network(env_id, VALUE_STEPS, 0, NetworkActor(self._guide, np.float32))
        self._value_network = ValueNetwork(fitted.logits, 0)

    def allocate(self, count: int) -> None:
        self._copies = Batch(self._task, count)
        self._playouts = Playouts(self._copies, 0, self._value_network)

    def choose(self, turn: Turn) -> Any:
        self._copies.run(0, self._copies.load(turn.states, None))
        logits = np.where(turn.masks, self._guide.logits(turn.observations), -np.inf)
        return [self._search(row, logits[row]) if is_active else 0 for row, is_active in enumerate(turn.active)]

    def _search(self, row: int, logits: Any) -> Any:
        tried = np.flatnonzero(logits > logits.max() - REACH)
        values = np.zeros((len(tried), 0))
        for playouts in ROUNDS:
            if len(tried) > 1:
                returns = self._playouts.returns(row, tried, self._rng.integers(2**63, size=playouts), DEPTH)
                values = np.hstack([values, returns + PRIOR * logits[tried, None]])
                order = np.argsort(-values.mean(axis=1))
                gaps = values[order[0]] - values[order]
                kept = order[gaps.mean(axis=1) <= 1.5 * gaps.std(axis=1) / np.sqrt(gaps.shape[1])]
                tried, values = tried[kept], values[kept]
        return tried[0]
