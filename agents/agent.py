"""The public face of an agent: the class that users subclass, and our own actors in that form."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..envs.core import metering
from ..envs.core.batch.actor import Actor, Turn
from ..envs.core.batch.seeds import expand_seed, seed_keys
from ..envs.core.batch.threads import Lock, in_turn
from ..envs.core.errors import QuestGymError
from ..envs.core.game import Game
from ..envs.core.task import name_of


class Agent:
    """Subclass this and write `act`. It may also take `episode_start` and `active`, each with a flag for every row."""

    needs_state = False
    """Set this to be handed copies of the games, with their dice and hidden facts redrawn, for `set_state`."""

    def reset(self, seeds: Sequence[int]) -> None:
        """New episodes begin: one seed for each row of the batches that follow."""

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        """An action for one observation, or an array of actions for a batch. Rows whose game is over are ignored."""
        raise NotImplementedError(f"{type(self).__name__} has no act(obs, mask, state=None)")


class LoadedAgent(Agent):
    """An actor for a loop of the user's own. Each row of a batch has its own seed and memory."""

    def __init__(self, actor: Actor, game: Game, spec: object, seed: int | None = None) -> None:
        self.actor, self.__name__, self.needs_state = actor, name_of(spec), actor.needs_state
        self.loads_from = self.__name__ if isinstance(spec, str | os.PathLike) else None
        self._features, self._actions = len(game.features), len(game.action_names)
        [self._spare_seed] = expand_seed(seed, 1)
        self._seeds, self._lock, self._is_told = np.zeros(0, np.int64), Lock(), False
        name, self._direction = game.progress_feature or (next(iter(game.features)), 0)
        self._progress_column = list(game.features).index(name)

    @in_turn
    def reset(self, seeds: Sequence[int]) -> None:
        self._is_told = True
        self._begin(seeds if isinstance(seeds, Iterable) else [seeds])

    def _begin(self, seeds: Sequence[int]) -> None:
        self._seeds, self._progress = seed_keys(seeds), -np.inf
        self._steps, self._playing = np.zeros_like(self._seeds), self.actor.for_games(len(self._seeds), False)

    @in_turn
    def act(self, obs: Any, mask: Any, state: Any = None, episode_start: Any = None) -> Any:
        """`episode_start` says which rows have begun a new episode since the last call."""
        observations = np.ascontiguousarray(obs["observation"] if isinstance(obs, dict) else obs, np.float32)
        masks = np.ascontiguousarray(np.asarray(mask) != 0).view(np.int8)
        rows = observations.shape[:-1]
        if len(rows) > 1 or observations.shape[-1] != self._features or masks.shape != (*rows, self._actions):
            raise QuestGymError(
                f"act takes {self._features} features and a mask of {self._actions}, or a batch of each,"
                f" not the shapes {observations.shape} and {masks.shape}"
            )
        observations, masks = np.require(np.atleast_2d(observations), requirements=["A", "W"]), np.atleast_2d(masks)
        if len(masks) != len(self._seeds):
            self._begin(self._new_seeds(len(masks)))
        self._is_told |= episode_start is not None
        if not self._is_told:
            episode_start = self._episode_starts(observations)
        if episode_start is not None:
            again = np.asarray(episode_start, bool) & (self._steps > 0)
            self._seeds[again], self._steps[again] = self._new_seeds(int(again.sum())), 0
        metering.consult(self.actor.source)
        everywhere = np.ones(len(masks), bool)
        turn = Turn(observations, masks, self._steps == 0, everywhere, self._seeds, self._steps, state)
        actions = self._playing.act(turn)
        self._steps += 1
        return actions if rows else int(actions[0])

    def _episode_starts(self, observations: Any) -> Any:
        """In a loop that never tells it of them. A built-in policy's few notes go when the game's progress falls."""
        if self._playing.needs_reset:
            raise QuestGymError(f"{self.__name__} has a memory, so call agent.reset([seed]) before each episode")
        if not (self.actor.is_built_in and self._direction):
            return None
        before, self._progress = self._progress, self._direction * observations[:, self._progress_column]
        return self._progress < before

    def _new_seeds(self, count: int) -> list[int]:
        self._spare_seed, *seeds = expand_seed(self._spare_seed, count + 1)
        return seeds
