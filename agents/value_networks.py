"""Small networks that tell the planner how a built-in scenario will end, where the game's outlook is too rough."""

from pathlib import Path

from ..envs.core.batch.playouts import ValueNetwork
from ..envs.core.game import Game
from ..envs.core.scenario.loading import builtin_scenario
from ..envs.core.task import Task
from .network import Network
from .pretrained import shipped_runs
from .weights import read_tensors

FILE, FORMAT = "value_network.safetensors", 1


def shipped_value_network(task: Task) -> ValueNetwork | None:
    """For the first seat. It knows only the scenario that it was fitted to, with every parameter as it was."""
    for name, folder in shipped_runs(task.game).items():
        if (folder / FILE).exists() and builtin_scenario(task.game, name) == task.scenario:
            return load_value_network(folder / FILE, task.game)
    return None


def load_value_network(path: Path, game: Game) -> ValueNetwork:
    tensors, about = read_tensors(path, "value network", FORMAT)
    return ValueNetwork(Network.of(tensors, game, ()).logits, about["win_weight"])
