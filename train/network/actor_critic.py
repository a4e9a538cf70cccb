"""A network in training, for every learner: the policy, a critic, and the scaling of their inputs.

Each layer that reads features learns on them centred and scaled, by a fixed `mean` and `gain`. Saved weights have that
folded in. A dense network may read only some `columns` of the observation.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...agents.network import (
    Change,
    Encoder,
    FloatArray,
    Layers,
    Linear,
    Network,
    Scorer,
    groups_of,
    map_layers,
    ungrouped,
)
from ...envs.core.batch.kernels import Observations
from ...envs.core.game import Game
from ..settings import PPOSettings

SUMMARY = "summary"
"""The scaling of what the dense layers read. Any other is named for its group."""
SUM_GAIN = 0.5
_SPANS = 8, 100
_QUIET = 0.01  # The gain of the last layers, so that play starts out uniform.


class Scaling(NamedTuple):
    mean: Any
    gain: Any


@dataclass(frozen=True)
class ActorCritic:
    policy: Network
    critic: Layers
    """It reads what the policy's dense layers do."""
    scalings: dict[str, Scaling]
    columns: Any = None

    def map(self, learned: Change, fixed: Change) -> "ActorCritic":
        policy = self.policy.map(lambda name, each: (fixed if name == "scorer.subjects" else learned)(name, each))
        scalings = {
            name: Scaling(fixed(f"{name}.mean", mean), fixed(f"{name}.gain", gain))
            for name, (mean, gain) in self.scalings.items()
        }
        columns = None if self.columns is None else fixed(f"{SUMMARY}.columns", self.columns)
        return ActorCritic(policy, map_layers("critic", self.critic, learned), scalings, columns)

    @property
    def tensors(self) -> dict[str, Any]:
        named: dict[str, Any] = {}
        self.map(named.setdefault, named.setdefault)
        return named

    def folded(self) -> tuple[Network, Layers]:
        """The policy and the critic, for features as the environment gives them. It takes NumPy's arrays or torch's."""
        critic = (*(_fold(layer, self.scalings[SUMMARY]) for layer in self.critic[:1]), *self.critic[1:])
        return self._rescaled(self.policy, _fold), critic

    def network(self, game: Game) -> Network:
        """A copy of the policy, as a weights file holds it."""
        policy = self.folded()[0].map(lambda name, tensor: tensor.copy())
        if self.columns is None:
            return policy
        columns, states = self.columns.astype(int), policy.memory_width

        def widened(layer: Linear, first: int) -> Linear:
            weight = np.zeros((len(layer.weight), first + len(game.features)), np.float32)
            weight[:, np.r_[:first, first + columns]] = layer.weight
            return Linear(weight, layer.bias)

        layers = widened(policy.layers[0], states), *policy.layers[1:]
        return replace(policy, layers=layers, memory=policy.memory and widened(policy.memory, 0))

    def acting_as(self, network: Network | None) -> "ActorCritic":
        """With the weights of a network of the same shape, if there is one."""
        if network is None:
            return self
        return replace(self, policy=self._rescaled(network.map(lambda name, each: _single(each)), _unfold))

    def _rescaled(self, network: Network, rescale: Callable[[Linear, Scaling], Linear]) -> Network:
        encoders = (
            each._replace(layer=rescale(each.layer, self.scalings[each.group.name])) for each in network.encoders
        )
        layers = rescale(network.layers[0], self.scalings[SUMMARY]), *network.layers[1:]
        own = Scaling(*(part[network.memory_width :] for part in self.scalings[SUMMARY]))
        memory = network.memory and rescale(network.memory, own)
        return replace(self.policy, encoders=tuple(encoders), layers=layers, scorer=network.scorer, memory=memory)


def _fold(layer: Linear, scaling: Scaling) -> Linear:
    weight = layer.weight * scaling.gain
    return Linear(weight, layer.bias - weight @ scaling.mean)


def _unfold(layer: Linear, scaling: Scaling) -> Linear:
    return Linear(layer.weight / scaling.gain, layer.bias + layer.weight @ scaling.mean)


