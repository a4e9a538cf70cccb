"""Another library's model as an agent. It plays through its own `predict`, which is Stable-Baselines3's interface."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..envs.adapters.base_env import observation_space
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import scramble
from ..envs.core.errors import QuestGymError, brief
from ..envs.core.game import Game, Mask
from .agent import Actions, Flags, RowAgent


def is_model(thing: object) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "predict", None))


class ModelAgent(RowAgent):
    """`normalizer` is the `VecNormalize` that the model was trained under."""

    remembers = True

    def __init__(
        self, game: Game, model: Any, name: str, seed: int | None, normalizer: Any = None, warning: str = ""
    ) -> None:
        super().__init__(game, seed)
        self.model, self.predict, self.__name__ = model, model.predict, name
        actions = getattr(model, "action_space", None)
        if actions is not None and actions != spaces.Discrete(self._actions):
            raise QuestGymError(f"{name} acts in {brief(actions)}, but {game.title} has {self._actions} actions")
        self._inputs = _Inputs(game, getattr(model, "observation_space", None), normalizer, name)
        self.warnings = tuple(filter(None, [warning, self._inputs.warning]))
        self._takes = set(inspect.signature(model.predict).parameters)
        self._steps: NDArray[np.int64] | None = None

    @property
    def has_memory(self) -> bool:
        """Known once it has acted."""
        return self._memory is not None or self._inputs.depth > 1

    def follow(self, steps: NDArray[np.int64]) -> None:
        self._steps = steps.copy()

    def policy(self, observations: Observations, masks: Mask) -> NDArray[np.floating] | None:
        """For an actor-critic of Stable-Baselines3's that has no memory."""
        network: Any = getattr(self.model, "policy", None)
        takes = inspect.signature(network.get_distribution).parameters if hasattr(network, "get_distribution") else {}
        if "obs" not in takes or "lstm_states" in takes or self._inputs.depth > 1:
            return None
        seen = self._inputs.next(np.arange(len(masks)), np.ones(len(masks), bool), observations, masks != 0)
        given = {"action_masks": masks != 0} if "action_masks" in takes else {}
        chances = network.get_distribution(network.obs_to_tensor(seen)[0], **given).distribution.probs
        return np.array(chances.tolist())

    def _start(self, keys: NDArray[np.int64]) -> None:
        self._keys, self._draws = keys, np.zeros(len(keys), np.int64)
        self._moves = np.zeros(len(keys), np.int64)
        self._memory: tuple[NDArray[Any], ...] | None = None
        self._inputs.start(len(keys))

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        if not len(rows := np.flatnonzero(where)):
            return
        begins = self._moves[rows] == 0
        if self._steps is not None:  # Episodes also end, and begin again, between two calls of `reset`.
            begins |= self._moves[rows] != self._steps[rows]
            self._moves[rows], self._steps = self._steps[rows], None
        self._moves[rows] += 1
        legal = masks[rows] != 0
        seen = self._inputs.next(rows, begins, observations[rows], legal)
        if self.deterministic:
            actions[rows] = self._predict(rows, seen, legal, begins)
            return
        # A model draws from global generators, so only row by row can each game have dice of its own.
        seeds = scramble(self._keys[rows], self._draws[rows]) % 2**32
        self._draws[rows] += 1
        with _borrowed_dice(self.model) as seed:
            for i, row in enumerate(rows):
                seed(int(seeds[i]))
                one = {key: part[[i]] for key, part in seen.items()} if isinstance(seen, dict) else seen[[i]]
                actions[[row]] = self._predict(rows[[i]], one, legal[[i]], begins[[i]])

    def _predict(self, rows: NDArray[np.intp], seen: Any, legal: Flags, begins: Flags) -> Any:
        """A recurrent state is a tuple of arrays, with the games on their second axis."""
        state = self._memory and tuple(part[:, rows] for part in self._memory)
        given = {"state": state, "episode_start": begins, "deterministic": self.deterministic, "action_masks": legal}
        answer = self.predict(seen, **{key: value for key, value in given.items() if key in self._takes})
        if not (isinstance(answer, tuple) and len(answer) == 2 and np.shape(answer[0]) == rows.shape):
            wanted = "an action for each observation and a state, as in Stable-Baselines3"
            raise QuestGymError(f"the predict of {self.__name__} must return {wanted}, not {brief(answer)}")
        actions, state = answer
        if state is not None:
            self._memory = self._memory or tuple(np.zeros_like(part[:, [0] * self._rows]) for part in state)
            for whole, part in zip(self._memory, state, strict=True):
                whole[:, rows] = part
        return actions


class _Inputs:
    """The wrappers that a model was trained behind, as its observation space tells them."""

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

    def start(self, rows: int) -> None:
        self._frames = np.zeros((rows, self.depth, self._features), np.float32)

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
def _borrowed_dice(model: Any) -> Iterator[Callable[[int], None]]:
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
