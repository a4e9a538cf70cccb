"""Training with Stable-Baselines3. This needs the `train` extra."""

try:
    import sb3_contrib  # noqa: F401
    import tensorboard  # noqa: F401
except ImportError as error:
    raise ImportError(
        f'training needs the train extra ({error}); in the clone, run: pip install ".[train]"', name=__name__
    ) from error

from .sb3_env import make_sb3_env

__all__ = ["make_sb3_env"]
