"""A network as a safetensors file that names its game and spaces."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..envs.core.errors import QuestGymError, brief
from ..envs.core.files import check_format, replacing
from ..envs.core.game import Game
from .neural import ACTIVATIONS, Network

FORMAT = 1
SUFFIX = ".safetensors"
_METADATA_KEY = "questgym"  # One key, since safetensors writes several in no fixed order.


def save_weights(path: Path, game: Game, network: Network) -> None:
    about = {
        "format": FORMAT,
        "game": game.name,
        "features": list(game.features),
        "actions": list(game.action_names),
        "activation": network.activation,
    }
    tensors = {
        f"layers.{i}.{name}": np.ascontiguousarray(part, np.float32)
        for i, layer in enumerate(network.layers)
        for name, part in zip(("weight", "bias"), layer, strict=True)
    }
    with replacing(path) as file:
        file.write(safetensors.numpy.save(tensors, {_METADATA_KEY: json.dumps(about)}))


def load_weights(path: Path, game: Game) -> Network:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            about = json.loads((file.metadata() or {})[_METADATA_KEY])
            check_format(str(path), about["format"], FORMAT)
            names = [f"layers.{i}" for i in range(len(file.keys()) // 2)]
            layers = [(file.get_tensor(f"{name}.weight"), file.get_tensor(f"{name}.bias")) for name in names]
            network = Network(layers, str(about["activation"]))
            made_for = about["game"], about["features"], about["actions"]
    except QuestGymError:
        raise
    except OSError as error:
        raise QuestGymError(f"cannot read {path}: {error.strerror or error}") from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise QuestGymError(f"{path} is not a QuestGym weights file, or is damaged") from error
    if made_for[0] != game.name:
        raise QuestGymError(f"{path} was trained on {brief(made_for[0])}, so it cannot play {game.name!r}")
    if made_for[1:] != (list(game.features), list(game.action_names)):
        raise QuestGymError(f"{path} was trained on other features or actions than {game.title} has")
    return checked(path, game, network)


def checked(path: Path, game: Game, network: Network) -> Network:
    width = len(game.features)
    for weight, bias in network.layers:
        if bias.ndim != 1 or weight.shape != (len(bias), width):
            raise QuestGymError(f"{path}: its layers do not fit each other, or the features of {game.title}")
        if weight.dtype.kind != "f" or not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise QuestGymError(f"{path}: some of its weights are not finite numbers")
        width = len(bias)
    if not network.layers or width != len(game.action_names) or network.activation not in ACTIVATIONS:
        raise QuestGymError(f"{path}: its last layer or its activation does not fit {game.title}")
    return network


def load_sb3_checkpoint(path: Path, game: Game) -> Network:
    """A PPO or MaskablePPO `.zip`. It holds pickles, so it is as trusted as code."""
    try:
        from sb3_contrib import MaskablePPO
        from stable_baselines3 import PPO
    except ImportError as error:
        raise QuestGymError(f'{path} needs Stable-Baselines3; in the clone, run: pip install ".[train]"') from error
    try:
        try:
            policy: Any = MaskablePPO.load(path, device="cpu").policy
        except (ValueError, TypeError):
            policy = PPO.load(path, device="cpu").policy
    except Exception as error:  # Unpickling can fail in almost any way.
        raise QuestGymError(f"{path} is not a checkpoint of PPO or MaskablePPO, or is damaged") from error
    if type(policy.pi_features_extractor).__name__ != "FlattenExtractor":
        raise QuestGymError(f"{path} has a features extractor of its own; only a plain MlpPolicy can be loaded")
    return checked(path, game, Network.from_sb3(policy))
