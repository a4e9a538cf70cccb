"""A batch of games as a native Gymnasium vector environment."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..core.batch.batch import Step
from ..core.batch.columns import Columns
from ..core.batch.kernels import Commands, Observations
from ..core.batch.seeds import seeds_for
from ..core.batch.single_agent import SingleAgentBatch
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError, unknown
from ..core.records import Records
from ..core.registry import entry_of
from ..core.task import Task
from .base_env import METADATA, BaseEnv, level_in, observation_space
from .spec import PortableSpec

Flags = NDArray[np.bool_]
Info = dict[str, Any]
Seeds = int | Sequence[int | None] | None
RENDER_MODES = ["rgb_array", "ansi"]


class BaseVectorEnv(BaseEnv, VectorEnv[Observations, Any, NDArray[Any]], ABC):
    _reused: Observations | None

    @in_turn
    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Observations, Info]:
        """A list seeds each game as the single environment would be; one integer is expanded into unrelated seeds."""
        level, where = level_in(options, "reset_mask"), (options or {}).get("reset_mask")
        seeds = seeds_for(seed, self.num_envs)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        if where is not None:
            self._require_reset()
            if not isinstance(where, np.ndarray) or where.dtype != bool or where.shape != (self.num_envs,):
                raise QuestGymError(f"reset_mask must be an array of {self.num_envs} bools")
        if not self._begun:
            seeds = [int(self.np_random.integers(2**63)) if each is None else each for each in seeds]
        return self._begin(seeds, where, level)

    def _begin(self, seeds: list[Any], where: Flags | None, level: Any) -> tuple[Observations, Info]:
        return self._start(self._batch.begin_commands(seeds, where, level), where)

    @in_turn
    def get_state(self) -> Records:
        """A copy of every game in progress, dice included, for `set_state`."""
        self._require_reset()
        return self._batch.get_state()

    @in_turn
    def set_state(self, state: Any, seed: int | Sequence[int] | None = None) -> tuple[Observations, Info]:
        """Go on from a state for each game, or from one for all. A seed redraws the dice and anything hidden."""
        return self._start(self._batch.load(state, None if seed is None else seeds_for(seed, self.num_envs)), None)

    def _start(self, commands: Commands, where: Flags | None) -> tuple[Observations, Info]:
        observations, self._begun = self._batch.play(commands, self._reused, columns := self._batch.columns()), True
        return self._opening(observations, columns, where)

    @abstractmethod
    def _opening(self, observations: Observations, columns: Columns, where: Flags | None) -> tuple[Observations, Info]:
        """What `reset` returns."""

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_renderers"):  # Some releases of Gymnasium also close an environment that failed to be made.
            self._close()


class GameVectorEnv(BaseVectorEnv):
    spec: Any = PortableSpec()
    _batch: SingleAgentBatch

    def __init__(
        self,
        game: str,
        scenario: object,
        num_envs: int = 1,
        *,
        env_id: str = "",
        render_mode: str | None = None,
        frame_size: tuple[int, int] | None = None,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        **keywords: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise QuestGymError(unknown("autoreset_mode", str(autoreset_mode), modes)) from None
        task = Task.of(entry_of(game, env_id), scenario=scenario, **keywords)
        self._batch = SingleAgentBatch(task, num_envs, threads=threads)
        self._batch.reset_on_next_step()
        self.num_envs = self._batch.size
        self.metadata = {**METADATA, "render_modes": RENDER_MODES, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = observation_space(self._batch.game)
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._start_rendering(render_mode, RENDER_MODES, frame_size)
        self._reused = None if copy else np.empty((self.num_envs, len(self.feature_names)), np.float32)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made on first use, since Gymnasium repeats the bounds for every game, in 10 bytes a feature."""
        return batch_space(self.single_observation_space, self.num_envs)

    def _opening(self, observations: Observations, columns: Columns, where: Flags | None) -> tuple[Observations, Info]:
        return observations, self._info(where, columns)

    @in_turn
    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        self._require_reset()
        batch = self._batch
        if self.autoreset_mode == AutoresetMode.DISABLED and (ended := batch.ended).any():
            raise ResetNeeded(f"game {ended.argmax()} is over: call reset(options={{'reset_mask': ...}}) first")
        commands = batch.check_actions(batch.seat, actions)
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            step = batch.step_and_reset(commands, self._reused)
            observations, columns, info = step.observations, step.columns, self._info_with_finals(step)
        else:
            observations = batch.play(commands, self._reused, columns := batch.columns())
            info = self._info(None, columns)
        return observations, columns.rewards, columns.terminated, columns.truncated, info

    def _info_with_finals(self, step: Step) -> Info:
        if not step.ended.any():
            return self._info(None, step.columns)
        finals = np.full(self.num_envs, None, object)  # As in Gymnasium's own vector environments.
        finals[step.ended] = np.fromiter(step.final_observations, object, len(step.final_observations))
        final = {"final_obs": finals, "final_info": self._info(step.ended, step.columns)}
        return self._info() | final | {f"_{key}": step.ended.copy() for key in final}

    def _info(self, where: Flags | None = None, columns: Columns | None = None) -> Info:
        """Gymnasium's layout: beside each column a `_key` mask of the games that have a value, and zeros elsewhere."""
        info = columns.info() if columns else self._batch.info()
        present = np.empty((len(info), self.num_envs), bool)
        present[:] = True if where is None else where
        for i, (key, column) in enumerate(list(info.items())):
            info[f"_{key}"] = present[i]
            if where is not None:
                column[~where] = 0
        return info

    @in_turn
    def action_masks(self) -> Flags:
        self._require_reset()
        masks: Flags = self._batch.mask != 0
        return masks

    def render(self) -> tuple[Any, ...] | None:
        self._require_reset()
        return tuple(self._render_all()) or None
