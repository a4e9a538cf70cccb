"""A batch of games as a native Stable-Baselines3 VecEnv."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ....envs.adapters.base_env import METADATA, BaseEnv, level_in, observation_space
from ....envs.core.batch.columns import Columns
from ....envs.core.batch.kernels import Observations
from ....envs.core.batch.seeds import expand_seed, seeds_for
from ....envs.core.batch.single_agent import SingleAgentBatch
from ....envs.core.batch.threads import in_turn
from ....envs.core.errors import QuestGymError, unknown
from ....envs.core.task import FOR_TRAINING, Task

_SETTABLE = ("scenario", "levels", "opponent", "shaping", "shaping_discount", "strict", "max_episode_steps")


class GameVecEnv(BaseEnv, VecEnv):
    _batch: SingleAgentBatch

    def __init__(
        self, batch: SingleAgentBatch, render_mode: str | None = None, frame_size: object = None, split: object = None
    ) -> None:
        """A `split` that the user named also holds for any later scenario that has splits."""
        self._batch, self._next_scenario, self._split = batch, None, split
        self._start_rendering(render_mode, ["rgb_array"], frame_size)
        actions: gymnasium.Space[Any] = gymnasium.spaces.Discrete(len(self.action_names))
        VecEnv.__init__(self, batch.size, observation_space(batch.game), actions)
        self.metadata["render_fps"] = METADATA["render_fps"]

    @property
    def scenario(self) -> Any:
        """Setting it truncates every game at the next step, since Stable-Baselines3 never resets while it learns."""
        return self._batch.scenario if self._next_scenario is None else self.levels[0]

    @scenario.setter
    def scenario(self, scenario: object) -> None:
        self._choose(scenario=scenario)

    @property
    def levels(self) -> tuple[Any, ...]:
        """Setting them does likewise."""
        return (
            super().levels if self._next_scenario is None else replace(self.task, scenario=self._next_scenario).levels
        )

    @levels.setter
    def levels(self, levels: object) -> None:
        self._choose(levels=levels)

    @in_turn
    def _choose(self, **keywords: object) -> None:
        task = Task.of(self.task.entry, split=FOR_TRAINING, **keywords)
        self._next_scenario = (task.with_split(self._split) if self._split and task.has_splits else task).scenario

    def _change_scenario(self, columns: Columns | None = None) -> None:
        scenario, self._next_scenario = self._next_scenario, None
        if scenario:
            self._batch.set_task(replace(self.task, scenario=scenario, named=()))
        if scenario and columns:
            columns.truncated |= ~columns.terminated

    def seed(self, seed: int | Sequence[int] | None = None) -> Sequence[int | None]:
        self._seeds = list(expand_seed(None, self.num_envs) if seed is None else seeds_for(seed, self.num_envs))
        return self._seeds

    @in_turn
    def reset(self) -> Observations:
        has_levels = level_in({key: True for options in self._options for key in options})
        self._change_scenario()
        levels = [options.get("level") for options in self._options] if has_levels else None
        observations = self._batch.begin(self._seeds, level=levels)
        self.reset_infos = _by_game(self._batch.info())
        self._reset_seeds()
        self._reset_options()
        self._begun = True
        return observations

    @in_turn
    def step(self, actions: np.ndarray) -> VecEnvStepReturn:
        return super().step(actions)

    @in_turn
    def step_async(self, actions: np.ndarray) -> None:
        if not self._begun:
            raise self._not_running()
        self._commands = self._batch.check_actions(self._batch.seat, actions)

    @in_turn
    def step_wait(self) -> VecEnvStepReturn:
        step = self._batch.step_and_reset(self._commands, before_reset=self._change_scenario)
        observations, columns, ended, final_observations, _ = step
        infos, rows = _by_game(columns.info()), np.flatnonzero(ended)
        for info, cut_short in zip(infos, (columns.truncated & ~columns.terminated).tolist(), strict=True):
            info["TimeLimit.truncated"] = cut_short
        reset_infos = _by_game(self._batch.info(), rows) if len(rows) else []
        for row, observation, info in zip(rows, final_observations, reset_infos, strict=True):
            infos[row]["terminal_observation"] = observation
            self.reset_infos[row] = info
        return observations, columns.rewards.astype(np.float32), ended, infos

    @in_turn
    def action_masks(self) -> np.ndarray:
        masks: np.ndarray = self._batch.mask != 0
        return masks

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self._render_all() or [None] * self.num_envs

    def close(self) -> None:
        self._close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name not in _SETTABLE:
            raise QuestGymError(f"set_attr: {unknown('attribute', attr_name, _SETTABLE)}")
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise QuestGymError(f"the games of a native batch share their {attr_name}, so set it with no indices")
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the games of a native batch have no method {method_name!r} of their own")
        answers = list(self.action_masks() if method_name == "action_masks" else self.get_images())
        return answers if indices is None else [answers[row] for row in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _by_game(info: dict[str, Any], rows: slice | np.ndarray = slice(None)) -> list[dict[str, Any]]:
    values = [column[rows] if column.ndim > 1 else column[rows].tolist() for column in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*values, strict=True)]
