"""One simultaneous game as a PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError
from .multi_agent import MultiAgentEnv, Seen

Infos = dict[str, dict[str, Any]]


class GameParallelEnv(MultiAgentEnv, ParallelEnv[str, Seen, Any]):
    @in_turn
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[dict[str, Seen], Infos]:
        self._begin(seed, options)
        return self._observations(), self._infos()

    @in_turn
    def set_state(self, state: Any, seed: int | None = None) -> tuple[dict[str, Seen], Infos]:
        """Go on from `state`, and return what `reset` would. A seed redraws the dice and anything hidden."""
        self._load(state, seed)
        self._dismiss_if_over()
        return self._observations(), self._infos()

    @in_turn
    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Seen], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        self._require_agents()
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            raise QuestGymError(f"step takes a dict with one action for each of {', '.join(self.agents)}")
        rewards = self._act(actions)
        return self._observations(), rewards, *self._dismiss_if_over(), self._infos()

    def _dismiss_if_over(self) -> tuple[dict[str, bool], dict[str, bool]]:
        terminations, truncations = self._ending()
        self.agents = [agent for agent in self.agents if not (terminations[agent] or truncations[agent])]
        return terminations, truncations

    def _observations(self) -> dict[str, Seen]:
        return {agent: self.observe(agent) for agent in self.possible_agents}
