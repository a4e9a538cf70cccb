"""A small scenario as a table, in the form of Gymnasium's FrozenLake and Taxi."""

from functools import cached_property
from typing import Any, NoReturn

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ..core import metering
from ..core.batch.actions import checked_action
from ..core.batch.dtypes import slot_dtype
from ..core.batch.kernels import Observations
from ..core.errors import QuestGymError, unknown, whole_number
from ..core.game import POINT, WASTED, Mask, Result
from ..core.registry import entry_of
from ..core.task import Task
from ..display.presenter import Presenter
from ..exact.model import Model
from ..exact.numbering import Numbering
from ..exact.positions import FIRST, spans
from ..exact.transitions import transitions_of
from .base_env import warn_of_options

Row = list[tuple[float, int, float, bool]]
_ENDINGS = {Result.WON: "won", Result.LOST: "lost", Result.DRAWN: "drawn", Result.TIMED_OUT: "out of time"}


class TabularEnv(gymnasium.Env[Any, Any]):
    """Its states are those of a `Numbering`."""

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 2}  # noqa: RUF012

    def __init__(self, game: str, scenario: object, render_mode: str | None = None, **keywords: Any) -> None:
        if render_mode not in (None, "ansi"):
            raise QuestGymError(unknown("render_mode", str(render_mode), ["ansi"]))
        metering.consult(metering.SOLVER)
        self._numbering = numbering = Numbering(Model(Task.of(entry_of(game, ""), scenario=scenario, **keywords)))
        self._positions, self._states, self._owed = numbering.positions, numbering.states, numbering.owed
        model, graph = numbering.model, numbering.model.graph
        self.action_names, self.render_mode = model.game.action_names, render_mode
        self.initial_state_distrib = np.bincount(numbering.first_states, numbering.first_odds, len(self._positions))
        self._starts = numbering.first_states, np.cumsum(numbering.first_odds)

        self._transitions = transitions_of(model, spans(graph.first_choice, model.decisions)[1])
        self._first_transition = np.searchsorted(self._transitions.choices, np.arange(len(graph.actions) + 1))
        states, choices = spans(graph.first_choice, self._positions)
        is_legal = graph.actions[choices] != WASTED
        self._masks = np.zeros((len(self._positions), len(self.action_names)), np.int8)
        self._masks[states[is_legal], graph.actions[choices[is_legal]]] = 1
        self._masks[self._positions < FIRST, model.game.idle_action] = 1
        firsts, wasted = graph.first_choice[self._positions, None], graph.first_choice[self._positions + 1, None] - 1
        self._choices = np.where(self._masks, firsts + self._masks.cumsum(axis=1) - 1, wasted)

        self.observation_space = spaces.Discrete(len(self._positions))
        self.action_space = spaces.Discrete(len(self.action_names))
        self.s: int | None = None
        """The state that the game is in."""

    @property
    def _model(self) -> Model:
        return self._numbering.model

    @cached_property
    def P(self) -> dict[int, dict[int, Row]]:  # noqa: N802
        """`P[state][action]` lists `(probability, next state, reward, terminated)`. Illegal actions share one list."""
        table = {}
        for state, choices in enumerate(self._choices.tolist()):
            rows = {choice: self._row(state, choice) for choice in set(choices)}
            table[state] = {action: rows[choice] for action, choice in enumerate(choices)}
        return table

    def _row(self, state: int, choice: int) -> Row:
        if (position := self._positions[state]) < FIRST:
            return [(1.0, int(self._states[position]), int(self._owed[state]) / POINT, True)]
        _, targets, odds, rewards = self._transitions.take(slice(*self._first_transition[choice : choice + 2]))
        columns = odds, self._states[targets], (rewards + self._owed[state]) / POINT, targets < FIRST
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        """`options={"state": s}` begins there."""
        warn_of_options(options, ["state"])
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        if options and "state" in options:
            self.s = self._checked(options["state"])
        else:
            self.s = int(self._starts[0][self._draw(self._starts[1])])
        return self.s, self._info(self.s, 1.0, False)

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, action = self._current(), checked_action(self._model.game, action)
        if meter := metering.meter:
            meter.count(self._model.task, 1, 1)
        target, odds, reward = self._positions[state], 1.0, self._owed[state]
        if target >= FIRST:
            each, choice = self._transitions, self._choices[state, action]
            first = self._first_transition[choice]
            drawn = first + self._draw(each.odds[first : self._first_transition[choice + 1]].cumsum())
            target, odds, reward = each.targets[drawn], float(each.odds[drawn]), reward + each.rewards[drawn]
        self.s = int(self._states[target])
        info = self._info(self.s, odds, not self._masks[state, action])
        return self.s, int(reward) / POINT, bool(target < FIRST), False, info

    def _draw(self, cumulative: NDArray[np.float64]) -> int:
        return int(cumulative.searchsorted(self.np_random.random() * cumulative[-1]))

    def _info(self, state: int, odds: float, was_illegal: bool) -> dict[str, Any]:
        won = bool(self._positions[state] == Result.WON.value)
        return {
            "prob": odds,
            "action_mask": self._masks[state].copy(),
            "illegal_action": was_illegal,
            "is_success": won,
        }

    def _current(self) -> int:
        if self.s is None:
            raise ResetNeeded("call reset() first")
        return self._checked(self.s)

    def _checked(self, state: object) -> int:
        return whole_number("a state", state, 0, len(self._positions) - 1)

    def render(self) -> Any:
        return self.describe(self._current()) + "\n" if self.render_mode else None

    def action_mask(self, state: int) -> Mask:
        mask: Mask = self._masks[self._checked(state)].copy()
        return mask

    def describe(self, state: int) -> str:
        """In words."""
        if (position := self._positions[self._checked(state)]) < FIRST:
            return f"The game is over, and {_ENDINGS[Result(position)]}."
        status = Presenter(self._model.batch).narrator.status(self._model.states(np.array([position]))[0])
        return f"{status}\nThis is the first decision." if self._owed[state] else status

    def observation(self, state: int) -> Observations:
        """What the game's own environment shows there, and so what a bot is given. An ending shows zeros."""
        position, blank = self._positions[[self._checked(state)]], np.zeros(len(self._model.game.features), np.float32)
        return next((sight.observations[0].copy() for sight in self._model.look(position[position >= FIRST])), blank)

    def quantities(self, state: int) -> dict[str, float]:
        """That observation by name, in the game's own units."""
        pairs = zip(self._model.game.features.items(), self.observation(state).tolist(), strict=True)
        return {name: round(value * feature.scale, 4) for (name, feature), value in pairs}

    def features(self, state: int) -> NoReturn:
        raise QuestGymError("for a state's figures, call quantities(state); for the scaled ones, observation(state)")

    def state_of(self, game: Any) -> int:
        """For what the game's own environment gives from `get_state()`, at a decision."""
        slots = np.atleast_1d(game)
        is_one = slots.dtype == slot_dtype(self._model.game) and slots.shape == (1,)
        if not is_one or (state := int(self._numbering.states_of(slots["state"])[0])) < 0:
            raise QuestGymError("state_of takes what get_state() gives at a decision of this scenario")
        return state
