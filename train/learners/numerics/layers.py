"""Forwards and backwards through the networks of `design.py`. A name that begins `d_` is the loss's gradient by it.

A layer remembers its last forward pass and writes its own gradients, so each thread has layers of its own.
"""

from typing import Any

import numpy as np

from ....agents.network import Tensors, Wiring
from ....envs.core.batch.kernels import Observations
from ....envs.core.game import Game, Mask
from ..design import SUM_GAIN, groups_in
from . import kernels
from .kernels import ZERO, Floats

_NO_FLOOR = np.float32(-np.inf)


class Standardiser:
    """From observations to the inputs of a network."""

    def __init__(self, game: Game, tensors: Tensors) -> None:
        wiring = Wiring(game, groups_in(tensors))
        self._columns = np.asarray(tensors.get("summary.columns", range(len(game.features))), np.uint32)
        if self._columns.max() >= len(game.features):
            raise ValueError("a column lies outside the observation")
        self.width = len(self._columns)
        self._mean, self._gain = np.empty((2, self.width), np.float32)
        others = wiring.others if wiring.groups else np.arange(self.width)
        for values, part in ((self._mean, "mean"), (self._gain, "gain")):
            values[others] = tensors[f"summary.{part}"][len(tensors[f"summary.{part}"]) - len(others) :]
            for group in wiring.groups:
                values[group.features] = np.tile(tensors[f"{group.name}.{part}"], group.count)

    def __call__(self, observations: Observations, out: Floats | None = None) -> Floats:
        inputs = np.empty((len(observations), self.width), np.float32) if out is None else out
        kernels.standardise(observations, self._columns, self._mean, self._gain, inputs)
        return inputs


class Linear:
    """With a bias for each of several entities, it takes all the rows of the first entity, then of the next."""

    def __init__(self, name: str, tensors: Tensors, gradients: Tensors, relu: bool) -> None:
        self._weight, self._d_weight = tensors[f"{name}.weight"], gradients[f"{name}.weight"]
        self._bias, self._d_bias = (np.atleast_2d(each[f"{name}.bias"]) for each in (tensors, gradients))
        self._shape, self._floor = (len(self._bias), -1, len(self._weight)), ZERO if relu else _NO_FLOOR

    def forward(self, inputs: Floats) -> Floats:
        outputs: Floats = np.dot(inputs, self._weight.T)
        self.inputs, self._outputs = inputs, outputs.reshape(self._shape)
        kernels.add_bias(self._outputs, self._bias, self._floor)
        return outputs

    def backward(self, d_outputs: Floats, goes_on: bool = True) -> Any:
        """Returns `d_inputs` if it `goes_on`."""
        kernels.add_bias_backward(d_outputs.reshape(self._shape), self._outputs, self._d_bias, self._floor)
        np.dot(d_outputs.T, self.inputs, self._d_weight)
        return np.dot(d_outputs, self._weight) if goes_on else None


class Dense:
    """The layers `name.0`, `name.1` and so on, with a ReLU between each two."""

    def __init__(self, name: str, tensors: Tensors, gradients: Tensors) -> None:
        count = sum(key.startswith(f"{name}.") and key.endswith(".weight") for key in tensors)
        self.layers = [Linear(f"{name}.{i}", tensors, gradients, relu=i < count - 1) for i in range(count)]

    def forward(self, values: Floats) -> Floats:
        for layer in self.layers:
            values = layer.forward(values)
        return values

    def backward(self, d_outputs: Floats, d_hidden: Floats | None = None, goes_on: bool = False) -> Any:
        """`d_hidden` comes from another reader of the last hidden layer."""
        gradient = self.layers[-1].backward(d_outputs)
        if d_hidden is not None:
            gradient += d_hidden
        for layer in reversed(self.layers[:-1]):
            gradient = layer.backward(gradient, goes_on or layer is not self.layers[0])
        return gradient


class ActorCritic:
    def __init__(self, game: Game, tensors: Tensors, gradients: Tensors) -> None:
        self.actor, self.critic = Dense("layers", tensors, gradients), Dense("critic", tensors, gradients)

    def forward(self, inputs: Floats, masks: Mask) -> tuple[Floats, Floats]:
        """The logits, of which only the legal ones mean anything, and the values."""
        return self.actor.forward(inputs), self.critic.forward(inputs)[:, 0]

    def backward(self, d_logits: Floats, d_values: Floats) -> None:
        self.actor.backward(d_logits)
        self.critic.backward(d_values[:, None])


class GroupedActorCritic(ActorCritic):
    def __init__(self, game: Game, tensors: Tensors, gradients: Tensors) -> None:
        super().__init__(game, tensors, gradients)
        self._tensors, self._gradients, self._wiring = tensors, gradients, Wiring(game, groups_in(tensors))
        self._encoders = [Linear(group.name, tensors, gradients, relu=True) for group in self._wiring.groups]
        self._scorer = tensors["scorer.subjects"], tensors["scorer.bias"], tensors["scorer.weight"]
        self._voters = [f"{name}.vote" for name in (*groups_in(tensors), "scorer")]
        self._starts = np.cumsum([group.count for group in self._wiring.groups])
        self._tally = np.empty_like(tensors["scorer.weight"])

    def forward(self, inputs: Floats, masks: Mask) -> tuple[Floats, Floats]:
        rows, encodings, sums = len(inputs), [], []
        for group, encoder in zip(self._wiring.groups, self._encoders, strict=True):
            by_entity = inputs[:, group.features].reshape(rows, group.count, group.width).swapaxes(0, 1)
            encodings.append(encoder.forward(by_entity.reshape(-1, group.width)))
            sums.append(SUM_GAIN * encodings[-1].reshape(group.count, rows, -1).sum(axis=0))
        logits, values = super().forward(np.hstack([*sums, inputs[:, self._wiring.others]]), masks)
        self._reasons = [*encodings, self.actor.layers[-1].inputs]
        self._votes = np.empty((self._starts[-1] + 1, rows, len(self._tally)), np.float32)
        for voter, reasons, votes in zip(self._voters, self._reasons, self._by_voter(self._votes), strict=True):
            np.dot(reasons, self._tensors[voter].T, votes)
        kernels.score(self._votes, *self._scorer, masks, logits, self._tally)
        return logits, values

    def backward(self, d_logits: Floats, d_values: Floats) -> None:
        d_votes, d_bias, d_weight = (
            np.zeros_like(self._votes),
            self._gradients["scorer.bias"],
            self._gradients["scorer.weight"],
        )
        d_bias[:] = d_weight[:] = 0
        kernels.score_backward(self._votes, *self._scorer, d_logits, self._tally, d_votes, d_bias, d_weight)
        d_reasons = []
        for voter, reasons, d_own in zip(self._voters, self._reasons, self._by_voter(d_votes), strict=True):
            np.dot(d_own.T, reasons, self._gradients[voter])
            d_reasons.append(np.dot(d_own, self._tensors[voter]))
        d_summary = self.actor.backward(d_logits, d_reasons.pop(), goes_on=True)
        d_summary += self.critic.backward(d_values[:, None], goes_on=True)
        for i, (encoder, d_encodings) in enumerate(zip(self._encoders, d_reasons, strict=True)):
            width = d_encodings.shape[1]
            by_entity = d_encodings.reshape(-1, len(d_logits), width)
            by_entity += SUM_GAIN * d_summary[:, i * width : (i + 1) * width]
            encoder.backward(d_encodings, goes_on=False)

    def _by_voter(self, votes: Floats) -> list[Floats]:
        return [part.reshape(-1, len(self._tally)) for part in np.split(votes, self._starts)]
