"""Perfect play as an actor."""

import hashlib

import numpy as np

from ...envs.core import metering
from ...envs.core.batch.actor import Actions, Actor, Turn
from ...envs.core.batch.columns import Flags
from ...envs.core.batch.dtypes import UNDECIDED
from ...envs.core.batch.kernels import Observations
from ...envs.core.batch.states import as_slots, origin_of
from ...envs.core.checks.walks import may_hide_facts
from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED, Mask
from ...envs.core.records import Records
from ...envs.core.task import Task
from ...envs.exact.model import Model, quietly
from ..parallel.progress import ProgressOption, progress_bar
from .strategy import Strategy, new_strategy, strategy_for


class OptimalActor(Actor):
    """It looks up the game that it is handed. Without one, it goes by the observation, if that tells enough."""

    needs_state = is_built_in = has_known_odds = True
    source = metering.SOLVER

    def __init__(self, model: Model, strategy: Strategy) -> None:
        self.model, self.strategy, self._fingerprint = model, strategy, model.task.prepared().levels[0].fingerprint
        self.needs_state = not may_hide_facts(model.game)  # A redrawn game may be one that the opponent never plays.
        self.reads_the_clock = len(self.strategy.actions) > 1
        self._sights: list[tuple[Flags, dict[bytes, int]]] = []
        """Made once, for all its copies."""

    def at(self, level: int) -> "OptimalActor":
        return self

    def choose(self, turn: Turn) -> Actions:
        if turn.states is None or not self.needs_state:
            best = self._by_sight(turn.observations)
            fault = "cannot tell its position from this observation: call act(obs, mask, env.unwrapped.get_state())"
        else:
            best = self._best_actions(self._checked_states(turn), turn.masks)
            fault = "met a position that its own scenario and opponent never lead to"
        idle = self.model.game.idle_action
        may_be_over = (turn.masks.sum(axis=1) == 1) & (turn.masks[:, idle] == 1)
        if (turn.active & ~may_be_over & (best == UNDECIDED)).any():
            raise QuestGymError(f"optimal {fault}")
        return np.where(best == UNDECIDED, idle, best)

    def _checked_states(self, turn: Turn) -> Records:
        games, game = as_slots(self.model.game, turn.states, "optimal"), self.model.game
        if games.shape != turn.active.shape:
            raise QuestGymError(f"optimal takes what get_state of {game.title} returned, for each game")
        if origin_of(game, games[0]).seat:
            raise QuestGymError(f"optimal plays only the first seat, {game.seats[0]}, so it is no opponent")
        if (games["scenario"] != self._fingerprint).any():
            raise QuestGymError("optimal was solved for another scenario; load it again for this one")
        return games["state"]

    def _best_actions(self, states: Records, masks: Mask) -> Actions:
        """`UNDECIDED` for a state that is in none of its positions."""
        known, wanted = self.strategy.fingerprints, self.model.fingerprints_of(states)
        places = np.searchsorted(known, wanted)
        is_known = places < np.searchsorted(known, wanted, side="right")
        actions = np.full(len(states), UNDECIDED)
        times = np.clip(self.model.times_of(states), 0, len(self.strategy.actions) - 1)
        actions[is_known] = self.strategy.actions[times[is_known], places[is_known]]
        return np.where(actions == WASTED, masks.argmin(axis=1), actions)

    def _by_sight(self, observations: Observations) -> Actions:
        self._sights[:] = self._sights or [self._list_sights()]
        [(read, actions)] = self._sights
        return np.array([actions.get(digest(row), UNDECIDED) for row in observations[:, read]], np.int64)

    def _list_sights(self) -> tuple[Flags, dict[bytes, int]]:
        """The features that it goes by, and the action for each sight of them that calls for only one."""
        model, actions, times = self.model.explored(), dict[bytes, int](), range(len(self.strategy.actions))
        read = np.ones(len(model.game.features), bool)
        for sight in model.look(model.decisions) if len(times) == 1 else ():  # The clock is then left out.
            [later] = model.look(sight.positions, model.limit or 0)
            read &= (sight.observations == later.observations).all(axis=0)
        for sight in (each for time in times for each in model.look(model.decisions, time)):
            best = self._best_actions(sight.states, sight.masks).tolist()
            for key, action in zip(map(digest, sight.observations[:, read]), best, strict=True):
                actions[key] = action if actions.get(key, action) == action else UNDECIDED
        return read, actions


class OptimalByLevel(Actor):
    """It solves each level when it first meets it, and keeps only the strategy. They would crowd the cache."""

    needs_state = is_built_in = has_known_odds = True
    source = metering.SOLVER

    def __init__(self, task: Task) -> None:
        self.model = Model(task.at(0))
        self._task, self._solved = task, dict[int, OptimalActor]()
        self._levels = {each: level for level, each in enumerate(task.prepared().levels["fingerprint"].tolist())}

    def at(self, level: int) -> OptimalActor:
        if level not in self._solved:
            task = self._task.at(level)
            self._solved[level] = OptimalActor(Model(task), new_strategy(Model(task), quietly))
        return self._solved[level]

    def choose(self, turn: Turn) -> Actions:
        if turn.states is None:
            raise QuestGymError("optimal needs the level: call act(obs, mask, env.unwrapped.get_state())")
        games, actions = as_slots(self._task.game, turn.states, "optimal"), np.zeros(len(turn.active), np.int64)
        for fingerprint in np.unique(games["scenario"][turn.active]).tolist():
            rows, level = games["scenario"] == fingerprint, self._levels.get(fingerprint, 0)
            own = Turn._make(part if part is None else part[rows] for part in turn._replace(states=games))
            actions[rows] = self.at(level).choose(own)
        return actions


def optimal_actor(task: Task, progress: ProgressOption = True) -> OptimalActor | OptimalByLevel:
    metering.consult(metering.SOLVER)
    if task.has_levels:
        return OptimalByLevel(task)
    with progress_bar("Solving", progress) as advance:
        return OptimalActor(model := Model(task), strategy_for(model, advance))


def digest(observation: Observations) -> bytes:
    return hashlib.blake2b(observation.tobytes(), digest_size=12).digest()
