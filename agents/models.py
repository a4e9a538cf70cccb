"""Another library's model as an actor. It plays through its own `predict`, which is Stable-Baselines3's interface."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..envs.adapters.base_env import observation_space
from ..envs.core.batch.actor import Actions, Actor, Turn
from ..envs.core.batch.columns import Flags
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import scramble
from ..envs.core.errors import QuestGymError, brief
from ..envs.core.game import Game

_KEYWORDS = ("state", "episode_start", "deterministic", "action_masks")


def is_model(thing: object) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "predict", None))


class ModelActor(Actor):
    """`normalizer` is the `VecNormalize` that the model was trained under."""

    thinks_in_batches = True

    def __init__(self, game: Game, model: Any, name: str, normalizer: Any = None) -> None:
        self.model, self._name, count = model, name, len(game.action_names)
        actions = getattr(model, "action_space", None)
        if actions is not None and actions != spaces.Discrete(count):
            raise QuestGymError(f"{name} acts in {brief(actions)}, but {game.title} has {count} actions")
        self._inputs = _Inputs(game, getattr(model, "observation_space", None), normalizer, name)
        self.warnings = (self._inputs.warning,) if self._inputs.warning else ()
        self.needs_reset = self._inputs.depth > 1 or hasattr(getattr(model, "policy", None), "lstm_actor")
        parameters = inspect.signature(model.predict).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        self._takes = {key for key in _KEYWORDS if takes_any or key in parameters}

    def allocate(self, count: int) -> None:
        self._rows, self._inputs = count, self._inputs.for_games(count)
        self._memory: tuple[NDArray[Any], ...] | None = None

    def policy(self, turn: Turn) -> NDArray[np.floating] | None:
        """For an actor-critic of Stable-Baselines3's that has no memory."""
        network: Any = getattr(self.model, "policy", None)
        takes = inspect.signature(network.get_distribution).parameters if hasattr(network, "get_distribution") else {}
        if "obs" not in takes or "lstm_states" in takes or self._inputs.depth > 1:
            return None
        legal = turn.masks != 0
        seen = self._inputs.next(np.arange(len(legal)), np.ones(len(legal), bool), turn.observations, legal)
        given = {"action_masks": legal} if "action_masks" in takes else {}
        return np.array(network.get_distribution(network.obs_to_tensor(seen)[0], **given).distribution.probs.tolist())

    def choose(self, turn: Turn) -> Actions:
        actions, rows = np.zeros(len(turn.masks), np.int64), np.flatnonzero(turn.active)
        begins, legal = turn.episode_start[rows], turn.masks[rows] != 0
        seen = self._inputs.next(rows, begins, turn.observations[rows], legal)
        if self.deterministic:
            actions[rows] = self._predict(rows, seen, legal, begins)
            return actions
        # A model draws from global generators, so only row by row can each game have dice of its own.
        seeds = scramble(turn.seeds[rows], turn.steps[rows]) % 2**32
        with _borrowed_generators(self.model) as seed:
            for i, row in enumerate(rows):
                seed(int(seeds[i]))
                one = {key: part[[i]] for key, part in seen.items()} if isinstance(seen, dict) else seen[[i]]
                actions[[row]] = self._predict(rows[[i]], one, legal[[i]], begins[[i]])
        return actions

    def _predict(self, rows: NDArray[np.intp], seen: Any, legal: Flags, begins: Flags) -> Any:
        """A recurrent state is a tuple of arrays, with the games on their second axis."""
        state = self._memory and tuple(part[:, rows] for part in self._memory)
        given = dict(zip(_KEYWORDS, (state, begins, self.deterministic, legal), strict=True))
        try:
            answer = self.model.predict(seen, **{key: given[key] for key in self._takes})
        except TypeError as error:  # A wrapper may hand its keywords on to a model that takes no masks.
            if not (refused := {key for key in self._takes if f"unexpected keyword argument '{key}'" in str(error)}):
                raise
            self._takes -= refused
            return self._predict(rows, seen, legal, begins)
        if not (isinstance(answer, tuple) and len(answer) == 2 and np.shape(answer[0]) == rows.shape):
            wanted = "an action for each observation and a state, as in Stable-Baselines3"
            raise QuestGymError(f"the predict of {self._name} must return {wanted}, not {brief(answer)}")
        actions, state = answer
        if state is not None:
            self.needs_reset = True
            self._memory = self._memory or tuple(np.zeros_like(part[:, [0] * self._rows]) for part in state)
            for whole, part in zip(self._memory, state, strict=True):
                whole[:, rows] = part
        return actions