def for_ppo(
    game: Game, settings: PPOSettings, sample: Observations, seed: int, inputs: str = "all", memory: int = 0
) -> ActorCritic:
    groups, rng = groups_of(game) if settings.thing_width else [], np.random.default_rng(seed)
    width, votes, actions = settings.thing_width, settings.scorer_width, len(game.action_names)
    encoders, scorer, others = [], None, ungrouped(groups, game)
    if groups:
        for group in groups:
            layer = Linear(_orthogonal(width, group.width, 1, rng), np.zeros((group.size, width), np.float32))
            encoders.append(Encoder(group, layer, _orthogonal(votes, width, 1, rng)))
        entities = [f"{group.name}_{i + 1}" for group in groups for i in range(group.size)]
        scorer = Scorer(
            _single([[*(entity in each for entity in entities), True] for each in game.subjects]),
            _orthogonal(votes, settings.hidden_layers[-1], 1, rng),
            np.zeros((actions, votes), np.float32),
            _single(rng.normal(0, 10 * _QUIET / math.sqrt(votes), votes)),
        )
        scalings = {group.name: _scaling(sample[:, group.features].reshape(-1, group.width)) for group in groups}
        scalings[SUMMARY], columns = _scaling(sample[:, others], width * len(groups)), None
    else:
        scalings, columns = dense_inputs(sample, inputs)
    mean, gain = scalings[SUMMARY]
    scalings[SUMMARY] = Scaling(_single(np.r_[np.zeros(memory), mean]), _single(np.r_[np.ones(memory), gain]))
    gru, widths = _memory(memory, len(mean), rng) if memory else None, (memory + len(mean), *settings.hidden_layers)
    layers, critic = dense_layers([*widths, actions], rng, _QUIET), dense_layers([*widths, 1], rng, 10 * _QUIET)
    layers[-1].bias[game.idle_action] = settings.idle_logit
    return ActorCritic(Network(layers, tuple(encoders), scorer, others, gru), critic, scalings, columns)


def _memory(width: int, inputs: int, rng: np.random.Generator) -> Linear:
    """Its gates start nearly shut, so that each unit averages over some span of steps."""
    weight = np.concatenate([_orthogonal(width, inputs, gain, rng) for gain in (0.1, 1)])
    return Linear(weight, _single(np.r_[-np.log(np.geomspace(*_SPANS, width)), np.zeros(width)]))


def dense_layers(widths: Sequence[int], rng: np.random.Generator, last_gain: float = 1) -> Layers:
    gains = [*[math.sqrt(2)] * (len(widths) - 2), last_gain]
    return tuple(
        Linear(_orthogonal(outputs, inputs, gain, rng), np.zeros(outputs, np.float32))
        for (inputs, outputs), gain in zip(pairwise(widths), gains, strict=True)
    )


def dense_inputs(sample: Observations, which: str) -> tuple[dict[str, Scaling], FloatArray | None]:
    """The scaling and the columns. In one scenario many features never vary, or follow from others."""
    if which == "all":
        return {SUMMARY: _scaling(sample)}, None
    columns = np.flatnonzero(np.ptp(sample, axis=0))
    if which == "independent":
        columns = columns[_independent(sample[:, columns])]
    columns = columns if len(columns) else np.arange(1)
    return {SUMMARY: _scaling(sample[:, columns])}, _single(columns)


def _independent(sample: Observations) -> list[int]:
    """Columns that the others are weighted sums of. Each is the one that those before it explain least."""
    left, chosen = np.atleast_2d(np.corrcoef(sample, rowvar=False)) if sample.size else np.zeros((1, 1)), []
    while left[best := int(left.diagonal().argmax()), best] > 1e-6:
        chosen.append(best)
        left = left - np.outer(left[best], left[best] / left[best, best])
    return sorted(chosen)


def _scaling(sample: Observations, sums: int = 0) -> Scaling:
    """For `sums` sums of encodings, then the columns of `sample`."""
    # By its deviation alone, a rare flag would be huge whenever it was set.
    spread = np.maximum(sample.std(axis=0), np.ptp(sample, axis=0) / 2)
    mean = np.concatenate([np.zeros(sums), sample.mean(axis=0, dtype=np.float64)])
    gain = np.concatenate([np.full(sums, SUM_GAIN), 1 / np.where(np.ptp(sample, axis=0) > 1e-6, spread, 1)])
    return Scaling(_single(mean), _single(gain))


def _orthogonal(outputs: int, inputs: int, gain: float, rng: np.random.Generator) -> FloatArray:
    q, r = np.linalg.qr(rng.normal(size=(max(outputs, inputs), min(outputs, inputs))))
    q *= gain * np.sign(r.diagonal())
    return _single(q if outputs >= inputs else q.T)


def _single(values: Any) -> FloatArray:
    return np.array(values, np.float32, order="C")
