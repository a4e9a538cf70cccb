"""Games of one task. Every environment, evaluation and window steps its games through this class."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .. import metering
from ..errors import QuestGymError, whole_number
from ..events import Event, new_log, take_events
from ..game import POINT
from ..limits import MAX_EPISODE_STEPS, MAX_GAMES, MAX_WORKERS
from ..records import Records
from ..task import Task
from .actions import checked_action, checked_actions, masked
from .buffer_pool import BufferPool
from .columns import Columns
from .dtypes import NOBODY, OUTSIDE, REPORT, UNDECIDED, setup_dtype, slot_dtype
from .kernels import Command, Commands, Observations, check_kernel, step_kernel
from .seeds import scramble, seed_keys
from .states import Origin, with_origin
from .threads import ALONE, Lock, ThreadPool


class Listener(Protocol):
    """Follows one game of a batch."""

    def restart(self) -> None: ...

    def hear(self, events: Sequence[Event[Any]]) -> None:
        """The game's own events, and the core's among them."""


class Batch:
    """`masks[seat]` and `reports[seat]` hold how each game stood when it last ran for that seat."""

    _compile = staticmethod(step_kernel)

    def __init__(self, task: Task, size: int = 1, *, threads: int = 1) -> None:
        self.game = task.game
        self.size = whole_number("num_envs", size, 1, MAX_GAMES)
        self.lock = Lock()
        """For whoever lets several threads at this batch."""
        self.listeners: Sequence[Listener] = ()
        self._heard: dict[int, list[list[Event[Any]]]] = {}
        """For each seat that needs them, each game's events since that seat last took them."""
        self._pool = ThreadPool(self.size, whole_number("threads", threads, 1, MAX_WORKERS))
        self._setups: Records = np.zeros(1, setup_dtype(self.game))
        self._setup.blank.actions[:] = UNDECIDED
        self._setup.policies[:] = OUTSIDE
        self._setup.autoreset_seat = NOBODY
        self.scenario: Any = None
        self.take_up(task)
        self._slots = np.zeros(size, slot_dtype(self.game))
        self.masks = [np.zeros((size, len(self.game.action_names)), np.int8) for _ in self.game.seats]
        self.reports = [np.zeros(size, REPORT) for _ in self.game.seats]
        self._attach()

    def take_up(self, task: Task) -> None:
        """Go on with another task of this game. If its scenario is another, every game must then begin again."""
        setup, discount = self._setup, task.shaping_discount
        if task.shaping and discount is None:
            why = "or shaping would pay a learner that discounts to sit on a lead"
            raise QuestGymError(f"shaping needs shaping_discount, set to your learner's gamma, {why}")
        if task.scenario is not self.scenario:
            setup.tables, setup.blank.scenario = task.prepared()
        setup.shaping, setup.shaping_decay = round(task.shaping * POINT), round((1 - (discount or 0)) * POINT)
        setup.max_steps = task.max_episode_steps or MAX_EPISODE_STEPS
        self.task, self.scenario = task, task.scenario

    def _attach(self) -> None:
        """Make what cannot be pickled."""
        self._kernel = self._compile(self.game)
        self._no_log = new_log(self.game.state, 0)
        self._log = new_log(self.game.state, 2)  # It grows when it is first used.
        self._no_columns = Columns(self.game, 0).arrays
        self._shape = (self.size, len(self.game.features))
        self._fresh = BufferPool(self._shape).array
        self.slot_bytes = self._slots.view(np.uint8).reshape(self.size, -1)
        self.info_columns = {name: self.states[name] for name in self.game.info_fields}

    def __getstate__(self) -> dict[str, Any]:
        unpicklable = ("game", "_kernel", "_fresh", "_no_log", "_log", "_no_columns", "slot_bytes", "info_columns")
        with self.lock:
            state = {name: value for name, value in vars(self).items() if name not in unpicklable}
            return state | deepcopy({name: state[name] for name in ("_slots", "_setups", "masks", "reports")})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.game = self.task.game
        # An unpickled array has lost its record type, and may stand in read-only memory.
        self._slots = np.array(self._slots).view(slot_dtype(self.game))
        self._setups = np.array(self._setups).view(setup_dtype(self.game))
        self.reports = [np.array(reports).view(REPORT) for reports in self.reports]
        self.masks = [np.array(masks) for masks in self.masks]
        self._attach()

    @property
    def _setup(self) -> Any:
        return self._setups[0]

    @property
    def tables(self) -> Any:
        return self._setup.tables

    def decay(self, seat: int) -> NDArray[np.int64]:
        """What a seat's reward loses to `shaping_discount` at each of its steps, in `POINT`s."""
        report = self.reports[seat]
        return np.asarray((report["shaped_score"] - report["score"]) * self._setup.shaping_decay // POINT)

    @property
    def states(self) -> Records:
        """Each game's own record, live."""
        return self._slots["state"]

    @property
    def turns(self) -> NDArray[np.int64]:
        """The seat whose action each game needs next, or `NOBODY`."""
        return self._slots["turn"]

    @property
    def has_waiting_actions(self) -> bool:
        """Whether some seat's action waits for the other seats' before it is played."""
        return bool((self._slots["actions"] != UNDECIDED).any())

    def close(self) -> None:
        self._pool.close()

    def commands(self, command: int, where: NDArray[np.bool_] | None = None) -> Commands:
        """The same command for every game, or only for some."""
        return np.full(self.size, command, np.int64) if where is None else np.where(where, command, Command.LEAVE)

    def begin_commands(self, seeds: Sequence[int | None], where: NDArray[np.bool_] | None = None) -> Commands:
        """To start new episodes, everywhere or only `where`. A game with no seed goes on from its last one."""
        commands = self.commands(Command.LOOK)
        rows = np.arange(self.size) if where is None else np.flatnonzero(where)
        seeded = [row for row in rows.tolist() if seeds[row] is not None]
        self._slots["seed"][seeded] = seed_keys(seed for row in seeded if (seed := seeds[row]) is not None)
        commands[rows] = Command.BEGIN_NEXT
        commands[seeded] = Command.BEGIN
        return commands

    def step(self, commands: Mapping[int, Commands], observations: Mapping[int, Observations]) -> None:
        """Carry out checked commands of any of the seats, and write what each seat in `observations` then sees."""
        for seat, each in commands.items():
            self.run(seat, each, observations[seat])
        *earlier, last = commands
        changed = commands[last] != Command.LEAVE
        for seat in earlier:
            changed |= commands[seat] != Command.LEAVE
        looks = self.commands(Command.LOOK, changed)
        for seat in observations.keys() - {last}:
            self.run(seat, looks, observations[seat])

    def run(
        self, seat: int, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """One seat's part of a step. Returns what it sees: in a fresh array, unless one is given.

        An action is judged by the seat's mask as it stands, so a seat must have looked since the game last changed.
        """
        if meter := metering.meter:
            meter.count(self.task, int(np.count_nonzero(commands >= 0)), self.size)
        if observations is None:
            observations = self._fresh()
        arguments = (
            *(self._slots, self._setups, seat, commands, observations, self.masks[seat], self.reports[seat]),
            *(self._no_log, columns.arrays if columns else self._no_columns),
        )
        if self.listeners or self._heard:
            for i in range(self.size) if self.listeners else np.flatnonzero(commands != Command.LEAVE).tolist():
                self._run_aloud(i, seat, commands, observations)
            if columns:
                self.fill(seat, columns)
        else:
            self._pool.run(self._kernel, *arguments)
        return observations

    def _run_aloud(self, i: int, seat: int, commands: Commands, seen: Observations) -> None:
        row, command = slice(i, i + 1), commands.item(i)
        slots, masks, reports = self._slots[row], self.masks[seat][row], self.reports[seat][row]
        before = slots.tobytes(), masks.tobytes(), reports.tobytes()
        resets = command >= 0 and seat == self._setups["autoreset_seat"].item(0) and self.ended_for(seat)[i]
        while True:
            outputs = seen[row], masks, reports, self._log, self._no_columns
            self._kernel(slots, self._setups, seat, commands[row], *outputs, ALONE, True)
            if (events := take_events(self._log)) is not None:
                break
            # The same step again, into a longer log.
            for now, then in zip((slots, masks, reports), before, strict=True):
                now.view(np.uint8)[:] = np.frombuffer(then, np.uint8)
            self._log = new_log(self.game.state, 4 * len(self._log))
        begins = resets or command in (Command.BEGIN, Command.BEGIN_NEXT)
        for heard in self._heard.values():
            heard[i] = events if begins else heard[i] + events
        if self.listeners:
            if begins:
                self.listeners[i].restart()
            self.listeners[i].hear(events)

    def ended_for(self, seat: int) -> NDArray[np.bool_]:
        ended: NDArray[np.bool_] = self.reports[seat]["terminated"] | self.reports[seat]["truncated"]
        return ended

    def _resets(self, seat: int) -> NDArray[np.bool_]:
        """Where the seat's next action is ignored, and begins an episode."""
        return self.ended_for(seat) & bool(seat == self._setup.autoreset_seat)

    def check_action(self, seat: int, action: Any) -> int:
        """One game's action as a command."""
        command = checked_action(self.game, action)
        if self.task.strict and not self.masks[seat][0, command]:
            raise masked(self.game, command)
        return command

    def check_actions(self, seat: int, actions: Any, where: NDArray[np.bool_] | None = None) -> Commands:
        """A batch of actions as commands. Only those `where` it says are played, or can be illegal."""
        commands = checked_actions(self.game, actions, self.size)
        if self.task.strict:
            illegal = (self.masks[seat][np.arange(self.size), commands] == 0) & ~self._resets(seat)
            for i in np.flatnonzero(illegal if where is None else illegal & where):
                raise masked(self.game, commands[i], f" in game {i}")
        return commands if where is None else np.where(where, commands, Command.LEAVE)

    def copy_slots(self, rows: Sequence[int] | NDArray[np.intp] | slice = slice(None)) -> Records:
        """By bytes, which NumPy copies many times faster than it does nested records."""
        slots: Records = np.array(self.slot_bytes[rows]).view(self._slots.dtype)
        return slots[:, 0]

    def get_state(self) -> Records:
        """Copies of the games, for `load`."""
        return with_origin(self.copy_slots(), Origin(self.scenario, None, self.task.opponent_name))

    def load(self, state: object, seeds: Sequence[int] | None) -> Commands:
        """Check and take over states from outside, and return the commands that bring the outputs up to date."""
        slots: Records = np.atleast_1d(state) if isinstance(state, np.ndarray | np.void) else np.zeros(0)
        if slots.dtype != self._slots.dtype:
            raise QuestGymError(f"set_state takes what get_state of {self.game.title} returned")
        if slots.shape not in ((1,), self._slots.shape):
            raise QuestGymError(f"set_state got {slots.size} states for {self.size} games")
        if (slots["scenario"] != self._setup.blank.scenario).any():
            raise QuestGymError("set_state got a state of another scenario")
        keys = None if seeds is None else seed_keys(seeds)
        loaded = np.empty_like(self._slots)
        loaded[:] = slots
        if not check_kernel(self.game)(loaded, self._setups, self.masks[0][0].copy()):
            raise QuestGymError(f"set_state got a state that no game of {self.game.title} can be in")
        self._slots[:] = loaded
        self._heard = {seat: [[]] * self.size for seat in self._heard}
        for listener in self.listeners:
            listener.restart()
        if keys is None:
            return self.commands(Command.LOOK)
        self._slots["seed"] = keys
        return self.commands(Command.REDRAW)

    def peek(self, seat: int) -> Records:
        """Copies of the games for an agent to search: no dice, hidden fact or waiting action is the real one."""
        slots, setups = self.copy_slots(), self._setups.copy()
        slots["seed"] = scramble(slots["seed"], slots["seats"]["steps"][:, seat])
        slots["actions"] = UNDECIDED
        setups["policies"] = OUTSIDE
        observations, masks, reports = np.empty(self._shape, np.float32), self.masks[0].copy(), self.reports[0].copy()
        outputs = observations, masks, reports, self._no_log, self._no_columns
        self._kernel(slots, setups, seat, self.commands(Command.REDRAW), *outputs, ALONE, True)
        slots["turn"][slots["turn"] != NOBODY] = seat
        return with_origin(slots, Origin(self.scenario, seat, self.task.opponent_name))

    def branch(self, other: "Batch", seat: int, rows: NDArray[np.intp]) -> None:
        """Make the first games here exact copies of those `rows` of a batch of this scenario, ready for an action."""
        self.slot_bytes[: len(rows)] = other.slot_bytes[rows]
        self.masks[seat][: len(rows)] = other.masks[seat][rows]

    def fill(self, seat: int, columns: Columns) -> Columns:
        """With how the games stood when they last ran for that seat."""
        unseen = np.empty((0, len(self.game.features)), np.float32)
        outputs = unseen, self.masks[seat], self.reports[seat], self._no_log, columns.arrays
        self._kernel(self._slots, self._setups, seat, self.commands(Command.LEAVE), *outputs, ALONE, True)
        return columns

    def info(self, seat: int) -> dict[str, Any]:
        """The `info` of every game, as fresh columns."""
        return self.fill(seat, Columns(self.game, self.size)).info()
