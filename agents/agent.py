"""What an agent is, and the plain function as one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..envs.core.batch.actions import is_integer
from ..envs.core.batch.kernels import Observations
from ..envs.core.batch.seeds import expand_seed, seed_keys
from ..envs.core.batch.single_agent import BatchAgent
from ..envs.core.batch.threads import Lock, in_turn
from ..envs.core.errors import QuestGymError, brief
from ..envs.core.game import Game, Mask

Actions = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Agent:
    """Subclass this and write `act`."""

    needs_state = False
    """Set this to be handed copies of the games, with their dice and hidden facts redrawn, for `set_state`."""

    def reset(self, seeds: Sequence[int]) -> None:
        """New episodes begin: one seed for each row of the batches that follow."""

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        """An action for one observation, or an array of actions for a batch. Rows whose game is over are ignored."""
        raise NotImplementedError(f"{type(self).__name__} has no act(obs, mask, state=None)")


class RowAgent(Agent, BatchAgent):
    """An agent that treats each row of a batch on its own, with its own seed, and skips rows that need no action."""

    deterministic = True
    """Whether a network takes its likeliest action."""
    warnings: tuple[str, ...] = ()
    """Reasons to doubt its score."""

    def __init__(self, game: Game, seed: int | None) -> None:
        self._features, self._actions = len(game.features), len(game.action_names)
        [self._spare_seed] = expand_seed(seed, 1)
        self._rows, self._lock = -1, Lock()

    @in_turn
    def reset(self, seeds: Sequence[int]) -> None:
        keys = seed_keys(seeds if isinstance(seeds, Iterable) else [seeds])
        self._rows = len(keys)
        self._start(keys)

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        observations = np.ascontiguousarray(obs["observation"] if isinstance(obs, dict) else obs, np.float32)
        masks = np.ascontiguousarray(np.asarray(mask) != 0).view(np.int8)
        rows = observations.shape[:-1]
        if len(rows) > 1 or observations.shape[-1] != self._features or masks.shape != (*rows, self._actions):
            raise QuestGymError(
                f"act takes {self._features} features and a mask of {self._actions}, or a batch of each,"
                f" not the shapes {observations.shape} and {masks.shape}"
            )
        observations, masks = np.require(np.atleast_2d(observations), requirements=["A", "W"]), np.atleast_2d(masks)
        actions = self.act_where(np.ones(len(masks), bool), observations, masks, state)
        return actions if rows else int(actions[0])

    @in_turn
    def act_where(self, where: Flags, observations: Observations, masks: Mask, state: Any = None) -> Actions:
        if len(masks) != self._rows:
            self._spare_seed, *seeds = expand_seed(self._spare_seed, len(masks) + 1)
            self.reset(seeds)
        if self.needs_state:
            self._study(state, observations)
        actions = np.zeros(len(masks), np.int64)
        self._choose(where, observations, masks, actions)
        return actions

    def _start(self, keys: NDArray[np.int64]) -> None:
        """Give each row its dice."""

    def _study(self, state: Any, observations: Observations) -> None:
        """Take in the games, for the choice that follows."""

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        raise NotImplementedError


class FunctionAgent(RowAgent):
    """A plain `act(obs, mask) -> int`, called once for each game that is to move."""

    def __init__(self, game: Game, function: Callable[[Observations, Mask], int], name: str) -> None:
        super().__init__(game, 0)
        self.function, self._name = function, name
        self.row = 0
        """Of the game that it was last called for."""

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        for row in np.flatnonzero(where).tolist():
            self.row = row
            action = self.function(observations[row].copy(), masks[row].copy())
            if not is_integer(action) or not 0 <= action < self._actions:
                raise QuestGymError(
                    f"{self._name} returned {brief(action)}, not an action from 0 to {self._actions - 1}"
                )
            actions[row] = action
