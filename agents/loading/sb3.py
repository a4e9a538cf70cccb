"""Stable-Baselines3's models, from files or memory. The files hold pickles, so they are as trusted as code."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from ...envs.adapters.base_env import observation_space
from ...envs.core.errors import QuestGymError, summary, warn
from ...envs.core.files import read_bytes
from ...envs.core.game import Game
from ..models import ModelActor
from ..network import Network
from ..weights import checked_network

_MAX_STATISTICS_BYTES = 500_000_000
_STATISTICS = re.compile(r"vec[-_]?normalize", re.IGNORECASE)


def is_model_file(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def from_file(path: Path, game: Game) -> ModelActor:
    model = _load_model(path)
    found = statistics_beside(path) if _was_normalized(model, game) else None
    advice = f"save them beside it with env.save({statistics_name(path)!r})"
    return _actor(model, game, path.name, found and _load_statistics(found), advice)


def from_memory(model: Any, game: Game, name: str) -> ModelActor:
    normalizer = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    return _actor(model, game, name, normalizer, "hand them over with model.set_env(VecNormalize.load(FILE, env))")


def _actor(model: Any, game: Game, name: str, normalizer: Any, advice: str) -> ModelActor:
    warning = f"{name} was trained under VecNormalize but plays without its statistics, so its score may be wrong"
    is_missing = normalizer is None and _was_normalized(model, game)
    return ModelActor(game, model, name, normalizer, f"{warning}; {advice}" if is_missing else "")


def _was_normalized(model: Any, game: Game) -> bool:
    if getattr(model, "_last_original_obs", None) is None:
        return False
    if not hasattr(model, "replay_buffer"):
        return True
    # An off-policy learner sets that in any case. But what it saw last, if scaled, lies outside the game's bounds.
    seen = model._last_obs.get("observations") if isinstance(model._last_obs, dict) else model._last_obs
    if seen is None or seen.size % len(game.features):
        return False
    space: Any = observation_space(game)
    frames = seen.reshape(-1, len(game.features))
    return bool(((frames < np.minimum(space.low, 0)) | (frames > space.high)).any())


def statistics_name(model: Path) -> str:
    return f"{model.stem}_vecnormalize.pkl"


def statistics_beside(model: Path) -> Path | None:
    """Those named for this model, as by `CheckpointCallback`; else RL Zoo's, in a subfolder; else the folder's own."""

    def name_in(stem: str) -> list[str]:
        return re.findall(r"[^-_.]+", _STATISTICS.sub("_", stem))

    beside = [path for path in sorted(model.parent.glob("*.pkl")) if _STATISTICS.search(path.stem)]
    below = sorted(model.parent.glob("*/vecnormalize.pkl"))
    of_a_zoo = [path for path in below if path.with_name("config.yml").is_file()]
    found = [
        *(path for path in beside if name_in(path.stem) == name_in(model.stem)),
        *(path for path in below if path.parent.name == model.stem),
        *(of_a_zoo if len(of_a_zoo) == 1 else []),
        *(path for path in beside if not name_in(path.stem)),
    ]
    return next(iter(found), None)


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
    try:
        from sb3_contrib import ARS, QRDQN, MaskablePPO, RecurrentPPO
        from stable_baselines3 import DQN, PPO
        from stable_baselines3.common.save_util import load_from_zip_file
    except ImportError as error:
        raise QuestGymError(f'{path} needs Stable-Baselines3; in the clone, run: pip install ".[train]"') from error
    try:
        data: Any = load_from_zip_file(path, device="cpu")[0]
        policy, actions = data["policy_class"], data["action_space"]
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
    if _was_normalized(model, game):
        warn(f"{path.name} was trained under VecNormalize, but a run starts from its weights alone")
    tensors = {
        f"layers.{i}.{name}": part.detach().numpy()
        for i, layer in enumerate([*policy.mlp_extractor.policy_net[::2], policy.action_net])
        for name, part in layer.named_parameters()
    }
    return checked_network(path, game, tensors, activation=policy.activation_fn.__name__.lower())
