"""Perfect play as an agent."""

import hashlib
from typing import Any

import numpy as np

from ...envs.core.batch.dtypes import UNDECIDED, slot_dtype
from ...envs.core.batch.kernels import Observations
from ...envs.core.batch.states import origin_of
from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED, Mask
from ...envs.core.records import Records, dtype_of
from ...envs.exact.model import Problem
from ..agent import Actions, Flags, RowAgent
from ..parallel.progress import ProgressOption, progress_bar
from .strategy import strategy_for


class OptimalAgent(RowAgent):
    """It looks up the game that it is handed. Without one, it goes by the observation, if that tells enough."""

    needs_state = True

    def __init__(self, problem: Problem, progress: ProgressOption = True) -> None:
        super().__init__(problem.game, 0)
        self.problem, self.__name__, self._tables = problem, "optimal", problem.tables()
        with progress_bar("Solving", progress) as advance:
            self.strategy = strategy_for(problem, advance)
        self._sights: tuple[Flags, dict[bytes, int]] | None = None

    def best_actions(self, states: Records, masks: Mask) -> Actions:
        """`UNDECIDED` for a state that is in none of its positions."""
        tables = np.array(self._tables).view(dtype_of(self.problem.game.tables))[()]  # Unpickled, it is no record.
        known, wanted = self.strategy.fingerprints, self.problem.fingerprints(states, tables)
        places = np.searchsorted(known, wanted)
        is_known = places < np.searchsorted(known, wanted, side="right")
        actions = np.full(len(states), UNDECIDED)
        actions[is_known] = self.strategy.actions[places[is_known]]
        return np.where(actions == WASTED, masks.argmin(axis=1), actions)

    def _study(self, state: Any, observations: Observations) -> None:
        self._games = None if state is None else np.atleast_1d(state)
        if self._games is None:
            return
        if self._games.dtype != slot_dtype(self.problem.game) or self._games.shape != (len(observations),):
            raise QuestGymError(f"optimal takes what get_state of {self.problem.game.title} returned, for each game")
        scenario, seat = origin_of(state)
        if seat:
            raise QuestGymError(
                f"optimal plays only the first seat, {self.problem.game.seats[0]}, so it is no opponent"
            )
        if scenario not in (None, self.problem.scenario):
            raise QuestGymError("optimal was solved for another scenario; load it again for this one")

    def _choose(self, where: Flags, observations: Observations, masks: Mask, actions: Actions) -> None:
        if self._games is None:
            best = self._by_sight(observations)
            fault = "cannot tell its position from this observation: call act(obs, mask, env.unwrapped.get_state())"
        else:
            best = self.best_actions(self._games["state"], masks)
            fault = "met a position that its own scenario and opponent never lead to"
        idle = self.problem.game.idle_action
        may_be_over = (masks.sum(axis=1) == 1) & (masks[:, idle] == 1)
        if (where & ~may_be_over & (best == UNDECIDED)).any():
            raise QuestGymError(f"optimal {fault}")
        actions[:] = np.where(best == UNDECIDED, idle, best)

    def _by_sight(self, observations: Observations) -> Actions:
        if self._sights is None:
            self._sights = self._list_sights()
        timeless, actions = self._sights
        return np.array([actions.get(_digest(row), UNDECIDED) for row in observations[:, timeless]], np.int64)

    def _list_sights(self) -> tuple[Flags, dict[bytes, int]]:
        """The features that do not show the clock, and the action for each sight of them that calls for only one."""
        model, timeless, actions = self.problem.model(), np.ones(self._features, bool), dict[bytes, int]()
        for sight in model.look(model.decisions):
            [later] = model.look(sight.positions, model.limit or 0)
            timeless &= (sight.observations == later.observations).all(axis=0)
        for sight in model.look(model.decisions):
            best = self.best_actions(sight.states, sight.masks).tolist()
            for key, action in zip(map(_digest, sight.observations[:, timeless]), best, strict=True):
                actions[key] = action if actions.get(key, action) == action else UNDECIDED
        return timeless, actions


def _digest(observation: Observations) -> bytes:
    return hashlib.blake2b(observation.tobytes(), digest_size=12).digest()
