"""A network as a safetensors file that names its game and spaces."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..envs.core.errors import QuestGymError, brief
from ..envs.core.files import check_format, write_bytes
from ..envs.core.game import Game
from .network import ACTIVATIONS, Floats, Network, Wiring

FORMAT = 2
_METADATA_KEY = "questgym"  # One key, since safetensors writes several in no fixed order.


def write_tensors(path: Path, tensors: Mapping[str, Floats], about: Mapping[str, Any]) -> None:
    arrays = {name: np.array(tensor, np.float32, order="C") for name, tensor in tensors.items()}
    write_bytes(path, safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(about)}))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Floats], dict[str, Any]]:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            about = json.loads((file.metadata() or {})[_METADATA_KEY])
            check_format(str(path), about["format"], newest)
            return {name: file.get_tensor(name) for name in file.keys()}, about  # noqa: SIM118 (it is no dict)
    except QuestGymError:
        raise
    except OSError as error:
        raise QuestGymError(f"cannot read {path}: {error.strerror or error}") from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(path, kind) from error


def damaged(path: Path, kind: str) -> QuestGymError:
    return QuestGymError(f"{path} is not a QuestGym {kind}, or is damaged")


def save_weights(path: Path, game: Game, network: Network) -> None:
    about = {
        "format": 2 if network.samples else 1,  # Only then would an earlier release play it wrongly.
        "game": game.name,
        "features": list(game.features),
        "actions": list(game.action_names),
        "activation": network.activation,
        "groups": network.groups,
    } | ({"samples": True} if network.samples else {})
    write_tensors(path, network.tensors, about)


def load_weights(path: Path, game: Game) -> Network:
    tensors, about = read_tensors(path, "weights file", FORMAT)
    try:
        made_for = about["game"], about["features"], about["actions"]
        groups = tuple(map(str, about.get("groups", ())))
        network = Network(tensors, str(about["activation"]), groups, about.get("samples") is True)
    except (KeyError, TypeError) as error:
        raise damaged(path, "weights file") from error
    if made_for[0] != game.name:
        raise QuestGymError(f"{path} was trained on {brief(made_for[0])}, so it cannot play {game.name!r}")
    if made_for[1:] != (list(game.features), list(game.action_names)):
        raise QuestGymError(f"{path} was trained on other features or actions than {game.title} has")
    return checked(path, game, network)


def checked(path: Path | str, game: Game, network: Network) -> Network:
    if network.activation not in ACTIVATIONS:
        raise QuestGymError(f"{path}: its activation must be {' or '.join(ACTIVATIONS)}")
    if not all(tensor.dtype.kind == "f" and np.isfinite(tensor).all() for tensor in network.tensors.values()):
        raise QuestGymError(f"{path}: some of its weights are not finite numbers")
    if not _fits(game, network):
        raise QuestGymError(f"{path}: its layers do not fit each other, or the features and actions of {game.title}")
    return network


def _fits(game: Game, network: Network) -> bool:
    """Whether a trial batch gives each row a logit for each action. Three sizes rule out a lucky broadcast."""
    parts = np, ACTIVATIONS[network.activation], network.tensors
    try:
        wiring = Wiring(game, network.groups)
        trials = (wiring.encode(*parts, np.zeros((rows, len(game.features)))) for rows in (1, 2, 3))
        return all(wiring.logits(*parts, *each).shape == (len(each[0]), len(game.action_names)) for each in trials)
    except (KeyError, ValueError, IndexError, TypeError):
        return False
