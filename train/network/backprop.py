"""The network's forward pass with fused arithmetic, and the way back. A name that begins `d_` is a gradient.

`gradient` has the shape of what it is the gradient of, and is written to.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...agents.network import FloatArray, Layers, Linear, Ops, Pass, Past, Scorer, dense
from ...envs.core.batch.kernels import Observations
from ...envs.core.game import Game, Mask
from . import kernels
from .actor_critic import SUM_GAIN, SUMMARY, ActorCritic
from .sparse import SparseRows

_FLOORS = {True: kernels.ZERO, False: np.float32(-np.inf)}
"""With a ReLU, and without."""


class Standardiser:
    """From observations to the inputs of a network."""

    def __init__(self, game: Game, model: ActorCritic) -> None:
        self._columns = np.asarray(range(len(game.features)) if model.columns is None else model.columns, np.uint32)
        if self._columns.max() >= len(game.features):
            raise ValueError("a column lies outside the observation")
        self.width, groups = len(self._columns), model.policy.groups
        scaling = np.empty((2, self.width), np.float32)
        others = model.policy.others if groups else np.arange(self.width)
        summary = np.array(model.scalings[SUMMARY])
        scaling[:, others] = summary[:, summary.shape[1] - len(others) :]
        for group in groups:
            scaling[:, group.features] = np.tile(model.scalings[group.name], group.size)
        self._mean, self._gain = scaling

    def __call__(self, observations: Observations, out: FloatArray | None = None) -> FloatArray:
        inputs = np.empty((len(observations), self.width), np.float32) if out is None else out
        kernels.standardise(observations, self._columns, self._mean, self._gain, inputs)
        return inputs


class _Fused(Ops):
    def linear(self, layer: Linear, inputs: Any, activated: bool) -> Any:
        if isinstance(inputs, SparseRows):
            return inputs.linear(layer, _FLOORS[activated])
        outputs = np.dot(inputs, layer.weight.T)
        bias = layer.bias.reshape(-1, len(layer.weight))
        kernels.add_bias(outputs.reshape(len(bias), -1, bias.shape[1]), bias, _FLOORS[activated])
        return outputs

    def remember(self, proposals: Any, past: Past) -> Any:
        """It leaves the gates in place of their logits."""
        states = np.empty((len(proposals), past.state.shape[1]), np.float32)
        kernels.remember(proposals, np.tanh(proposals[:, : states.shape[1]] / 2), *past, states)
        return states

    def project(self, embeddings: Sequence[Any], weights: Sequence[Any]) -> Any:
        votes = np.empty((sum(map(len, embeddings)), len(weights[0])), np.float32)
        for each, weight, own in zip(embeddings, weights, _by_embedding(votes, embeddings), strict=True):
            np.dot(each, weight.T, own)
        return votes

    def score(self, scorer: Scorer, votes: Any, logits: Any, masks: Any) -> Any:
        kernels.score(votes, scorer.subjects, scorer.bias, scorer.weight, masks, logits, np.empty_like(scorer.weight))
        return logits


FUSED = _Fused(np, lambda values: values)


def forward(
    model: ActorCritic, inputs: FloatArray | SparseRows, masks: Mask, past: Past | None
) -> tuple[Pass, list[FloatArray]]:
    """Through the policy, of whose logits only the legal ones mean anything, and through the critic."""
    policy = model.policy.forward(inputs, FUSED, past, masks, SUM_GAIN)
    return policy, dense(model.critic, policy.dense[0], FUSED)


def backward(
    model: ActorCritic, gradient: ActorCritic, policy: Pass, critic: list[FloatArray], past: Past | None,
    d_logits: Any, d_values: Any,
) -> None:  # fmt: skip
    network, d_network, width = model.policy, gradient.policy, model.policy.memory_width
    sums, d_group_votes, d_hidden = sum(len(encoder.layer.weight) for encoder in network.encoders), [], None
    if network.scorer and d_network.scorer:
        *d_group_votes, d_own = _scorer_backward(network.scorer, d_network.scorer, policy, d_logits)
        d_hidden = np.dot(d_own, network.scorer.vote)
    d_read = dense_backward(network.layers, d_network.layers, policy.dense, d_logits, d_hidden, width + sums)
    d_read += dense_backward(model.critic, gradient.critic, critic, d_values, inputs=width + sums)
    d_states, d_sums = np.ascontiguousarray(d_read[:, :width]), d_read[:, width:]
    if network.memory and d_network.memory and past:
        d_proposals, values = np.empty_like(policy.proposals), [policy.dense[0][:, width:], policy.proposals]
        kernels.remember_backward(policy.proposals, *past, policy.states, d_states, d_proposals)
        d_sums += dense_backward((network.memory,), (d_network.memory,), values, d_proposals, inputs=sums)
    for i, (encoder, d_encoder) in enumerate(zip(network.encoders, d_network.encoders, strict=True)):
        np.dot(d_group_votes[i].T, policy.encodings[i], d_encoder.vote)
        d_encodings = np.dot(d_group_votes[i], encoder.vote)
        by_entity = d_encodings.reshape(encoder.group.size, len(d_logits), -1)
        by_entity += SUM_GAIN * np.split(d_sums, len(network.encoders), axis=1)[i]
        _linear_backward(d_encoder.layer, policy.entities[i], policy.encodings[i], d_encodings, activated=True)


def _scorer_backward(scorer: Scorer, gradient: Scorer, policy: Pass, d_logits: Any) -> list[FloatArray]:
    """Returns the gradient of each group's votes, and then of the last hidden layer's."""
    (subjects, _, bias, weight), (_, d_vote, d_bias, d_weight) = scorer, gradient
    d_votes, d_bias[:], d_weight[:] = np.zeros_like(policy.votes), 0, 0
    scratch = np.empty_like(weight)
    kernels.score_backward(policy.votes, subjects, bias, weight, d_logits, scratch, d_votes, d_bias, d_weight)
    parts = _by_embedding(d_votes.reshape(-1, len(weight)), [*policy.encodings, d_logits])
    np.dot(parts[-1].T, policy.dense[-2], d_vote)
    return parts


def dense_backward(
    layers: Layers, gradient: Layers, values: list[Any], d_outputs: Any, d_hidden: Any = None, inputs: int = 0
) -> Any:
    """Returns the gradient of so many of the first `inputs`.

    `values` are what `dense` gave. `d_hidden` comes from another reader of the last hidden layer.
    """
    last = len(layers) - 1
    for i in range(last, -1, -1):
        _linear_backward(gradient[i], values[i], values[i + 1], d_outputs, activated=i < last)
        weight = layers[i].weight[:, : None if i else inputs]
        d_outputs = d_outputs * weight if len(weight) == 1 else d_outputs @ weight
        if i == last and d_hidden is not None:
            d_outputs += d_hidden
    return d_outputs


def _linear_backward(gradient: Linear, inputs: Any, outputs: Any, d_outputs: Any, activated: bool) -> None:
    """`d_outputs` becomes the gradient before the activation."""
    d_bias = gradient.bias.reshape(-1, len(gradient.weight))
    shape = len(d_bias), -1, d_bias.shape[1]
    kernels.add_bias_backward(d_outputs.reshape(shape), outputs.reshape(shape), d_bias, _FLOORS[activated])
    if isinstance(inputs, SparseRows):
        gradient.weight[:] = inputs.weight_gradient(d_outputs, gradient.bias)
    else:
        np.matmul(d_outputs.T, inputs, gradient.weight)


def _by_embedding(votes: FloatArray, embeddings: Sequence[Any]) -> list[FloatArray]:
    return np.split(votes, np.cumsum([len(each) for each in embeddings[:-1]]))
