"""A game as a Gymnasium environment whose observations and actions are text."""

import string
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

from ...envs.adapters.base_env import OneGameEnv, level_in
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.batch.threads import in_turn
from ...envs.core.errors import whole_number
from ...envs.core.events import Event
from ...envs.core.task import Task
from ..puzzles import check_fresh, fresh_task
from ..solver.action_values import ActionValues
from ..solver.regrets import regret_of
from .dialogue import MAX_RETRIES, RETRIES, Dialogue
from .telling import teller_of

Info = dict[str, Any]
_NOTHING_TO_CHOOSE = "Continue"
_MOST_SOLVED = 15


class _Report(NamedTuple):
    reward: float
    terminated: bool
    truncated: bool
    illegal: bool
    success: bool


class AnyText(spaces.Text):
    """It holds every string, and samples short ones."""

    def __init__(self) -> None:
        super().__init__(sys.maxsize, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return super().sample(mask or (int(self.np_random.integers(10)), None))


class TextEnv(OneGameEnv, gymnasium.Env[str, str]):
    _batch: SingleAgentBatch

    def __init__(self, task: Task, graded: bool, retries: int, fresh: bool = False) -> None:
        self._fresh, task = fresh, fresh_task(task, 0) if fresh else task
        self._batch, self._graded, self._level = SingleAgentBatch(task, None), graded, 0
        self._values = {0: ActionValues.of(task.at(0))} if graded else {}
        """By level, the latest few."""
        retries = whole_number("retries", retries, 0, MAX_RETRIES)
        self._dialogue = Dialogue(teller_of(task.at(0)), task.game.idle_action, retries)
        self._batch.listeners, self._renderers = [self], []
        self.observation_space, self.action_space = AnyText(), AnyText()
        self._command, self._running, self._unpaid = np.zeros(1, np.int64), False, 0.0

    @property
    def instructions(self) -> str:
        """The rules with this episode's figures, and how to reply: a model's system prompt."""
        return self._dialogue.teller.instructions

    def restart(self) -> None:
        """Its batch calls this and `hear`."""
        if (level := self._batch.level_of(0)) != self._level:
            self._level, self._dialogue.teller = level, teller_of(self.task.at(level))
        self._dialogue.restart()

    def hear(self, events: Sequence[Event[Any]]) -> None:
        self._dialogue.hear(events)

    def _set(self, name: str, value: Any) -> None:
        if self._graded:
            self._values = {self._level: ActionValues.of(replace(self.task.at(self._level), **{name: value}))}
        super()._set(name, value)

    @in_turn
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, Info]:
        level = level_in(options)
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        if seed is None and (self._fresh or not self._begun):
            seed = int(self.np_random.integers(2**63))
        if self._fresh and seed is not None:
            self._batch.set_task(fresh_task(self.task, seed))
            self._values, self._dialogue.teller = {}, teller_of(self.task)
        self._seen = self._batch.begin([seed], level=level)
        return self._open()

    @in_turn
    def set_state(self, state: Any, seed: int | None = None) -> tuple[str, Info]:
        """Go on from `state`, and return what `reset` would. A seed redraws the dice and anything hidden."""
        self._seen = self._batch.play(self._batch.load(state, None if seed is None else [seed]))
        return self._open()

    def _open(self) -> tuple[str, Info]:
        self._begun = self._running = True
        self._unpaid, self._report = 0.0, _Report._make(self._batch.report.item(0)[:5])
        text, info = self._next_turn()
        if self._is_over:  # Gymnasium lets only a step end an episode.
            return f"{text}\n\nYour moves:\n1. {_NOTHING_TO_CHOOSE}", info | {"moves": [_NOTHING_TO_CHOOSE]}
        return text, info

    @in_turn
    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        """A reply that is asked for again plays nothing, earns nothing and has no regret."""
        if not self._running:
            raise self._not_running()
        move, complaint = (None, "") if self._is_over else self._dialogue.answer(action)
        verdict = {"invalid_reply": bool(complaint)} | ({"regret": self._regret(move)} if self._graded else {})
        if move is None and complaint:
            return complaint, 0.0, False, False, self._info() | verdict
        if move is not None:
            self._play(move)
        text, info = self._next_turn()
        reward, self._unpaid, self._running = self._unpaid, 0.0, not self._is_over
        return text, reward, self._report.terminated, self._report.truncated, info | verdict

    @property
    def _is_over(self) -> bool:
        return self._report.terminated or self._report.truncated

    def _play(self, action: int) -> None:
        self._command[0] = self._batch.check_action(0, action)
        self._batch.play(self._command, self._seen)
        self._report = _Report._make(self._batch.report.item(0)[:5])
        self._unpaid += self._report.reward

    def _next_turn(self) -> tuple[str, Info]:
        state, mask = self._batch.states[0], self._batch.mask[0]
        while not (is_over := self._is_over) and (action := self._dialogue.forced_action(state, mask)) is not None:
            self._play(action)
        return self._dialogue.open_turn(state, self._seen[0], None if is_over else mask), self._info()

    def _info(self) -> Info:
        info = {"moves": list(self._dialogue.prompt.moves.values()), "is_success": self._report.success}
        return info | {"level": self._level} if self.task.has_levels else info

    def _regret(self, action: int | None) -> float:
        if action is None:
            return 0.0
        if self._level not in self._values:
            kept = list(self._values.items())[-_MOST_SOLVED:]
            self._values = dict(kept) | {self._level: ActionValues.of(self.task.at(self._level))}
        [values] = self._values[self._level].in_states(self._batch.states)
        return regret_of(values, action)

    def render(self) -> None:
        """Its observations are its picture."""


def make_text(
    env_id: str, *, graded: bool = False, retries: int = RETRIES, fresh: bool = False, **env_kwargs: Any
) -> TextEnv:
    """The game as text. Turns with one legal move play themselves.

    A reply that names no one legal move is asked for again, up to `retries` times, and then the turn is wasted. If
    `graded`, the scenario is solved, and `info["regret"]` is what each move lost. If `fresh`, each episode is of a new
    puzzle, which follows from its seed. The keywords are `gymnasium.make`'s.
    """
    task = Task.of(env_id, **env_kwargs)
    if fresh:
        check_fresh(fresh, task, env_kwargs)
    return TextEnv(task, graded, retries, fresh)
