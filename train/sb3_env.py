"""The games for Stable-Baselines3's own trainers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.task import Task

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def make_sb3_env(
    env_id: Any, num_envs: int = 1, *, seed: int | Sequence[int] | None = None, **env_kwargs: Any
) -> "VecEnv":
    """`num_envs` games, stepped in one compiled call. `seed` is a list of one for each game, or one to be expanded."""
    from .learners.sb3.vec_env import GameVecEnv  # It loads torch.

    rendering = env_kwargs.pop("render_mode", None), env_kwargs.pop("frame_size", None)
    threads = env_kwargs.pop("threads", 1)
    env = GameVecEnv(SingleAgentBatch(Task.of(env_id, **env_kwargs), num_envs, threads=threads), *rendering)
    env.seed(seed)
    return env
