"""Choosing where torch runs."""

from itertools import pairwise

import torch

from ....envs.core.errors import QuestGymError, brief
from ...settings import PPOSettings

# Each minibatch is a few hundred small calls. Below this many multiply-adds, launching them on a GPU outlasts the sums.
_WORK_FOR_A_GPU = 200_000_000


def choose_device(name: str, settings: PPOSettings, features: int) -> str:
    """`auto` is a CUDA GPU if there is one and the minibatches are large enough to gain from it, and else the CPU."""
    if name == "auto":
        widths = [features, *settings.hidden_layers]
        weights = 2 * sum(a * b for a, b in pairwise(widths))
        return "cuda" if settings.batch_size * weights >= _WORK_FOR_A_GPU and torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except Exception as error:  # Each of torch's missing back ends fails in its own way.
        raise QuestGymError(f"torch cannot use the device {brief(name)} here; try --device cpu") from error
    return name
