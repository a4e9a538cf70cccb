"""A batch of games of one scenario. Every environment, evaluation and window steps its games through this class."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Protocol
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from ..registry import import_game
from .columns import Columns
from .errors import QuestGymError, brief, whole_number
from .events import ACTED, Event, new_log, take_events
from .game import POINT, Game
from .layout import NOBODY, OUTSIDE, REPORT, UNDECIDED, setup_dtype, slot_dtype
from .loops import Command, Commands, Observations, game_loop
from .prepared import prepare
from .records import Records
from .recycling import Recycler
from .seeds import scramble, seed_keys
from .threads import Slicer

MAX_SHAPING = 100
_NO_LIMIT = np.iinfo(np.int64).max
_OPEN: WeakSet["Batch"] = WeakSet()


class Listener(Protocol):
    """Follows one game of a batch."""

    def restart(self) -> None: ...

    def hear(self, events: Sequence[Event[Any]], actions: Sequence[tuple[int, int]]) -> None:
        """What happened, and each action that was played, with its seat."""


class Batch:
    """`masks[seat]` and `reports[seat]` hold how each game stood when it last ran for that seat."""

    def __init__(
        self,
        source: str,
        scenario: object,
        size: int = 1,
        *,
        strict: bool = False,
        shaping: float = 0.0,
        shaping_discount: float = 1.0,
        max_episode_steps: int | None = None,
        threads: int = 1,
    ) -> None:
        self.source = source
        self.game: Game = import_game(source)
        self.scenario, tables, fingerprint = prepare(self.game, scenario)
        self.size = whole_number("num_envs", size, 1)
        self.strict = strict
        self.listeners: Sequence[Listener] = ()
        self.slots = np.zeros(size, slot_dtype(self.game))
        self.masks = [np.zeros((size, len(self.game.action_names)), np.int8) for _ in self.game.seats]
        self.reports = [np.zeros(size, REPORT) for _ in self.game.seats]
        self._slicer = Slicer(size, whole_number("threads", threads, 1))

        if not isinstance(shaping, Real) or not 0 <= shaping <= MAX_SHAPING:
            raise QuestGymError(f"shaping must be a weight from 0 to {MAX_SHAPING}, not {brief(shaping)}")
        if not isinstance(shaping_discount, Real) or not 0 <= shaping_discount <= 1:
            raise QuestGymError(f"shaping_discount must be from 0 to 1, not {brief(shaping_discount)}")
        unlimited = max_episode_steps in (None, -1)  # Gymnasium's two ways to say so.
        self.setups: Records = np.zeros(1, setup_dtype(self.game))
        self.setup.tables = tables
        self.setup.blank.actions[:] = UNDECIDED
        self.setup.blank.scenario = fingerprint
        self.setup.policies[:] = OUTSIDE
        self.setup.autoreset_seat = NOBODY
        self.setup.shaping = round(shaping * POINT)
        self.setup.shaping_decay = round((1 - shaping_discount) * POINT)
        self.setup.max_steps = _NO_LIMIT if unlimited else whole_number("max_episode_steps", max_episode_steps, 1)
        self._attach()

    def _attach(self) -> None:
        """Make what cannot be pickled."""
        self._kernel = game_loop(self.game)
        self.no_log = new_log(self.game.state, 0)
        self._log = new_log(self.game.state, 2)  # It grows when it is first used.
        _OPEN.add(self)
        self._shape = (self.size, len(self.game.features))
        self._fresh = Recycler(self._shape).array
        self.info_columns = {name: self.slots["state"][name] for name in self.game.info_fields}

    def __getstate__(self) -> dict[str, Any]:
        unpicklable = ("game", "_kernel", "_fresh", "no_log", "_log", "info_columns")
        return {name: value for name, value in vars(self).items() if name not in unpicklable}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.game = import_game(self.source)
        # An unpickled array has lost its record type, and may stand in read-only memory.
        self.slots = np.array(self.slots).view(slot_dtype(self.game))
        self.setups = np.array(self.setups).view(setup_dtype(self.game))
        self.reports = [np.array(reports).view(REPORT) for reports in self.reports]
        self.masks = [np.array(masks) for masks in self.masks]
        self._attach()

    @property
    def setup(self) -> Any:
        return self.setups[0]

    def close(self) -> None:
        self._slicer.close()

    def commands(self, command: int, where: NDArray[np.bool_] | None = None) -> Commands:
        """The same command for every game, or only for some."""
        return np.full(self.size, command, np.int64) if where is None else np.where(where, command, Command.LEAVE)

    def run(
        self, seat: int, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Carry out checked commands, and return what `seat` sees: in a fresh array, unless one is given.

        An action is judged by the seat's mask as it stands, so a seat must have looked since the game last changed.
        """
        if observations is None:
            observations = self._fresh()
        masks, reports = self.masks[seat], self.reports[seat]
        if self._slicer.threads == 1 and not self.listeners:
            self._kernel(self.slots, self.setups, seat, commands, observations, masks, reports, self.no_log)
            if columns:
                columns.fill(slice(0, self.size))
            return observations

        def work(rows: slice, log: Records = self.no_log) -> None:
            outputs = observations[rows], masks[rows], reports[rows]
            self._kernel(self.slots[rows], self.setups, seat, commands[rows], *outputs, log)
            if columns:
                columns.fill(rows)

        if not self.listeners:
            self._slicer.run(work)
        for i, listener in enumerate(self.listeners):
            before = self.slots[i].copy(), masks[i].copy(), reports[i].copy()
            resets = (
                commands[i] >= 0 and seat == self.setup.autoreset_seat and (before[2].terminated or before[2].truncated)
            )
            work(slice(i, i + 1), self._log)
            while (events := take_events(self._log)) is None:  # The same step again, into a longer log.
                self.slots[i], masks[i], reports[i] = before
                self._log = new_log(self.game.state, 4 * len(self._log))
                work(slice(i, i + 1), self._log)
            if resets or commands[i] in (Command.BEGIN, Command.BEGIN_NEXT):
                listener.restart()
            actions = [(int(event.actor), int(event.amount)) for event in events if event.kind == ACTED]
            listener.hear([event for event in events if event.kind != ACTED], actions)
        return observations

    def check_action(self, seat: int, action: Any) -> int:
        """One game's action as a plain int. Compiled code has no bounds checks, so every action passes a check."""
        if type(action) is not int:
            if not is_integer(action):
                raise self._outside_the_space(action)
            action = int(action)
        if not 0 <= action < len(self.game.action_names):
            raise self._outside_the_space(action)
        if self.strict and not self.masks[seat][0, action]:
            raise self._illegal(action, "")
        checked: int = action
        return checked

    def check_actions(self, seat: int, actions: Any, where: NDArray[np.bool_] | None = None) -> Commands:
        """A batch of actions as commands. Only those `where` it says are played, or can be illegal."""
        try:
            array = np.asarray(actions)
        except ValueError:
            raise self._outside_the_space(actions) from None
        if array.shape != (self.size,):
            raise QuestGymError(f"expected one action for each of {self.size} games, not the shape {array.shape}")
        if array.dtype.kind not in "iu":
            raise self._outside_the_space(actions)
        commands = array.astype(np.int64)
        unsigned = commands.view(np.uint64)
        if unsigned[unsigned.argmax()] >= len(self.game.action_names):
            raise self._outside_the_space(array[unsigned >= len(self.game.action_names)][0].item())
        if self.strict:
            illegal = self.masks[seat][np.arange(self.size), commands] == 0
            if seat == self.setup.autoreset_seat:
                illegal &= ~(self.reports[seat]["terminated"] | self.reports[seat]["truncated"])
            for i in np.flatnonzero(illegal if where is None else illegal & where):
                raise self._illegal(commands[i], f" in game {i}")
        return commands if where is None else np.where(where, commands, Command.LEAVE)

    def _outside_the_space(self, action: object) -> QuestGymError:
        last = len(self.game.action_names) - 1
        return QuestGymError(f"an action is a whole number from 0 to {last}, not {brief(action)}")

    def _illegal(self, action: int, place: str) -> QuestGymError:
        return QuestGymError(f"action {action} ({self.game.action_names[action]}) is masked{place}, and strict=True")

    def load(self, state: object, seeds: Sequence[int] | None) -> Commands:
        """Take over copies of `slots`, and return the commands that bring the outputs up to date."""
        slots: Records = np.atleast_1d(state) if isinstance(state, np.ndarray | np.void) else np.zeros(0)
        if slots.dtype != self.slots.dtype:
            raise QuestGymError(f"set_state takes what get_state of {self.game.title} returned")
        if slots.shape not in ((1,), self.slots.shape):
            raise QuestGymError(f"set_state got {slots.size} states for {self.size} games")
        if (slots["scenario"] != self.setup.blank.scenario).any():
            raise QuestGymError("set_state got a state of another scenario")
        keys = None if seeds is None else seed_keys(seeds)
        loaded = np.empty_like(self.slots)
        loaded[:] = slots
        if self._run_aside(loaded, self.setups, 0, Command.CHECK)["illegal"].any():
            raise QuestGymError(f"set_state got a state that no game of {self.game.title} can be in")
        self.slots[:] = loaded
        for listener in self.listeners:
            listener.restart()
        if keys is None:
            return self.commands(Command.LOOK)
        self.slots["seed"] = keys
        return self.commands(Command.REDRAW)

    def peek(self, seat: int) -> Records:
        """Copies of the games for an agent to search: no dice, hidden fact or waiting action is the real one."""
        slots, setups = self.slots.copy(), self.setups.copy()
        slots["seed"] = scramble(slots["seed"], slots["seats"]["steps"][:, seat])
        slots["actions"] = UNDECIDED
        setups["policies"] = OUTSIDE
        self._run_aside(slots, setups, seat, Command.REDRAW)
        slots["turn"][slots["turn"] != NOBODY] = seat
        return slots

    def _run_aside(self, slots: Records, setups: Records, seat: int, command: Command) -> Records:
        """Run copies of the games, leaving this batch as it is. Returns their reports."""
        observations, masks, reports = np.empty(self._shape, np.float32), self.masks[0].copy(), self.reports[0].copy()
        self._kernel(slots, setups, seat, self.commands(command), observations, masks, reports, self.no_log)
        return reports

    def columns(self, seat: int) -> Columns:
        """For `run` to fill."""
        return Columns(self.game, self.slots, self.masks[seat], self.reports[seat])

    def info(self, seat: int) -> dict[str, Any]:
        """The `info` of every game, as fresh columns."""
        reports = self.reports[seat]
        return {
            "action_mask": self.masks[seat].copy(),
            "illegal_action": reports["illegal"].copy(),
            "is_success": reports["success"].copy(),
            **{name: column.copy() for name, column in self.info_columns.items()},
        }


def scenario_of(state: object) -> Any:
    """The scenario that a state from `get_state` belongs to, if this process has games of it open."""
    if isinstance(state, np.ndarray | np.void):
        for batch in list(_OPEN):
            if state.dtype == batch.slots.dtype and np.all(state["scenario"] == batch.setup.blank.scenario):
                return batch.scenario
    return None


def is_integer(action: Any) -> bool:
    """Whether it is a Python or NumPy integer, or an array or tensor of one with no axes. A bool is not."""
    if isinstance(action, int):
        return not isinstance(action, bool)
    return getattr(action, "ndim", None) == 0 and np.asarray(action).dtype.kind in "iu"
