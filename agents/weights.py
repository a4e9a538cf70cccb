"""A network as a safetensors file that names its game, its spaces and its task."""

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
from .network import ACTIVATIONS, FloatArray, Group, Network, Tensors

FORMAT = 3
_METADATA_KEY = "questgym"  # One key, since safetensors writes several in no fixed order.


def write_tensors(path: Path, tensors: Tensors, about: Mapping[str, Any]) -> None:
    arrays = {name: np.array(tensor, np.float32, order="C") for name, tensor in tensors.items()}
    write_bytes(path, safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(about)}))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, FloatArray], dict[str, Any]]:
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
        "format": FORMAT,
        "game": game.name,
        "features": list(game.features),
        "actions": list(game.action_names),
        "activation": network.activation,
        "groups": [group.name for group in network.groups],
        "samples": network.samples,
        "task": network.task,
        "began_on_test": network.began_on_test,
    }
    write_tensors(path, network.tensors, about)


def load_weights(path: Path, game: Game) -> Network:
    tensors, about = read_tensors(path, "weights file", FORMAT)
    if not about.keys() >= {"game", "features", "actions", "activation"}:
        raise damaged(path, "weights file")
    if about["game"] != game.name:
        raise QuestGymError(f"{path} was trained on {brief(about['game'])}, so it cannot play {game.name!r}")
    if (about["features"], about["actions"]) != (list(game.features), list(game.action_names)):
        raise QuestGymError(f"{path} was trained on other features or actions than {game.title} has")
    traits: dict[str, Any] = {name: about.get(name) is True for name in ("samples", "began_on_test")}
    traits |= {"activation": about["activation"], "task": about.get("task")}
    return checked_network(path, game, tensors, about.get("groups", ()), **traits)


def checked_network(label: Path | str, game: Game, tensors: Tensors, groups: Any = (), **traits: Any) -> Network:
    """From tensors that may be anything. Trial batches of three sizes rule out a lucky broadcast."""
    if str(traits.get("activation", "relu")) not in ACTIVATIONS:
        raise QuestGymError(f"{label}: its activation must be {' or '.join(ACTIVATIONS)}")
    if not all(tensor.dtype.kind == "f" and np.isfinite(tensor).all() for tensor in tensors.values()):
        raise QuestGymError(f"{label}: some of its weights are not finite numbers")
    try:
        network = Network.of(tensors, game, [Group.named(name, game) for name in groups], **traits)
        for rows in (1, 2, 3):
            if network.logits(np.zeros((rows, len(game.features)))).shape != (rows, len(game.action_names)):
                raise ValueError(rows)
    except (KeyError, ValueError, IndexError, TypeError):
        raise QuestGymError(
            f"{label}: its layers do not fit each other, or the features and actions of {game.title}"
        ) from None
    return network
