"""The games for Stable-Baselines3's own trainers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..agents.evaluation.episodes import open_batch

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def make_sb3_env(
    env_id: str, num_envs: int = 1, *, seed: int | Sequence[int] | None = None, **env_kwargs: Any
) -> "VecEnv":
    """`num_envs` games, stepped in one compiled call. `seed` is a list of one for each game, or one to be expanded."""
    from .learners.sb3.vec_env import GameVecEnv  # It loads torch.

    rendering = env_kwargs.pop("render_mode", None), env_kwargs.pop("frame_size", None)
    env = GameVecEnv(open_batch(env_id, num_envs, **env_kwargs), *rendering)
    env.seed(seed)
    return env
