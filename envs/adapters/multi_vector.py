"""A batch of games in which the caller plays every seat, as arrays by game and seat."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..core.batch.all_seats import AllSeatsBatch
from ..core.batch.kernels import Observations
from ..core.batch.single_agent import Step
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError
from ..core.task import Task
from .base_env import observation_space
from .multi_agent import NO_OPPONENT
from .vector import BaseVectorEnv, Flags, Info, Seeds


class MultiVectorEnv(BaseVectorEnv):
    """The `single_` spaces are one seat's."""

    _batch: AllSeatsBatch

    def __init__(self, env_id: str, num_envs: int, *, threads: int = 1, copy: bool = True, **keywords: Any) -> None:
        if "opponent" in keywords:
            raise QuestGymError(NO_OPPONENT)
        task = Task.of(env_id, **keywords)
        if len(task.game.seats) < 2:
            raise QuestGymError(f"{task.game.title} is played alone, so use gymnasium.make_vec")
        self._batch = AllSeatsBatch(task, num_envs, threads=threads)
        self.num_envs, self.possible_agents = self._batch.size, list(task.game.seats)
        self._shape = self.num_envs, len(self.possible_agents)
        self.metadata = {"render_modes": [], "autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_observation_space = observation_space(task.game)
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.action_space = spaces.MultiDiscrete(np.full(self._shape, len(self.action_names)))
        self._start_rendering(None, [], None)
        self._reused = None if copy else np.empty((len(self._batch.mask), len(self.feature_names)), np.float32)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        return batch_space(batch_space(self.single_observation_space, self._shape[1]), self.num_envs)

    def _set(self, name: str, value: Any) -> None:
        if name == "opponent":
            raise QuestGymError(NO_OPPONENT)
        super()._set(name, value)

    @in_turn
    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Observations, Info]:
        """A list seeds each game as PettingZoo's would be; one integer is expanded into unrelated seeds."""
        step, self._begun = self._batch.begin(*self._seeds_and_mask(seed, options), self._reused), True
        return self._by_seat(step.observations), self._info(step)

    @in_turn
    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        """Only the actions of the seats that are `to_move` are played."""
        self._require_reset()
        step = self._batch.step_and_reset(self._batch.checked(actions), self._reused)
        shaped, columns = self._by_seat, step.columns
        ends = shaped(columns.terminated), shaped(columns.truncated)
        return shaped(step.observations), shaped(columns.rewards), *ends, self._info(step)

    def _by_seat(self, rows: NDArray[Any]) -> Any:
        return rows.reshape((-1, self._shape[1], *rows.shape[1:]))

    def _info(self, step: Step) -> Info:
        columns = step.columns.info() | {"to_move": self._batch.to_move.copy()}
        info = {key: self._by_seat(column) for key, column in columns.items()}
        if len(step.final_reports):
            ended, last = step.ended[:: self._shape[1]], self._batch.final_columns.info()
            final_info = {key: self._where(ended, column[step.ended]) for key, column in last.items()}
            info["final_obs"] = self._where(ended, step.final_observations)
            info["final_info"] = final_info | {f"_{key}": ended.copy() for key in last}
            info["_final_obs"], info["_final_info"] = ended.copy(), ended.copy()
        return info

    def _where(self, ended: Flags, rows: NDArray[Any]) -> NDArray[Any]:
        """With zeros for the other games, since an array of objects cannot become a tensor."""
        placed = np.zeros((*self._shape, *rows.shape[1:]), rows.dtype)
        placed[ended] = self._by_seat(rows)
        return placed
