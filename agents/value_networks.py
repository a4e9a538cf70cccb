"""Small networks that tell the planner how a built-in scenario will end, where the game's outlook is too rough."""

from pathlib import Path
from typing import Any

from ..envs.core.game import Game
from ..envs.core.playouts import ValueNetwork
from ..envs.core.scenario.loading import load_scenario
from .network import ACTIVATIONS, Tensors, dense
from .pretrained import shipped_runs
from .weights import read_tensors, write_tensors

FILE, FORMAT = "value_network.safetensors", 1


def shipped_value_network(game: Game, scenario: Any) -> ValueNetwork | None:
    """For the first seat. It knows only the scenario that it was fitted to, with every parameter as it was."""
    for name, folder in shipped_runs(game).items():
        if (folder / FILE).exists() and load_scenario(game, name) == scenario:
            return load_value_network(folder / FILE)
    return None


def load_value_network(path: Path) -> ValueNetwork:
    tensors, about = read_tensors(path, "value network", FORMAT)
    return as_value_network(tensors, about["win_weight"])


def as_value_network(tensors: Tensors, win_weight: float) -> ValueNetwork:
    return ValueNetwork(lambda seen: dense(ACTIVATIONS["relu"], tensors, "layers", seen)[1][:, 0], win_weight)


def save_value_network(path: Path, tensors: Tensors, win_weight: float) -> None:
    write_tensors(path, tensors, {"format": FORMAT, "win_weight": win_weight})
