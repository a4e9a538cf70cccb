"""Small networks that tell the planner how a built-in scenario will end, where the game's outlook is too rough."""

from pathlib import Path
from typing import Any

from ..envs.core.game import Game
from ..envs.core.playouts import Judge
from ..envs.core.scenarios import load_scenario
from .network import ACTIVATIONS, Tensors, dense
from .pretrained import shipped_runs
from .weights import read_tensors, write_tensors

FILE, FORMAT = "judge.safetensors", 1


def shipped_judge(game: Game, scenario: Any) -> Judge | None:
    """For the first seat. A judge knows only the scenario that it was fitted to, with every figure as it was."""
    for name, folder in shipped_runs(game).items():
        if (folder / FILE).exists() and load_scenario(game, name) == scenario:
            return load_judge(folder / FILE)
    return None


def load_judge(path: Path) -> Judge:
    tensors, about = read_tensors(path, "judge", FORMAT)
    return Judge(lambda seen: dense(ACTIVATIONS["relu"], tensors, "layers", seen)[1][:, 0], about["win_weight"])


def save_judge(path: Path, tensors: Tensors, win_weight: float) -> None:
    write_tensors(path, tensors, {"format": FORMAT, "win_weight": win_weight})
