"""Fair search with `make_simulator`: try each action on redrawn copies of the game, and let a network play on.

Usage: python benchmarks/search.py [EPISODES]
"""

import sys
from typing import Any

import numpy as np

from questgym.agents import Agent, compare
from questgym.envs import make_simulator
from questgym.train import train

ENV_ID, TRAINING_STEPS, PLAYOUTS = "questgym/DungeonEscapeSmall-v0", 100_000, 200


class Search(Agent):
    needs_state = True

    def __init__(self, network: Agent, env_id: str) -> None:
        self.network, self.simulator, self.rng = network, make_simulator(env_id), np.random.default_rng(0)

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        roots, actions = self.simulator.state_of(state), self.network.act(obs, mask)
        for game in np.flatnonzero(mask.sum(axis=1) > 1):
            legal = np.flatnonzero(mask[game])
            returns = self.playouts(roots.take([game] * PLAYOUTS), legal)
            leads = returns - returns[legal == actions[game]]
            sure_leads = leads.mean(axis=1) - leads.std(axis=1) / np.sqrt(PLAYOUTS)
            if sure_leads.max() > 0:  # Otherwise the network's own action stands.
                actions[game] = legal[sure_leads.argmax()]
        return actions

    def playouts(self, copies: Any, actions: Any) -> Any:
        """The return after each action in each copy. Without `redraw`, all copies would share the real game's luck."""
        copies = self.simulator.redraw(copies, self.rng.integers(2**63, size=PLAYOUTS))
        state = self.simulator.step(copies.take(np.tile(range(PLAYOUTS), len(actions))), actions.repeat(PLAYOUTS))
        returns, rows = state.reward.copy(), np.arange(len(state))
        while (going := ~(state.terminated | state.truncated)).any():
            state, rows = state.take(going), rows[going]  # Only for speed: a finished game stays put.
            state = self.simulator.step(state, self.network.act(state.observation, state.action_mask))
            returns[rows] += state.reward
        return returns.reshape(len(actions), PLAYOUTS)


if __name__ == "__main__":
    network = train(ENV_ID, steps=TRAINING_STEPS).agent
    episodes = int(sys.argv[1]) if sys.argv[1:] else 500
    print(compare({"network": network, "search": Search(network, ENV_ID)}, ENV_ID, episodes))
