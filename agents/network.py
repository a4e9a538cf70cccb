"""A policy network, and its one forward pass: for playing, for the learners on NumPy, and for torch.

A plain network is dense layers from the features to a logit for each action. A network with *encoders* first encodes
like entities, such as the four enemies, with shared weights. Its dense layers read each group's sum, and it adds to
each action's logit a score made from that action's own subjects. A network with a *memory* has a minimal GRU (arXiv
2410.01201), which reads what the dense layers do, and whose state they read too.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..envs.core.game import Game, Mask

FloatArray = NDArray[np.floating]
Tensors = Mapping[str, Any]
"""By the names that files give them."""
Change = Callable[[str, Any], Any]
"""From a tensor's name and the tensor to the one that takes its place."""


class Group(NamedTuple):
    """`size` entities in a row, from the feature at `start`, with `width` features each."""

    name: str
    start: int
    size: int
    width: int

    @classmethod
    def named(cls, name: str, game: Game) -> Self:
        """The entities whose features begin `name_1_`, `name_2_` and so on."""
        places = [i for i, feature in enumerate(game.features) if feature.startswith(f"{name}_")]
        first = [i for i, feature in enumerate(game.features) if feature.startswith(f"{name}_1_")]
        if not first:
            raise ValueError(f"{game.title} has no features that begin {name}_1_")
        return cls(name, first[0], len([i for i in places if i >= first[0]]) // len(first), len(first))

    @property
    def features(self) -> slice:
        return slice(self.start, self.start + self.size * self.width)


def groups_of(game: Game) -> list[Group]:
    """Those that its actions are about."""
    names = dict.fromkeys(entity.rpartition("_")[0] for subjects in game.subjects for entity in subjects)
    return [Group.named(name, game) for name in names]


def ungrouped(groups: Sequence[Group], game: Game) -> NDArray[np.intp]:
    every = np.arange(len(game.features))
    return np.setdiff1d(every, [i for group in groups for i in every[group.features]])


class Linear(NamedTuple):
    """With a row of biases for each of several entities, it takes all the rows of the first entity, then the next."""

    weight: Any = None
    bias: Any = None

    def map(self, name: str, change: Change) -> "Linear":
        return Linear(change(f"{name}.weight", self.weight), change(f"{name}.bias", self.bias))


Layers = tuple[Linear, ...]


def map_layers(name: str, layers: Layers, change: Change) -> Layers:
    return tuple(layer.map(f"{name}.{i}", change) for i, layer in enumerate(layers))


class Encoder(NamedTuple):
    group: Group
    layer: Linear = Linear()
    vote: Any = None


class Scorer(NamedTuple):
    subjects: Any = None
    vote: Any = None
    bias: Any = None
    weight: Any = None


class Past(NamedTuple):
    """For a network with a memory. The rows of its inputs are every game's first step, then every game's second."""

    state: Any
    """(games, width), before the first step."""
    starts: Any
    """(steps, games): where an episode starts, and so the state is cleared."""


class Ops:
    """The arithmetic of a forward pass. `xp` is `numpy` or `torch`. The native learner has a faster kind."""

    def __init__(self, xp: Any, activate: Callable[[Any], Any]) -> None:
        self.xp, self._activate = xp, activate

    def linear(self, layer: Linear, inputs: Any, activated: bool) -> Any:
        outputs, bias = inputs @ layer.weight.T, layer.bias
        if bias.ndim == 1:
            outputs = outputs + bias
        else:
            outputs = (outputs.reshape(len(bias), -1, bias.shape[1]) + bias[:, None]).reshape(outputs.shape)
        return self._activate(outputs) if activated else outputs

    def remember(self, proposals: Any, past: Past) -> Any:
        """The state after each step. A row of `proposals` holds the gates' logits, and then the candidates."""
        state, states, width = past.state, [], past.state.shape[1]
        for starts, step in zip(past.starts, proposals.reshape(len(past.starts), -1, 2 * width), strict=True):
            state = state * ~starts[:, None]
            states.append(state := state + (1 + self.xp.tanh(step[:, :width] / 2)) / 2 * (step[:, width:] - state))
        return self.xp.concatenate(states)

    def project(self, embeddings: Sequence[Any], weights: Sequence[Any]) -> Any:
        return self.xp.concatenate([each @ weight.T for each, weight in zip(embeddings, weights, strict=True)])

    def score(self, scorer: Scorer, votes: Any, logits: Any, masks: Mask | None) -> Any:
        """The logits with each action's score added. Only the legal actions' need be right."""
        mixed = (scorer.subjects @ votes.reshape(len(votes), -1)).reshape(len(scorer.subjects), *votes.shape[1:])
        return logits + (self._activate(mixed + scorer.bias[:, None]) @ scorer.weight).T


ACTIVATIONS = {"relu": Ops(np, lambda x: np.maximum(x, 0)), "tanh": Ops(np, np.tanh)}


def dense(layers: Layers, inputs: Any, ops: Ops) -> list[Any]:
    """The inputs, and then what each layer gives."""
    values = [inputs]
    for layer in layers:
        values.append(ops.linear(layer, values[-1], activated=len(values) < len(layers)))
    return values


class Pass(NamedTuple):
    """The logits, and all that led to them."""

    logits: Any
    dense: list[Any]
    entities: list[Any]
    encodings: list[Any]
    votes: Any = None
    proposals: Any = None
    states: Any = None


@dataclass(frozen=True, eq=False)
class Network:
    """The file formats page lists the tensors."""

    layers: Layers
    encoders: tuple[Encoder, ...] = ()
    scorer: Scorer | None = None
    others: Any = None
    """With encoders, the features that none of them reads."""
    memory: Linear | None = None
    activation: str = "relu"
    samples: bool = False
    """Whether it is meant to draw its actions. Always taking the likeliest is a weakness that others learn."""
    task: Mapping[str, Any] | None = None
    """The record of the task that it was trained on, if that is known."""
    began_on_test: bool = False
    """Whether its run started from weights that had trained on a test split."""

    @classmethod
    def of(cls, tensors: Tensors, game: Game, groups: Sequence[Group], **about: Any) -> "Network":
        """Raises `KeyError` if a tensor is missing."""
        depth = next(i for i in range(1, len(tensors) + 2) if f"layers.{i}.weight" not in tensors)
        encoders, scorer = tuple(map(Encoder, groups)), Scorer() if groups else None
        memory = Linear() if "memory.weight" in tensors else None
        outline = cls((Linear(),) * depth, encoders, scorer, ungrouped(groups, game), memory, **about)
        return outline.map(lambda name, _: tensors[name])

    def map(self, change: Change) -> Self:
        """In the order in which a checkpoint keeps the optimiser's state."""
        encoders = tuple(
            Encoder(group, layer.map(group.name, change), change(f"{group.name}.vote", vote))
            for group, layer, vote in self.encoders
        )
        scorer = self.scorer and Scorer(*(change(f"scorer.{key}", each) for key, each in self.scorer._asdict().items()))
        layers, memory = map_layers("layers", self.layers, change), self.memory and self.memory.map("memory", change)
        return replace(self, encoders=encoders, scorer=scorer, layers=layers, memory=memory)

    @property
    def tensors(self) -> dict[str, Any]:
        named: dict[str, Any] = {}
        self.map(named.setdefault)
        return named

    @property
    def groups(self) -> list[Group]:
        return [encoder.group for encoder in self.encoders]

    @property
    def memory_width(self) -> int:
        return len(self.memory.weight) // 2 if self.memory else 0

    def logits(self, observations: Any, states: Any = None, rows: Any = slice(None)) -> FloatArray:
        """For one step of those `rows`. Their memory's `states` move on; with none, it is each episode's first step."""
        seen = observations[rows]
        state = np.zeros((len(seen), self.memory_width)) if states is None else states[rows]
        passed = self.forward(seen, ACTIVATIONS[self.activation], Past(state, np.zeros((1, len(seen)), bool)))
        if self.memory and states is not None:
            states[rows] = passed.states
        logits: FloatArray = passed.logits
        return logits

    def forward(
        self, inputs: Any, ops: Ops, past: Past | None = None, masks: Mask | None = None, sum_gain: float = 1
    ) -> Pass:
        rows, entities, encodings, sums = len(inputs), [], [], []
        for group, layer, _ in self.encoders:
            by_entity = inputs[:, group.features].reshape(rows, group.size, group.width).swapaxes(0, 1)
            entities.append(by_entity.reshape(-1, group.width))
            encodings.append(ops.linear(layer, entities[-1], activated=True))
            sums.append(sum_gain * encodings[-1].reshape(group.size, rows, -1).sum(0))
        summary = ops.xp.concatenate([*sums, inputs[:, self.others]], 1) if sums else inputs
        votes = proposals = states = None
        if self.memory:
            assert past
            states = ops.remember(proposals := ops.linear(self.memory, summary, activated=False), past)
            summary = ops.xp.concatenate([states, summary], 1)
        values = dense(self.layers, summary, ops)
        logits = values[-1]
        if self.scorer:
            votes = ops.project([*encodings, values[-2]], [*(each.vote for each in self.encoders), self.scorer.vote])
            votes = votes.reshape(-1, rows, len(self.scorer.weight))
            logits = ops.score(self.scorer, votes, logits, masks)
        return Pass(logits, values, entities, encodings, votes, proposals, states)
