"""One game as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..core.batch.kernels import Observations
from ..core.batch.single_agent import SingleAgentBatch
from ..core.batch.threads import in_turn
from ..core.registry import entry_of
from ..core.task import Task
from .base_env import METADATA, OneGameEnv, level_in, observation_space
from .spec import PortableSpec


class GameEnv(OneGameEnv, gymnasium.Env[Observations, Any]):
    metadata = METADATA
    spec: Any = PortableSpec()
    _batch: SingleAgentBatch

    def __init__(
        self,
        game: str,
        scenario: object,
        *,
        env_id: str = "",
        render_mode: str | None = None,
        frame_size: tuple[int, int] | None = None,
        **keywords: Any,
    ) -> None:
        self._batch = SingleAgentBatch(Task.of(entry_of(game, env_id), scenario=scenario, **keywords), None)
        self.observation_space = observation_space(self._batch.game)
        self.action_space = spaces.Discrete(len(self.action_names))
        self._start_rendering(render_mode, METADATA["render_modes"], frame_size)
        self._command = np.zeros(1, np.int64)
        self._running = False

    @in_turn
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        level = level_in(options)
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        if seed is None and not self._begun:
            seed = int(self.np_random.integers(2**63))
        observation, _, _, _, info = self._outcome(self._batch.begin([seed], level=level))
        return observation, info

    @in_turn
    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise self._not_running()
        batch = self._batch
        self._command[0] = batch.check_action(0, action)
        return self._outcome(batch.play(self._command))

    def _outcome(self, observations: Observations) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        reward, terminated, truncated, illegal, success = batch.reports[0].item(0)[:5]
        info = {"action_mask": batch.masks[0][0].copy(), "illegal_action": illegal, "is_success": success}
        for name, column in batch.info_columns.items():
            info[name] = column.item(0)
        self._begun, self._running = True, not (terminated or truncated)
        if self.render_mode == "human":
            self.render()
        return observations[0], reward, terminated, truncated, info

    def __getattr__(self, name: str) -> Any:
        """The attributes that the game adds."""
        if "_batch" in vars(self) and name in self._batch.game.attributes:
            return self._batch.game.attributes[name](self)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @in_turn
    def action_masks(self) -> NDArray[np.bool_]:
        self._require_reset()
        mask: NDArray[np.bool_] = self._batch.mask[0] != 0
        return mask

    @in_turn
    def set_state(self, state: Any, seed: int | None = None) -> tuple[Observations, dict[str, Any]]:
        """Go on from `state`, and return what `reset` would. A seed redraws the dice and anything hidden."""
        commands = self._batch.load(state, None if seed is None else [seed])
        observation, _, _, _, info = self._outcome(self._batch.play(commands))
        return observation, info
