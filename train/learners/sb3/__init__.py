"""Stable-Baselines3: MaskablePPO as a learner, and the games as its `VecEnv`. This needs the `train` extra."""

try:
    import sb3_contrib  # noqa: F401
except ImportError as error:
    raise ImportError(
        f'Stable-Baselines3 needs the train extra ({error}); in the clone, run: pip install ".[train]"', name=__name__
    ) from error
