"""A batch of games in which the caller plays every seat, as arrays by game and seat."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..core.batch.batch import Batch, Step
from ..core.batch.columns import Columns
from ..core.batch.dtypes import EVERY_SEAT
from ..core.batch.kernels import Observations
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError
from ..core.task import Task
from .base_env import observation_space
from .multi_agent import NO_OPPONENT
from .vector import BaseVectorEnv, Flags, Info


class MultiVectorEnv(BaseVectorEnv):
    """The `single_` spaces are one seat's."""

    def __init__(self, env_id: str, num_envs: int, *, threads: int = 1, copy: bool = True, **keywords: Any) -> None:
        if "opponent" in keywords:
            raise QuestGymError(NO_OPPONENT)
        task = Task.of(env_id, **keywords)
        if len(task.game.seats) < 2:
            raise QuestGymError(f"{task.game.title} is played alone, so use gymnasium.make_vec")
        self._batch = Batch(task, num_envs, threads=threads, seat=EVERY_SEAT)
        self.num_envs, self.possible_agents = self._batch.size, list(task.game.seats)
        self._shape = self.num_envs, len(self.possible_agents)
        self.metadata = {"render_modes": [], "autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = observation_space(task.game)
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.action_space = spaces.MultiDiscrete(np.full(self._shape, len(self.action_names)))
        self._start_rendering(None, [], None)
        self._reused = None if copy else np.empty((self._batch.rows, len(self.feature_names)), np.float32)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        return batch_space(batch_space(self.single_observation_space, self._shape[1]), self.num_envs)

    def _set(self, name: str, value: Any) -> None:
        if name == "opponent":
            raise QuestGymError(NO_OPPONENT)
        super()._set(name, value)

    def _opening(self, observations: Observations, columns: Columns, where: Flags | None) -> tuple[Observations, Info]:
        return self._by_seat(observations), self._info(columns)

    @in_turn
    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        """Only the actions of the seats that are `to_move` are played."""
        self._require_reset()
        step = self._batch.step_and_reset(self._batch.check_actions(EVERY_SEAT, actions), self._reused)
        shaped, columns = self._by_seat, step.columns
        info = self._info_with_finals(step) if len(step.final_reports) else self._info(columns)
        ends = shaped(columns.terminated), shaped(columns.truncated)
        return shaped(step.observations), shaped(columns.rewards), *ends, info

    def _by_seat(self, rows: NDArray[Any]) -> Any:
        return rows.reshape((-1, self._shape[1], *rows.shape[1:]))

    def _info(self, columns: Columns) -> Info:
        return {key: self._by_seat(column) for key, column in (columns.info() | {"to_move": columns.to_move}).items()}

    def _info_with_finals(self, step: Step) -> Info:
        [rows], ended, last = step.ended.nonzero(), step.ended[:: self._shape[1]], step.columns.info()
        info = self._info(self._batch.fill(EVERY_SEAT, self._batch.columns()))
        info |= {key: self._by_seat(last[key]) for key in ("illegal_action", "is_success")}
        final_info = {key: self._where(rows, column[rows]) for key, column in last.items()}
        info["final_obs"] = self._where(rows, step.final_observations)
        info["final_info"] = final_info | {f"_{key}": ended.copy() for key in last}
        return info | {"_final_obs": ended.copy(), "_final_info": ended.copy()}

    def _where(self, rows: NDArray[np.intp], values: NDArray[Any]) -> Any:
        """With zeros for the other games, since an array of objects cannot become a tensor."""
        placed = np.zeros((self._batch.rows, *values.shape[1:]), values.dtype)
        placed[rows] = values
        return self._by_seat(placed)
