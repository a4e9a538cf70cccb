"""What stands between the games and MaskablePPO in a run, with no Python for each game and no needless copies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ....envs.core.batch.kernels import Observations
from ....envs.core.batch.single_agent import SingleAgentBatch
from ....envs.core.records import Records
from ...games import rows_of
from .vec_env import GameVecEnv


class TrainingEnv(GameVecEnv):
    """One batch for each seat that the learner takes. An `info` holds only what PPO reads."""

    def __init__(self, batches: Sequence[SingleAgentBatch], win_bonus: float) -> None:
        super().__init__(batches[0])
        self._win_bonus = win_bonus
        self.num_envs = sum(batch.size for batch in batches)
        self._parts = list(zip(batches, rows_of(batches), strict=True))
        self._finished: list[Records] = []

    def reset(self) -> Observations:
        self._finished = []
        return np.concatenate([batch.begin(self._seeds[rows]) for batch, rows in self._parts])

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations = np.empty((self.num_envs, len(self._batch.game.features)), np.float32)
        rewards, dones = np.empty(self.num_envs, np.float32), np.empty(self.num_envs, bool)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        for batch, rows in self._parts:
            step = batch.step_and_reset(batch.check_actions(batch.seat, self._actions[rows]), observations[rows])
            rewards[rows], dones[rows] = step.columns.rewards + self._win_bonus * step.columns.success, step.ended
            cut_short = step.cut_short
            for row, seen in zip(
                np.flatnonzero(step.ended)[cut_short], step.final_observations[cut_short], strict=True
            ):
                infos[rows.start + row] = {"TimeLimit.truncated": True, "terminal_observation": seen}
            if batch.seat == 0:  # In self-play the two seats' scores would cancel.
                self._finished.append(step.final_reports)
        return observations, rewards, dones, infos

    def action_masks(self) -> np.ndarray:
        return np.concatenate([batch.mask for batch, _ in self._parts]).astype(bool)

    def take_finished(self) -> Records:
        """The first seat's reports of the episodes that have ended since the last call."""
        finished, self._finished = np.concatenate(self._finished), []
        return finished


class Buffer(MaskableRolloutBuffer):
    @staticmethod
    def swap_and_flatten(arr: np.ndarray) -> np.ndarray:
        """The steps are shuffled anyway, so they need not first be sorted by game."""
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)

    def to_torch(self, array: np.ndarray, copy: bool = True) -> torch.Tensor:
        """A minibatch is a copy already."""
        return torch.as_tensor(array, device=self.device)
