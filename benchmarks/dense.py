"""A dense network for one scenario, as `judge.py` and `lookahead.py` fit it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn


class Inputs:
    """The features that vary in a sample, centred and scaled. In one scenario many never do, and only cost time."""

    def __init__(self, sample: np.ndarray) -> None:
        self._features, self._varying = sample.shape[1], np.flatnonzero(np.ptp(sample, axis=0))
        self._mean = sample.mean(axis=0, dtype=float)[self._varying]
        self._spread = np.ptp(sample, axis=0)[self._varying] / 2

    def __call__(self, observations: np.ndarray) -> torch.Tensor:
        values = observations.take(self._varying, axis=-1)
        values -= self._mean.astype(np.float32)
        values /= self._spread
        return torch.from_numpy(values)

    def network(self, widths: Sequence[int]) -> nn.Sequential:
        layers = [nn.Linear(*sizes) for sizes in pairwise([len(self._varying), *widths])]
        return nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU(inplace=True))][:-1])

    def tensors(self, network: nn.Sequential) -> dict[str, np.ndarray]:
        """The same network for whole observations, named as in a weights file."""
        tensors = {
            f"layers.{i}.{name}": part.detach().numpy()
            for i, layer in enumerate(network[::2])
            for name, part in layer.named_parameters()
        }
        weight = np.zeros((network[0].out_features, self._features))
        weight[:, self._varying] = tensors["layers.0.weight"] / self._spread
        bias = tensors["layers.0.bias"] - weight[:, self._varying] @ self._mean
        return tensors | {"layers.0.weight": weight, "layers.0.bias": bias}
