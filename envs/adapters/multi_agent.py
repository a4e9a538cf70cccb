"""What the two PettingZoo interfaces share: one game in which the caller plays every seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import NDArray

from ..core.batch.batch import Batch
from ..core.batch.kernels import Command
from ..core.batch.seeds import expand_seed
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError, unknown
from ..core.game import POINT, Result
from ..core.registry import entry_of
from ..core.task import Task
from .base_env import METADATA, OneGameEnv, observation_space, warn_of_options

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
        self._batch = Batch(
            Task.of(entry_of(game, env_id), scenario=scenario, **{"max_episode_steps": max_cycles} | keywords)
        )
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
        self._seen = np.zeros((len(self.possible_agents), 1, len(self.feature_names)), np.float32)
        self._paid, self._discounted = [0 for _ in self.possible_agents], [0 for _ in self.possible_agents]

    def _with_mask(self, observation: Any, mask: Any, together: Any = dict) -> Any:
        return observation if self._mask_in == "info" else together(observation=observation, action_mask=mask)

    @in_turn
    def _set(self, name: str, value: Any) -> None:
        if name == "opponent":
            raise QuestGymError(NO_OPPONENT)
        super()._set(name, value)
        if self.agents:  # A new weight of shaping is no reward in itself.
            self._settle(Command.LOOK)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @in_turn
    def observe(self, agent: str) -> Seen:
        self._require_reset()
        seat = self.possible_agents.index(agent)
        return self._with_mask(self._seen[seat, 0].copy(), self._batch.masks[seat][0].copy())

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
        warn_of_options(options)
        self._start(self._batch.begin_commands(expand_seed(None, 1) if seed is None and not self._begun else [seed])[0])
        if seed is not None:
            self.np_random = seeding.np_random(int(seed))[0]

    def _load(self, state: Any, seed: int | None) -> None:
        self._start(self._batch.load(state, None if seed is None else [seed])[0])

    def _start(self, command: int) -> None:
        self._begun = True
        self.agents = list(self.possible_agents)
        self._settle(command)

    def _settle(self, command: int) -> None:
        """Carry out a command that earns nobody anything."""
        self._run({0: command})
        self._paid = [int(reports["shaped_score"][0]) if self._stepped else 0 for reports in self._batch.reports]
        self._discounted = [int(reports["steps"][0]) for reports in self._batch.reports]

    def _run(self, commands: dict[int, int]) -> None:
        """Carry out each seat's command, then bring every seat's view up to date."""
        moves = {seat: self._batch.commands(command) for seat, command in commands.items()}
        self._batch.step(moves, dict(enumerate(self._seen)))
        if self.render_mode == "human":
            self.render()

    def _pay(self) -> dict[str, float]:
        """What each seat has earned since the last step, whoever made it."""
        before, self._paid = self._paid, [int(reports["shaped_score"][0]) for reports in self._batch.reports]
        for seat in range(len(before) if self.task.shaping and not self._batch.has_waiting_actions else 0):
            steps = int(self._batch.reports[seat]["steps"][0])
            # Once for each of its own steps, as that ends: which is when it is to move again.
            if steps > self._discounted[seat] and (self.metadata["is_parallelizable"] or self._batch.turns[0] == seat):
                before[seat], self._discounted[seat] = before[seat] + int(self._batch.decay(seat)[0]), steps
        return {agent: (self._paid[seat] - before[seat]) / POINT for seat, agent in enumerate(self.possible_agents)}

    @property
    def _stepped(self) -> bool:
        return any(reports["steps"][0] for reports in self._batch.reports)

    def _ending(self) -> tuple[dict[str, bool], dict[str, bool]]:
        """Terminations and truncations: a game ends for all its seats at once."""
        reports = [reports[0] for reports in self._batch.reports]
        terminated = any(report.terminated for report in reports)
        truncated = any(report.truncated for report in reports) and not self._batch.has_waiting_actions
        return dict.fromkeys(self.possible_agents, terminated), dict.fromkeys(self.possible_agents, truncated)

    def _infos(self) -> dict[str, dict[str, Any]]:
        shared = {name: column.item(0) for name, column in self._batch.info_columns.items()}
        return {
            agent: {
                **({} if self._mask_in == "observation" else {"action_mask": masks[0].copy()}),
                "illegal_action": bool(reports["illegal"][0]),
                "is_success": self._stepped and bool(reports["result"][0] == Result.WON),
                **shared,
            }
            for agent, masks, reports in zip(self.possible_agents, self._batch.masks, self._batch.reports, strict=True)
        }
