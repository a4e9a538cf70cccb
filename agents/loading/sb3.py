"""Stable-Baselines3's models, from files or memory. The files hold pickles, so they are as trusted as code."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ...envs.adapters.base_env import observation_space
from ...envs.core.errors import QuestGymError, needing, summary
from ...envs.core.files import read_bytes
from ...envs.core.game import Game
from ..models import ModelActor
from ..network import Network
from ..weights import checked_network
from .own_folder import OwnFolder

_MAX_STATISTICS_BYTES = 500_000_000
_STATISTICS = re.compile(r"vec[-_]?normalize", re.IGNORECASE)


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def from_file(path: Path, game: Game) -> ModelActor:
    model = _load_model(path)
    if not _reads_normalized(model, game):
        return ModelActor(game, model, path.name)
    if (found := statistics_of(path)) is None:
        raise _without_statistics(path.name, f"save or copy them beside it as {statistics_name(path)}")
    actor = ModelActor(game, model, path.name, statistics := _load_statistics(found))
    if not _are_its_own(model, statistics):
        advice = "save both at the same moment, or load both yourself and pass the model"
        raise QuestGymError(f"{found} does not hold the statistics that {path.name} was saved with; {advice}")
    return actor


def from_memory(model: Any, game: Game, name: str) -> ModelActor:
    normalizer = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    if normalizer is None and _reads_normalized(model, game):
        raise _without_statistics(name, "hand them over with model.set_env(VecNormalize.load(FILE, env))")
    return ModelActor(game, model, name, normalizer)


def _without_statistics(name: str, advice: str) -> QuestGymError:
    return QuestGymError(f"{name} was trained under VecNormalize, and cannot play without its statistics; {advice}")


def _last_seen(model: Any) -> Any:
    seen = model._last_obs
    return seen.get("observations") if isinstance(seen, dict) else seen


def _reads_normalized(model: Any, game: Game) -> bool:
    """What it saw last, if scaled, lies outside the game's bounds. One that scaled only its rewards needs nothing."""
    if getattr(model, "_last_original_obs", None) is None:
        return False
    if (seen := _last_seen(model)) is None:  # An off-policy learner keeps an original in any case.
        return not hasattr(model, "replay_buffer")
    if seen.size % len(game.features):
        return False
    space: Any = observation_space(game)
    frames = seen.reshape(-1, len(game.features))
    return bool(((frames < np.minimum(space.low, 0)) | (frames > space.high)).any())


def _are_its_own(model: Any, statistics: Any) -> bool:
    """They must undo the scaling of what it saw last, in which many features were exactly 0 or 1.

    `CheckpointCallback` saves them one step later than that, which moves them by that step's share of their count.
    """
    if not statistics.norm_obs:
        return False
    moments = statistics.obs_rms["observations"] if isinstance(statistics.obs_rms, dict) else statistics.obs_rms
    mean, deviation = moments.mean.ravel(), np.sqrt(moments.var.ravel() + statistics.epsilon)
    seen = _last_seen(model).reshape(model._last_episode_starts.size, -1)[:, -len(mean) :]
    raw = seen * deviation + mean
    errors = (np.abs(raw - np.rint(raw)) / deviation)[(deviation > 0.01) & (np.abs(seen) < statistics.clip_obs)]
    return not errors.size or bool(np.quantile(errors, 0.25) < 1e-4 + 2 * len(seen) / moments.count)


def statistics_name(model: Path) -> str:
    return f"{model.stem}_vecnormalize.pkl"


def statistics_of(model: Path) -> Path | None:
    """Only a file that is named for this model, as by `CheckpointCallback`: opening a pickle runs it."""

    def name_in(stem: str) -> list[str]:
        return re.findall(r"[^-_.]+", _STATISTICS.sub("_", stem))

    beside = (path for path in sorted(model.parent.glob("*.pkl")) if _STATISTICS.search(path.stem))
    return next((path for path in beside if name_in(path.stem) == name_in(model.stem)), None)


def _load_statistics(path: Path) -> Any:
    from stable_baselines3.common.vec_env import VecNormalize

    data = read_bytes(path, _MAX_STATISTICS_BYTES)
    try:
        normalizer = pickle.loads(data)
    except Exception:  # Unpickling can fail in almost any way.
        normalizer = None
    if not isinstance(normalizer, VecNormalize):
        raise QuestGymError(f"{path} does not hold VecNormalize's statistics, or is damaged")
    vars(normalizer).update(class_attributes={}, returns=None)  # It cannot be copied without them.
    return normalizer


def _load_model(path: Path) -> Any:
    """Its own classes may be in files beside it."""
    with OwnFolder(path.parent, {}).entered():
        return _unpickle_model(path)


def _unpickle_model(path: Path) -> Any:
    with needing("train", path):
        from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
        from stable_baselines3 import DQN, PPO
        from stable_baselines3.common.save_util import load_from_zip_file
    try:
        data: Any = load_from_zip_file(path, device="cpu")[0]
        policy, actions = data["policy_class"], data["action_space"]
    except ImportError as error:
        raise QuestGymError(f"{path} needs code that is not beside it: {summary(error)}") from error
    except Exception as error:
        raise QuestGymError(f"{path} is not a checkpoint of Stable-Baselines3, or is damaged") from error
    if not isinstance(actions, Discrete):
        raise QuestGymError(f"{path} acts in {type(actions).__name__}, but these games have discrete actions")
    # A file names its policy, not its algorithm. A2C's and TRPO's policy, and their predict, are PPO's.
    algorithms: list[Any] = [MaskablePPO, RecurrentPPO, DQN, QRDQN, ARS]
    algorithm = next((each for each in algorithms if issubclass(policy, tuple(each.policy_aliases.values()))), PPO)
    try:
        # With its seed it would seed the global generators, and with its buffer ask for gigabytes.
        return algorithm.load(path, device="cpu", seed=None, verbose=0, buffer_size=1, n_steps=1, n_envs=1)
    except Exception as error:
        raise QuestGymError(f"cannot load {path} as {algorithm.__name__}: {summary(error)}") from error


def load_network(path: Path, game: Game) -> Network:
    """The weights of a plain actor, to learn on from."""
    model = _load_model(path)
    policy, extractor = model.policy, getattr(model.policy, "pi_features_extractor", None)
    if type(extractor).__name__ != "FlattenExtractor" or hasattr(policy, "lstm_actor"):
        raise QuestGymError(f"a run can start from {path} only if it is PPO's or MaskablePPO's plain MlpPolicy")
    if _reads_normalized(model, game):
        raise QuestGymError(f"a run cannot start from {path}, whose weights are for VecNormalize's observations")
    tensors = {
        f"layers.{i}.{name}": part.detach().numpy()
        for i, layer in enumerate([*policy.mlp_extractor.policy_net[::2], policy.action_net])
        for name, part in layer.named_parameters()
    }
    return checked_network(path, game, tensors, activation=policy.activation_fn.__name__.lower())
