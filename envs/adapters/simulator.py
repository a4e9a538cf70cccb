"""The step as pure functions on batches of states, for tree search."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from ..core.batch.actions import checked_actions, checked_levels, refuse_masked
from ..core.batch.batch import Batch
from ..core.batch.dtypes import EVERY_SEAT, Command, slot_dtype
from ..core.batch.kernels import Commands
from ..core.batch.seeds import seed_keys, seeds_for
from ..core.batch.single_agent import SingleAgentBatch
from ..core.batch.states import checked_slots
from ..core.batch.threads import in_turn
from ..core.errors import QuestGymError, brief, whole_number
from ..core.limits import MAX_GAMES
from ..core.records import Records, as_bytes
from ..core.task import Task
from .base_env import Described, observation_space
from .multi_agent import NO_OPPONENT


@dataclass(frozen=True, eq=False)
class State:
    """Some games, a row for each. For all seats, every array but `games` and `level` is (games, seats, ...)."""

    games: Records
    """As `get_state` gives them, but read-only."""
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    reward: NDArray[np.float64]
    """Of the step that led here."""
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    is_success: NDArray[np.bool_]
    to_move: NDArray[np.bool_]

    @property
    def level(self) -> NDArray[np.int64]:
        return self.games["level"].copy()

    def __len__(self) -> int:
        return len(self.games)

    def take(self, rows: ArrayLike) -> "State":
        """Those rows, which may repeat; or those where a mask is true."""
        try:
            picked = np.arange(len(self))[rows].ravel()  # type: ignore[index]
        except (IndexError, ValueError):
            raise QuestGymError(f"take needs a list of rows below {len(self)}, not {brief(rows)}") from None
        whole_number("the number of rows", len(picked), 0, MAX_GAMES)
        outputs = (getattr(self, each.name).take(picked, axis=0) for each in fields(self)[1:])
        taken = State(_read_only(as_bytes(self.games).take(picked).view(self.games.dtype)), *outputs)
        return _vouched(taken, vars(self).get("_checked_for"))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is checked again when it is used."""
        return State, tuple(getattr(self, each.name) for each in fields(self))

    def __repr__(self) -> str:
        return f"<the state of {len(self):,} games>"


def _read_only(slots: Records) -> Records:
    """Through a view that NumPy will not make writeable again."""
    return np.frombuffer(slots.view(np.uint8).data.toreadonly(), slots.dtype)


def _vouched(state: State, levels: Records | None) -> State:
    """Its games are sound for those levels. `replace` and a pickle both drop this mark."""
    vars(state)["_checked_for"] = levels
    return state


def compiled_batch(task: Task, all_seats: bool, keywords: Mapping[str, Any], whose: str) -> Batch:
    """One game, of which no seat is played in Python."""
    if all_seats and keywords.get("opponent") is not None:
        raise QuestGymError(NO_OPPONENT)
    if not (all_seats or task.opponent is None or task.compiled_opponent):
        names = ", ".join(task.game.policies)
        raise QuestGymError(f"{whose} opponent is one of {names}; for another, play it with all_seats=True")
    return Batch(task, seat=EVERY_SEAT) if all_seats else SingleAgentBatch(task)


class Simulator(Described):
    """No call changes a state that it is given."""

    def __init__(self, env_id: str, all_seats: bool, **keywords: Any) -> None:
        self._batch = compiled_batch(Task.of(env_id, **keywords), all_seats, keywords, "a simulator's")
        task = self._batch.task
        self._seats, self._lock = [self._batch.width] * bool(all_seats), self._batch.lock
        self.single_observation_space = observation_space(task.game)
        self.single_action_space = spaces.Discrete(len(task.game.action_names))

    def reset(self, seeds: Iterable[int], level: ArrayLike | None = None) -> State:
        """The games that a vector environment begins for this list of seeds. `level` is one for all, or one each."""
        if not isinstance(seeds, Iterable):
            raise QuestGymError(f"reset takes a list with a seed for each game, not {brief(seeds)}")
        keys = seed_keys(seeds if isinstance(seeds, np.ndarray) else islice(seeds, MAX_GAMES + 1))
        slots = np.zeros(whole_number("the number of seeds", len(keys), 0, MAX_GAMES), slot_dtype(self._batch.game))
        slots["seed"] = keys
        if level is not None:
            slots["level"], slots["keeps_level"] = checked_levels(self.task, level, len(slots)), True
        return self._run(slots, Command.BEGIN)

    def step(self, state: State, actions: ArrayLike) -> State:
        """A game that has ended stays as it is, with no reward."""
        slots, game = self._checked(state, "step"), self._batch.game
        commands = checked_actions(game, actions, len(slots), *self._seats)
        if self.task.strict:
            now = self._run(slots, Command.LOOK)
            counts = (now.to_move & ~now.terminated & ~now.truncated).ravel()
            refuse_masked(game, commands, now.action_mask.reshape(len(commands), -1), counts, self._batch.width)
        return self._run(slots, commands)

    def redraw(self, state: State, seeds: int | Iterable[int]) -> State:
        """With other luck to come, and other hidden facts. What the player sees is the same."""
        slots = self._checked(state, "redraw")
        slots, is_an_array = as_bytes(slots).copy().view(slots.dtype), getattr(seeds, "shape", None) == slots.shape
        slots["seed"] = seed_keys(seeds if is_an_array else seeds_for(seeds, len(slots)))  # type: ignore[arg-type]
        return self._run(slots, Command.REDRAW, state.reward)

    def state_of(self, games: object) -> State:
        """From what an environment's `get_state` gave, or what an agent that `needs_state` is handed."""
        return self._run(checked_slots(self._batch.game, self._batch.levels, games, "state_of"), Command.LOOK, 0.0)

    def _checked(self, state: State, taker: str) -> Records:
        if not isinstance(state, State):
            raise QuestGymError(f"{taker} takes a state from reset, step, redraw or state_of, not {brief(state)}")
        if vars(state).get("_checked_for") is self._batch.levels:
            return state.games
        return checked_slots(self._batch.game, self._batch.levels, state.games, taker)

    @in_turn
    def _run(self, sources: Records, commands: Commands | int, reward: Any = None) -> State:
        batch, shape = self._batch, (len(sources), *self._seats)
        commands = np.full(len(sources) * batch.width, commands, np.int64) if isinstance(commands, int) else commands
        slots, seen, columns = batch.run_on_copies(sources, batch.seat, commands)
        flags = columns.terminated, columns.truncated, columns.success, columns.to_move
        outputs: list[Any] = [
            each.reshape(*shape, *each.shape[1:]) for each in (seen, columns.masks, columns.rewards, *flags)
        ]
        if reward is not None:
            outputs[2][...] = reward
        return _vouched(State(_read_only(batch.signed(slots)), *outputs), batch.levels)
