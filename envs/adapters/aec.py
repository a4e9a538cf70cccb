"""One game as a PettingZoo AEC environment."""

from typing import Any

from pettingzoo import AECEnv

from ..core.batch.threads import in_turn
from .multi_agent import MultiAgentEnv, Seen


class GameAECEnv(MultiAgentEnv, AECEnv[str, Seen, Any]):
    """In a simultaneous game the seats give their actions in turn, unseen, and the last one sets them off."""

    @in_turn
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed, options)
        self._open()

    @in_turn
    def set_state(self, state: Any, seed: int | None = None) -> None:
        """Go on from `state`. A seed redraws the dice and anything hidden."""
        self._load(state, seed)
        self._open()

    @in_turn
    def step(self, action: Any) -> None:
        self._require_agents()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self.rewards = self._act({agent: action})
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._update()

    def _open(self) -> None:
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._update()

    def _update(self) -> None:
        self.terminations, self.truncations = self._ending()
        self.infos = self._infos()
        self.agent_selection = self.possible_agents[max(self._batch.turns[0], 0)]
