"""Beginning a run from weights that have already learned."""

from typing import Any

from ..agents.loading.load import load_network
from ..agents.loading.specs import PRETRAINED, Code, Named, locate
from ..agents.network import Network
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Game

CRITIC_FIRST = 0.05
"""Weights come with no critic, so for this share of the budget only the critic learns."""


def starting_network(spec: str, game: Game, scenario: Any) -> Network:
    place = locate(spec, game)
    if isinstance(place, Code) or (isinstance(place, Named) and place.name != PRETRAINED):
        raise QuestGymError(f"--start takes pretrained, a run folder or a weights file, not {spec}")
    network = load_network(place, game, scenario)
    if network.activation != "relu":
        raise QuestGymError(f"--start takes a network of ReLU layers, and {spec} has {network.activation}")
    return network


def shape_of(network: Network) -> list[str]:
    """As changes to the settings."""
    tensors = network.tensors
    layers = sum(name.startswith("layers.") and name.endswith(".weight") for name in tensors)
    hidden = [len(tensors[f"layers.{i}.weight"]) for i in range(layers - 1)]
    if not network.groups:
        return [f"hidden_layers={hidden}", "thing_width=0"]
    width, votes = len(tensors[f"{network.groups[0]}.weight"]), len(tensors["scorer.weight"])
    return [f"hidden_layers={hidden}", f"thing_width={width}", f"scorer_width={votes}"]
