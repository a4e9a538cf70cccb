"""Beginning a run from weights that have already learned."""

import os
from typing import Any

from ..agents.loading.load import load_network
from ..agents.loading.specs import PRETRAINED, Named, Weights, locate, name_of
from ..agents.network import Network
from ..agents.neural import NeuralAgent
from ..agents.weights import checked
from ..envs.core.batch.kernels import outputs_of
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Game
from .learners.design import actor_critic, as_network
from .settings import LOOKAHEAD, NATIVE, RunSpec

CRITIC_FIRST = 0.05
"""Weights come with no critic, so for this share of the budget only the critic learns."""


def starting_network(spec: Any, game: Game, scenario: Any) -> Network:
    place = locate(spec, game) if isinstance(spec, str | os.PathLike) else spec
    if isinstance(place, NeuralAgent):
        network = checked(name_of(spec), game, place.network)
    elif isinstance(place, Weights) or place == Named(PRETRAINED):
        network = load_network(place, game, scenario)
    else:
        raise QuestGymError(f"--start takes pretrained, a run folder or a weights file, not {name_of(spec)}")
    if network.activation != "relu":
        raise QuestGymError(f"--start takes a network of ReLU layers, and {name_of(spec)} has {network.activation}")
    return network


def shape_of(network: Network, learner: str) -> dict[str, Any]:
    """As changes to the settings."""
    if learner == LOOKAHEAD:
        raise QuestGymError("the lookahead learner takes no --start: its policy only follows its own critic")
    tensors = network.tensors
    layers = sum(name.startswith("layers.") and name.endswith(".weight") for name in tensors)
    shape = {"hidden_layers": [len(tensors[f"layers.{i}.weight"]) for i in range(layers - 1)], "thing_width": 0}
    if network.groups:
        shape |= {
            "thing_width": len(tensors[f"{network.groups[0]}.weight"]),
            "scorer_width": len(tensors["scorer.weight"]),
        }
    return shape | ({"inputs": "all"} if learner == NATIVE else {})


def check_fits(start: Network, spec: RunSpec, game: Game) -> None:
    new = as_network(actor_critic(game, spec.settings, outputs_of(game)[0], 0), game)
    shapes = [{name: tensor.shape for name, tensor in network.tensors.items()} for network in (start, new)]
    if shapes[0] != shapes[1] or getattr(spec.settings, "inputs", "all") != "all":
        raise QuestGymError(f"the network of {spec.start} has other layers, or inputs, than these settings give")
