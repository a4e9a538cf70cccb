"""The tensors of a network in training, for every learner: those of `agents/network.py`, a critic, and scaling.

Each layer that reads features learns on them centred and scaled, by a fixed `mean` and `gain`. Saved weights have that
folded in. A dense network may read only some `columns` of the observation.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.network import Network, Tensors, Wiring
from ...envs.core.batch.kernels import Observations
from ...envs.core.game import Game
from ..settings import PPOSettings

Arrays = dict[str, NDArray[np.float32]]
SUM_GAIN = 0.5
_QUIET = 0.01  # The gain of the last layers, so that play starts out uniform.
_FIXED = ("mean", "gain", "columns", "subjects")


def is_learned(name: str) -> bool:
    return not name.endswith(_FIXED)


def groups_in(tensors: Tensors) -> tuple[str, ...]:
    return tuple(name.removesuffix(".vote") for name in tensors if name.endswith(".vote") and name != "scorer.vote")


def actor_critic(game: Game, settings: PPOSettings, sample: Observations, seed: int, inputs: str = "all") -> Arrays:
    """New tensors for PPO. The critic's come last."""
    subjects, dice = game.subjects if settings.thing_width else (), np.random.default_rng(seed)
    wiring = Wiring(game, list(dict.fromkeys(entity.rpartition("_")[0] for each in subjects for entity in each)))
    width, votes, actions = settings.thing_width, settings.scorer_width, len(game.action_names)
    tensors: dict[str, Any] = {}
    for group in wiring.groups:
        tensors[f"{group.name}.weight"] = _orthogonal(width, group.width, 1, dice)
        tensors[f"{group.name}.bias"] = np.zeros((group.count, width))
        tensors[f"{group.name}.vote"] = _orthogonal(votes, width, 1, dice)
        tensors |= _scaling(group.name, sample[:, group.features].reshape(-1, group.width))
    if wiring.groups:
        entities = [f"{group.name}_{i + 1}" for group in wiring.groups for i in range(group.count)]
        tensors["scorer.subjects"] = [[*(entity in each for entity in entities), True] for each in subjects]
        tensors["scorer.vote"] = _orthogonal(votes, settings.hidden_layers[-1], 1, dice)
        tensors["scorer.bias"] = np.zeros((actions, votes))
        tensors["scorer.weight"] = dice.normal(0, 10 * _QUIET / math.sqrt(votes), votes)
        tensors |= _scaling("summary", sample[:, wiring.others], width * len(wiring.groups))
    else:
        tensors |= dense_inputs(sample, inputs)
    widths = len(tensors["summary.mean"]), *settings.hidden_layers
    tensors |= dense_layers("layers", [*widths, actions], dice, _QUIET) | dense_layers("critic", [*widths, 1], dice)
    tensors[f"layers.{len(settings.hidden_layers)}.bias"][game.idle_action] = settings.idle_logit
    return {name: np.array(tensor, np.float32, order="C") for name, tensor in tensors.items()}


def dense_layers(name: str, widths: Sequence[int], dice: np.random.Generator, last_gain: float = 1) -> Arrays:
    tensors = {}
    for i, (inputs, outputs) in enumerate(pairwise(widths)):
        gain = last_gain if i == len(widths) - 2 else math.sqrt(2)
        tensors[f"{name}.{i}.weight"] = _orthogonal(outputs, inputs, gain, dice)
        tensors[f"{name}.{i}.bias"] = np.zeros(outputs, np.float32)
    return tensors


def dense_inputs(sample: Observations, which: str) -> Arrays:
    """In one scenario many features never vary, or follow from others. They only cost time."""
    if which == "all":
        return _scaling("summary", sample)
    columns = np.flatnonzero(np.ptp(sample, axis=0))
    if which == "independent":
        columns = columns[_independent(sample[:, columns])]
    columns = columns if len(columns) else np.arange(1)
    return _scaling("summary", sample[:, columns]) | {"summary.columns": columns.astype(np.float32)}


def _independent(sample: Observations) -> list[int]:
    """Columns that the others are weighted sums of. Each is the one that those before it explain least."""
    left, chosen = np.atleast_2d(np.corrcoef(sample, rowvar=False)) if sample.size else np.zeros((1, 1)), []
    while left[best := int(left.diagonal().argmax()), best] > 1e-6:
        chosen.append(best)
        left = left - np.outer(left[best], left[best] / left[best, best])
    return sorted(chosen)


def _scaling(name: str, sample: Observations, sums: int = 0) -> Arrays:
    """For `sums` sums of encodings, then the columns of `sample`."""
    # By its deviation alone, a rare flag would be huge whenever it was set.
    spread = np.maximum(sample.std(axis=0), np.ptp(sample, axis=0) / 2)
    mean = np.concatenate([np.zeros(sums), sample.mean(axis=0, dtype=np.float64)])
    gain = np.concatenate([np.full(sums, SUM_GAIN), 1 / np.where(np.ptp(sample, axis=0) > 1e-6, spread, 1)])
    return {f"{name}.mean": mean.astype(np.float32), f"{name}.gain": gain.astype(np.float32)}


def _orthogonal(outputs: int, inputs: int, gain: float, dice: np.random.Generator) -> NDArray[np.float32]:
    q, r = np.linalg.qr(dice.normal(size=(max(outputs, inputs), min(outputs, inputs))))
    q *= gain * np.sign(r.diagonal())
    return np.array(q if outputs >= inputs else q.T, np.float32, order="C")


def _first_layers(tensors: Tensors) -> dict[str, str]:
    """Each with the name of its scaling."""
    layers = {**{name: name for name in groups_in(tensors)}, "layers.0": "summary", "critic.0": "summary"}
    return {layer: scaling for layer, scaling in layers.items() if f"{layer}.weight" in tensors}


def folded(tensors: Tensors) -> dict[str, Any]:
    """For features as the environment gives them. It takes NumPy's arrays or torch's."""
    result = dict(tensors)
    for layer, scaling in _first_layers(tensors).items():
        weight = result[f"{layer}.weight"] = tensors[f"{layer}.weight"] * tensors[f"{scaling}.gain"]
        result[f"{layer}.bias"] = tensors[f"{layer}.bias"] - weight @ tensors[f"{scaling}.mean"]
    return result


def as_network(tensors: Tensors, game: Game) -> Network:
    """A copy of the acting half, as a weights file holds it."""
    left_out = ("mean", "gain", "columns")
    acting = {
        name: each.copy()
        for name, each in folded(tensors).items()
        if not (name.startswith("critic") or name.endswith(left_out))
    }
    if "summary.columns" in tensors:
        weight = np.zeros((len(acting["layers.0.weight"]), len(game.features)), np.float32)
        weight[:, tensors["summary.columns"].astype(int)] = acting["layers.0.weight"]
        acting["layers.0.weight"] = weight
    return Network(acting, "relu", groups_in(tensors))


def take_over(tensors: Arrays, network: Network | None) -> Arrays:
    """The tensors with which a network of the same shape acts as `network` does, if there is one."""
    if network is None:
        return tensors
    result = tensors | {name: np.array(tensor, np.float32) for name, tensor in network.tensors.items()}
    for layer, scaling in _first_layers(network.tensors).items():
        result[f"{layer}.bias"] += result[f"{layer}.weight"] @ tensors[f"{scaling}.mean"]
        result[f"{layer}.weight"] /= tensors[f"{scaling}.gain"]
    return result