class _Inputs:
    """The wrappers that a model was trained behind, as its observation space tells them."""

    _frames: Observations

    def __init__(self, game: Game, space: Any, normalizer: Any, name: str) -> None:
        own: Any = observation_space(game)
        self._with_mask = isinstance(space, spaces.Dict) and set(space.spaces) == {"observations", "action_mask"}
        box = own if space is None else space["observations"] if self._with_mask else space
        features = len(game.features)
        self.depth = int(np.prod(box.shape)) // features if isinstance(box, spaces.Box) else 0
        if not self.depth or box.shape not in ((self.depth * features,), (self.depth, features)):
            raise QuestGymError(
                f"{name} takes observations of {brief(box.shape or box)}, which are neither the {features} features of"
                f" {game.title} nor a stack of them; to give it others, write an Agent"
            )
        self._shape, self._features = box.shape, features

        def has_bounds(spread: Callable[..., Any]) -> bool:
            pairs = (box.low, own.low), (box.high, own.high)
            return all(np.array_equal(theirs.ravel(), spread(ours, self.depth)) for theirs, ours in pairs)

        # VecFrameStack repeats each bound, and begins with zeros. Gymnasium's tiles them, and repeats the first frame.
        self._begins_empty = len(box.shape) == 1 and (has_bounds(np.repeat) or not has_bounds(np.tile))
        self.warning = ""
        if not (has_bounds(np.repeat) or has_bounds(np.tile)):
            self.warning = (
                f"{name} was trained on observations with other bounds than {game.title} gives, so its score may be"
                " wrong; if a wrapper changed them, write an Agent that does the same"
            )
        self._normalizer = normalizer if getattr(normalizer, "norm_obs", False) else None
        scaled = self._normalizer and self._normalizer.observation_space
        self._scales_frames = not self._with_mask and scaled is not None and scaled.shape == own.shape
        if scaled is not None and not self._scales_frames and scaled != space:
            raise QuestGymError(f"the VecNormalize statistics of {name} are for other observations than it takes")

    def for_games(self, count: int) -> "_Inputs":
        inputs = copy(self)
        inputs._frames = np.zeros((count, self.depth, self._features), np.float32)
        return inputs

    def next(self, rows: NDArray[np.intp], begins: Flags, observations: Observations, legal: Flags) -> Any:
        if self._scales_frames:
            observations = self._normalizer.normalize_obs(observations)  # type: ignore[union-attr]
        frames = np.roll(self._frames[rows], -1, axis=1)
        frames[begins] = 0 if self._begins_empty else observations[begins, None]
        frames[:, -1] = observations
        self._frames[rows] = frames
        seen: Any = frames.reshape(-1, *self._shape)
        if self._with_mask:
            seen = {"observations": seen, "action_mask": legal.astype(np.float32)}
        return seen if self._normalizer is None or self._scales_frames else self._normalizer.normalize_obs(seen)


@contextmanager
def _borrowed_generators(model: Any) -> Iterator[Callable[[int], None]]:
    """Gives a function that seeds all that a model draws from, and afterwards puts the caller's generators back."""
    torch, space = sys.modules.get("torch"), getattr(model, "action_space", None)
    spare = space.np_random.bit_generator if space is not None else np.random.PCG64(0)
    before = np.random.get_state(), spare.state, torch and torch.get_rng_state()

    def seed(value: int) -> None:
        np.random.seed(value)
        spare.state = type(spare)(value).state
        if torch:
            torch.default_generator.manual_seed(value)

    try:
        yield seed
    finally:
        np.random.set_state(before[0])
        spare.state = before[1]
        if torch:
            torch.set_rng_state(before[2])
