"""A policy network as named tensors. Its arithmetic is written once, for NumPy's arrays and for torch's.

A plain network is dense layers from the features to a logit for each action. A network with *groups* first encodes
like entities, such as the four enemies, with shared weights. Its dense layers read each group's sum, and it adds to
each action's logit a score made from that action's own subjects.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.game import Game

Floats = NDArray[np.floating]
Tensors = Mapping[str, Any]

ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {"relu": lambda x: np.maximum(x, 0), "tanh": np.tanh}


@dataclass(frozen=True)
class Group:
    """`count` entities in a row, from the feature at `start`, with `width` features each."""

    name: str
    start: int
    count: int
    width: int

    @classmethod
    def named(cls, name: str, game: Game) -> "Group":
        """The entities whose features begin `name_1_`, `name_2_` and so on."""
        places = [i for i, feature in enumerate(game.features) if feature.startswith(f"{name}_")]
        first = [i for i, feature in enumerate(game.features) if feature.startswith(f"{name}_1_")]
        if not first:
            raise ValueError(f"{game.title} has no features that begin {name}_1_")
        return cls(name, first[0], len([i for i in places if i >= first[0]]) // len(first), len(first))

    @property
    def features(self) -> slice:
        return slice(self.start, self.start + self.count * self.width)


class Wiring:
    """Which features go where. `xp` is the module, `numpy` or `torch`, of the arrays that a method is given."""

    def __init__(self, game: Game, groups: Sequence[str]) -> None:
        self.groups = [Group.named(name, game) for name in groups]
        every = range(len(game.features))
        grouped = {i for group in self.groups for i in every[group.features]}
        self.others = np.array([i for i in every if i not in grouped], np.int64)

    def encode(self, xp: Any, activate: Any, tensors: Tensors, observations: Any) -> tuple[Any, list[Any]]:
        """What the dense layers read, and each group's encodings, shaped (entities, rows, width)."""
        if not self.groups:
            return observations, []
        entities = []
        for group in self.groups:
            each = observations[:, group.features].reshape(-1, group.count, group.width).swapaxes(0, 1)
            weight, bias = tensors[f"{group.name}.weight"], tensors[f"{group.name}.bias"]
            encoded = (each.reshape(-1, group.width) @ weight.T).reshape(group.count, -1, len(weight))
            entities.append(activate(encoded + bias[:, None]))
        return xp.concatenate([*(each.sum(0) for each in entities), observations[:, self.others]], 1), entities

    def logits(self, xp: Any, activate: Any, tensors: Tensors, summary: Any, entities: Sequence[Any]) -> Any:
        hidden, logits = dense(activate, tensors, "layers", summary)
        if not self.groups:
            return logits
        votes = [
            each.reshape(-1, each.shape[2]) @ tensors[f"{group.name}.vote"].T
            for group, each in zip(self.groups, entities, strict=True)
        ]
        subjects, weight = tensors["scorer.subjects"], tensors["scorer.weight"]
        everything = xp.concatenate([*votes, hidden @ tensors["scorer.vote"].T]).reshape(subjects.shape[1], -1)
        mixed = (subjects @ everything).reshape(len(subjects), -1, len(weight))
        return logits + (activate(mixed + tensors["scorer.bias"][:, None]) @ weight).T


def dense(activate: Any, tensors: Tensors, name: str, values: Any) -> tuple[Any, Any]:
    """Run the layers `name.0`, `name.1` and so on. Returns what the last one reads, and what it gives."""
    layer = 0
    while True:
        result = values @ tensors[f"{name}.{layer}.weight"].T + tensors[f"{name}.{layer}.bias"]
        layer += 1
        if f"{name}.{layer}.weight" not in tensors:
            return values, result
        values = activate(result)


@dataclass(frozen=True)
class Network:
    """The file formats page lists the tensors."""

    tensors: Mapping[str, Floats]
    activation: str = "relu"
    groups: tuple[str, ...] = ()
    samples: bool = False
    """Whether it is meant to draw its actions. Always taking the likeliest is a weakness that others learn."""
