"""The games for Stable-Baselines3's own trainers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..envs.core.batch.single_agent import SingleAgentBatch
from ..envs.core.task import FOR_TRAINING, Task

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def make_sb3_env(
    env_id: Any, num_envs: int = 1, *, seed: int | Sequence[int] | None = None, **env_kwargs: Any
) -> "VecEnv":
    """`num_envs` games, stepped in one compiled call. `seed` is a list of one for each game, or one to be expanded.

    Where line-ups are drawn, the `split` is `train` by default.
    """
    from .learners.sb3.vec_env import GameVecEnv  # It loads torch.

    rendering = env_kwargs.pop("render_mode", None), env_kwargs.pop("frame_size", None)
    threads, split = env_kwargs.pop("threads", 1), env_kwargs.pop("split", None)
    task = Task.of(env_id, split=FOR_TRAINING if split is None else split, **env_kwargs)
    env = GameVecEnv(SingleAgentBatch(task, num_envs, threads=threads), *rendering, split)
    env.seed(seed)
    return env
