"""Users' functions and `Agent`s as actors. Each must play in any batch as it would in a plain loop over episodes."""

import inspect
from collections.abc import Callable
from copy import copy, deepcopy
from typing import Any

import numpy as np

from ..envs.core.batch.actions import is_integer
from ..envs.core.batch.actor import Actions, Actor, Batching, Turn
from ..envs.core.errors import QuestGymError, brief, summary
from ..envs.core.game import Game
from .agent import Agent
from .memory_check import Reach

FLAGS = {"episode_start", "active"}
"""The parts of a turn that an agent's `act` may take as keywords."""


class FunctionActor(Actor):
    """A plain `act(obs, mask) -> int`. It may remember things, and cannot be told which game it is in."""

    batching = Batching.NONE
    _is_shared = False

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.function, self._name = function, name

    def for_games(self, count: int | None, in_step: bool) -> Actor:
        actor = copy(self)
        actor._is_shared = not in_step and (count or 1) > 1
        return actor

    def choose(self, turn: Turn) -> Actions:
        rows = turn.active.nonzero()[0].tolist()
        if not (self._is_shared and rows):
            return self._answers(turn, rows)
        # If it changes anything, it is asked about the first game again, with the same luck.
        rewind = (before := Reach(self.function)).rewinder()
        actions, after = self._answers(turn, rows), Reach(self.function)
        if before.state != after.state:
            go_on = after.rewinder()
            for _ in range(2):  # Or it might count to a divisor of the number of games.
                rewind()
                if self._answers(turn, rows[:1])[rows[0]] != actions[rows[0]]:
                    advice = "make it an Agent with a reset, which is copied for each game"
                    raise QuestGymError(
                        f"{self._name} keeps a memory, which the games of a batch would share; {advice}"
                    )
            go_on()
        return actions

    def _answers(self, turn: Turn, rows: list[int]) -> Actions:
        actions, count = np.zeros(len(turn.masks), np.int64), turn.masks.shape[1]
        for row in rows:
            action = self.function(turn.observations[row].copy(), turn.masks[row].copy())
            if not is_integer(action) or not 0 <= action < count:
                raise QuestGymError(f"{self._name} returned {brief(action)}, not an action from 0 to {count - 1}")
            actions[row] = action
        return actions


class AgentActor(Actor):
    """Any object with `act`, which is handed every row. One with a `reset` or an `episode_start` has a memory."""

    _is_single = _in_step = _has_begun = False

    def __init__(self, agent: Any, game: Game, name: str) -> None:
        self.agent, self._name, self.needs_state = agent, name, bool(getattr(agent, "needs_state", False))
        self._takes = inspect.signature(agent.act).parameters.keys() & FLAGS
        self._resets = hasattr(agent, "reset") and getattr(agent.reset, "__func__", None) is not Agent.reset
        if "episode_start" in self._takes:
            knows_when_it_moves = "active" in self._takes or game.is_simultaneous
            self.batching = Batching.ANY if knows_when_it_moves else Batching.IN_STEP
        elif self._resets:
            self.batching = Batching.IN_STEP

    def for_games(self, count: int | None, in_step: bool) -> Actor:
        if self.batching == Batching.IN_STEP and not in_step:
            return _CopyForEachGame([self.with_own_agent().for_games(1, True) for _ in range(count or 1)])
        actor = copy(self)
        actor._is_single, actor._in_step, actor._has_begun = count is None, in_step, False
        return actor

    def with_own_agent(self) -> Actor:
        try:
            return deepcopy(self) if self._resets or "episode_start" in self._takes else self
        except Exception as error:  # Copying can fail in almost any way.
            advice = "let its act take episode_start and active, and keep its memory by row"
            raise QuestGymError(f"{self._name} cannot be copied for each game ({summary(error)}); {advice}") from error

    def start(self, turn: Turn) -> None:
        if self._resets and (self._in_step or not self._has_begun or turn.episode_start.all()):
            self.agent.reset(turn.seeds.tolist())
        self._has_begun = True

    def choose(self, turn: Turn) -> Any:
        rows = 0 if self._is_single else slice(None)
        given = [turn.observations[rows].copy(), turn.masks[rows].copy()]
        if self.needs_state:
            given.append(turn.states[rows])
        actions = self.agent.act(*given, **{name: getattr(turn, name)[rows].copy() for name in self._takes})
        return [actions] if self._is_single else actions


class _CopyForEachGame(Actor):
    def __init__(self, copies: list[Actor]) -> None:
        self._copies, self.needs_state = copies, copies[0].needs_state

    def choose(self, turn: Turn) -> list[Any]:
        actions: list[Any] = [0] * len(self._copies)
        for row in turn.active.nonzero()[0].tolist():
            own = Turn._make(part if part is None else part[row : row + 1] for part in turn)
            actions[row] = np.squeeze(self._copies[row].act(own))
        return actions
