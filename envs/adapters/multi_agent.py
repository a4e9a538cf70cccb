"""What the two PettingZoo interfaces share: one game in which the caller plays every seat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray

from ..core.batch.batch import Batch
from ..core.batch.dtypes import EVERY_SEAT, Command
from ..core.batch.kernels import Commands
from ..core.batch.seeds import expand_seed
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError, unknown
from ..core.registry import entry_of
from ..core.task import Task
from .base_env import METADATA, OneGameEnv, level_in, observation_space

Seen = Any
"""A dict of the observation and the mask, or with `mask_in="info"` the observation alone."""
_MASK_PLACES = ("both", "observation", "info")
NO_OPPONENT = "in this environment you play every seat, so it takes no opponent"


class MultiAgentEnv(OneGameEnv):
    def __init__(
        self,
        game: str,
        scenario: object,
        *,
        env_id: str = "",
        render_mode: str | None = None,
        frame_size: tuple[int, int] | None = None,
        max_cycles: int | None = None,
        mask_in: str = "both",
        **keywords: Any,
    ) -> None:
        if mask_in not in _MASK_PLACES:
            raise QuestGymError(unknown("mask_in", str(mask_in), _MASK_PLACES))
        self._mask_in = mask_in
        if "opponent" in keywords:
            raise QuestGymError(NO_OPPONENT)
        task = Task.of(entry_of(game, env_id), scenario=scenario, **{"max_episode_steps": max_cycles} | keywords)
        self._batch = Batch(task, seat=EVERY_SEAT)
        at_once = "parallel" in self.task.entry.pettingzoo_apis
        self.metadata = {**METADATA, "name": self._batch.game.title, "is_parallelizable": at_once}
        self.np_random = seeding.np_random()[0]
        """For wrappers. The game has dice of its own."""
        self.possible_agents = list(self._batch.game.seats)
        self.agents: list[str] = []
        actions = len(self.action_names)
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces: dict[str, Any] = {
            agent: self._with_mask(
                observation_space(self._batch.game), spaces.Box(0, 1, (actions,), np.int8), spaces.Dict
            )
            for agent in self.possible_agents
        }
        if exact := self._batch.game.exact_state:
            self.state_space = spaces.Box(0, exact.limit, (exact.size,), np.float64)
        self._start_rendering(render_mode, METADATA["render_modes"], frame_size)
        self._seen = np.zeros((len(self.possible_agents), len(self.feature_names)), np.float32)

    def _with_mask(self, observation: Any, mask: Any, together: Any = dict) -> Any:
        return observation if self._mask_in == "info" else together(observation=observation, action_mask=mask)

    @in_turn
    def _set(self, name: str, value: Any) -> None:
        if name == "opponent":
            raise QuestGymError(NO_OPPONENT)
        super()._set(name, value)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @in_turn
    def observe(self, agent: str) -> Seen:
        self._require_reset()
        seat = self.possible_agents.index(agent)
        return self._with_mask(self._seen[seat].copy(), self._batch.mask[seat].copy())

    @in_turn
    def state(self) -> NDArray[np.float64]:
        self._require_reset()
        if (exact := self._batch.game.exact_state) is None:
            raise NotImplementedError(f"{self._batch.game.title} has no state(); see observe() and get_state()")
        return exact.read(self._batch.states[0], self._batch.tables)

    def _require_agents(self) -> None:
        if not self.agents:
            raise self._not_running()

    def _begin(self, seed: int | None, options: dict[str, Any] | None) -> None:
        seeds = expand_seed(None, 1) if seed is None and not self._begun else [seed]
        self._start(self._batch.begin_commands(seeds, level=level_in(options)))
        if seed is not None:
            self.np_random = seeding.np_random(int(seed))[0]

    def _load(self, state: Any, seed: int | None) -> None:
        self._start(self._batch.load(state, None if seed is None else [seed]))

    def _start(self, commands: Commands) -> None:
        self._begun, self.agents = True, list(self.possible_agents)
        self._run(commands)

    def _act(self, actions: Mapping[str, Any]) -> dict[str, float]:
        """Returns what each seat has earned since the last step, whoever made it."""
        commands = np.empty(self._batch.rows, np.int64)
        for seat, agent in enumerate(self.possible_agents):
            commands[seat] = self._batch.check_action(seat, actions[agent]) if agent in actions else Command.LOOK
        self._run(commands)
        return self._by_agent("reward")

    def _run(self, commands: Commands) -> None:
        self._batch.play(commands, self._seen)
        if self.render_mode == "human":
            self.render()

    def _by_agent(self, field: str) -> dict[str, Any]:
        return dict(zip(self.possible_agents, self._batch.report[field].tolist(), strict=True))

    def _ending(self) -> tuple[dict[str, bool], dict[str, bool]]:
        return self._by_agent("terminated"), self._by_agent("truncated")

    def _infos(self) -> dict[str, dict[str, Any]]:
        shared = {name: column.item(0) for name, column in self._batch.info_columns.items()}
        illegal, success = self._by_agent("illegal"), self._by_agent("success")
        return {
            agent: {
                **({} if self._mask_in == "observation" else {"action_mask": mask.copy()}),
                "illegal_action": illegal[agent],
                "is_success": success[agent],
                **shared,
            }
            for agent, mask in zip(self.possible_agents, self._batch.mask, strict=True)
        }
