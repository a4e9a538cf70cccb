"""Games of one task. Every environment, evaluation and window steps its games through this class."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .. import metering
from ..checks.steps import try_uncompiled
from ..errors import QuestGymError, whole_number
from ..events import Event, new_log, take_events
from ..game import POINT, Mask, Result
from ..limits import MAX_EPISODE_STEPS, MAX_GAMES, MAX_WORKERS
from ..records import Records, as_bytes
from ..task import Task
from .actions import checked_action, checked_actions, checked_levels, masked, refuse_masked
from .buffer_pool import BufferPool
from .columns import Columns, Flags
from .dtypes import EVERY_SEAT, NOBODY, OUTSIDE, REPORT, UNDECIDED, Command, new_setup, setup_dtype, slot_dtype
from .kernels import Commands, Observations, no_sources, step_kernel
from .seeds import scramble, seed_keys
from .states import checked_slots
from .threads import ALONE, Lock, ThreadPool

_UNPICKLED = {"game", "slot_bytes", "info_columns", "_prepared", "_kernel", "_in_place", "_log", "_no_log"}
_UNPICKLED |= {"_no_columns", "_fresh", "_fresh_slots"}
_LEAVE = Command.LEAVE.value  # NumPy takes microseconds to read an enum.


class Listener(Protocol):
    """Follows one game of a batch."""

    def restart(self) -> None: ...

    def hear(self, events: Sequence[Event[Any]]) -> None:
        """The game's own events, and the core's among them."""


class Step(NamedTuple):
    """A step after which every game that ended has begun again."""

    observations: Observations
    """Of the new episode, where one has begun."""
    columns: Columns
    """The rewards, flags and `info` of the step itself."""
    ended: Flags
    final_observations: Observations
    """For each row that ended, as are the `final_reports`."""
    final_reports: Records

    @property
    def cut_short(self) -> Flags:
        """For each row that ended: whether `max_episode_steps` stopped it, so that a learner must bootstrap.

        A game's own limit truncates too, but it is part of the score, and nothing is earned after it.
        """
        is_playing: Flags = self.final_reports["result"] == Result.PLAYING.value
        return is_playing


class Batch:
    """The step in place, with resets. The player has one `seat`; or `EVERY_SEAT`, and a row for each.

    `masks[seat]` and `reports[seat]` hold how each game stood when it last ran for that seat.
    """

    def __init__(self, task: Task, size: int = 1, *, threads: int = 1, seat: int = 0) -> None:
        self.game, self.seat, self.size = task.game, seat, whole_number("num_envs", size, 1, MAX_GAMES)
        self.width = len(self.game.seats) if seat == EVERY_SEAT else 1
        self.rows = self.size * self.width
        self.lock, threads = Lock(), whole_number("threads", threads, 1, MAX_WORKERS)
        """For whoever lets several threads at this batch."""
        self.listeners: Sequence[Listener] = ()
        self._heard: dict[int, list[list[Event[Any]]]] = {}
        """For each seat that needs them, each game's events since that seat last took them."""
        self._pool = ThreadPool(self.size, 1 if self.game.checked else threads)
        self.setups, self._slots = new_setup(self.game), np.zeros(self.size, slot_dtype(self.game))
        self._setup.player = seat
        views = range(1 if seat == EVERY_SEAT else len(self.game.seats))
        self.masks = [np.zeros((self.rows, len(self.game.action_names)), np.int8) for _ in views]
        self.reports = [np.zeros(self.rows, REPORT) for _ in views]
        self.set_task(task)
        self._attach()

    def set_task(self, task: Task) -> None:
        """Go on with another task of this game. If its scenario is another, every game must then begin again."""
        setup, discount = self._setup, task.shaping_discount
        if task.shaping and discount is None:
            why = "or shaping would pay a learner that discounts to sit on a lead"
            raise QuestGymError(f"shaping needs shaping_discount, set to your learner's gamma, {why}")
        if not (hasattr(self, "task") and task.scenario is self.task.scenario):
            if hasattr(self, "task"):
                self._slots["level"] = 0
            self._prepared, self._has_levels = task.prepared(), task.has_levels
            levels = self._prepared.levels  # One alone is copied, since a person's game lifts its limits.
            self.levels = levels if task.has_levels else as_bytes(levels).copy().view(levels.dtype)
            self._view_info()
        setup.shaping, setup.shaping_decay = round(task.shaping * POINT), round((1 - (discount or 0)) * POINT)
        setup.max_steps = task.max_episode_steps or MAX_EPISODE_STEPS
        self.task: Task = task

    def _attach(self) -> None:
        """Make what cannot be pickled."""
        if self.game.checked:
            try_uncompiled(self.game, self.levels)
        self._kernel, self._in_place = step_kernel(self.game, self.width), no_sources(self.game)
        self._no_log = new_log(self.game.state, 0)
        self._log = new_log(self.game.state, 2)  # It grows when it is first used.
        self._no_columns = Columns(self.game, 0).arrays
        self._fresh = BufferPool(np.dtype(np.float32), len(self.game.features)).array
        self._fresh_slots = BufferPool(self._slots.dtype).array
        self.slot_bytes = self._slots.view(np.uint8).reshape(self.size, -1)

    def _view_info(self) -> None:
        self.info_columns = {name: self.states[name] for name in self.game.info_fields}
        self.info_columns |= {"level": self._slots["level"]} if self._has_levels else {}

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            state = {name: value for name, value in vars(self).items() if name not in _UNPICKLED}
            state |= deepcopy({name: state[name] for name in ("_slots", "setups", "masks", "reports")})
            return state | {"levels": None if self._has_levels else self.levels.tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.game, self._prepared = self.task.game, self.task.prepared()
        # An unpickled array has lost its record type, and may stand in read-only memory.
        self._slots = np.array(self._slots).view(slot_dtype(self.game))
        self.setups = np.array(self.setups).view(setup_dtype(self.game))
        self.reports = [np.array(reports).view(REPORT) for reports in self.reports]
        self.masks, levels = [np.array(masks) for masks in self.masks], self._prepared.levels
        self.levels = levels if self._has_levels else np.frombuffer(bytearray(state["levels"]), levels.dtype)
        self._attach()
        self._view_info()

    @property
    def _setup(self) -> Any:
        return self.setups[0]

    def level_of(self, game: int) -> int:
        return int(self._slots["level"][game])

    def scenario_of(self, game: int) -> Any:
        return self.task.levels[self.level_of(game)]

    def tables_of(self, game: int) -> Any:
        return self.levels[self.level_of(game)].tables

    @property
    def scenario(self) -> Any:
        """Of the first game, as are the `tables`."""
        return self.scenario_of(0)

    @property
    def tables(self) -> Any:
        return self.tables_of(0)

    @property
    def slots(self) -> Records:
        """Live, and only to be read."""
        return self._slots

    @property
    def states(self) -> Records:
        """Each game's own record, live."""
        return self._slots["state"]

    @property
    def turns(self) -> NDArray[np.int64]:
        """The seat whose action each game needs next, or `NOBODY`."""
        return self._slots["turn"]

    @property
    def report(self) -> Records:
        """How each row stands for the player."""
        return self.reports[self.seat]

    @property
    def mask(self) -> Mask:
        return self.masks[self.seat]

    @property
    def ended(self) -> Flags:
        ended: Flags = self.report["terminated"] | self.report["truncated"]
        return ended

    def close(self) -> None:
        self._pool.close()

    def columns(self, rows: int | None = None) -> Columns:
        return Columns(self.game, self.rows if rows is None else rows, self._has_levels)

    def commands(self, command: int, where: Flags | None = None) -> Commands:
        """The same command for every row, or only for some."""
        return np.full(self.rows, command, np.int64) if where is None else np.where(where, int(command), _LEAVE)

    def begin_commands(
        self, seeds: Sequence[int | None], where: Flags | None = None, level: Any = None, into: Records | None = None
    ) -> Commands:
        """To start new episodes, in every game or only `where`. A game with no seed goes on from its last one.

        The seeds and levels are written `into` the slots.
        """
        commands, slots = np.full(self.size, Command.LOOK, np.int64), self._slots if into is None else into
        games = np.arange(self.size) if where is None else np.flatnonzero(where)
        seeded = [game for game in games.tolist() if seeds[game] is not None]
        keys = seed_keys(seed for game in seeded if (seed := seeds[game]) is not None)
        if level is not None:
            slots["level"][games], slots["keeps_level"][games] = checked_levels(self.task, level, self.size)[games], 1
        slots["seed"][seeded], commands[games], commands[seeded] = keys, Command.BEGIN_NEXT, Command.BEGIN
        return commands.repeat(self.width)

    def begin(
        self, seeds: Sequence[int | None], where: Flags | None = None, observations: Any = None, level: Any = None
    ) -> Observations:
        return self.play(self.begin_commands(seeds, where, level), observations)

    def play(
        self, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Carry out the player's commands, and return what the player then sees."""
        return self.run(self.seat, commands, observations, columns)

    def step_and_reset(
        self, commands: Commands, observations: Any = None, before_reset: Callable[[Columns], object] | None = None
    ) -> Step:
        """`play`, and reset the games that end in the same step. `before_reset` may change the step's columns."""
        observations = self.play(commands, observations, columns := self.columns())
        if before_reset:
            before_reset(columns)
        [rows] = (ended := columns.terminated | columns.truncated).nonzero()
        step = Step(observations, columns, ended, observations.take(rows, axis=0), self.report.take(rows))
        if len(rows):
            self._reset(step)
        return step

    def _reset(self, step: Step) -> None:
        self.play(self.commands(Command.BEGIN_NEXT, step.ended), step.observations)

    def run(
        self, seat: int, commands: Commands, observations: Observations | None = None, columns: Columns | None = None
    ) -> Observations:
        """Step for that seat alone. Returns what it sees: in a fresh array, unless one is given.

        A seat that acts must have looked since the game last changed.
        """
        if metering.meter and seat == self.seat:  # An opponent's moves are part of the player's step.
            self._meter(metering.meter, commands)
        if observations is None:
            observations = self._fresh(self.rows)
        if self.listeners or self._heard:
            for game in range(self.size) if self.listeners else np.flatnonzero(commands != Command.LEAVE).tolist():
                self._step_with_events(game, seat, commands, observations)
            if columns:
                self.fill(seat, columns)
        else:
            self._pool.run(
                self._kernel, self._in_place, self._slots, self.setups, self.levels, seat, commands, observations,
                self.masks[seat], self.reports[seat], self._no_log, columns.arrays if columns else self._no_columns,
            )  # fmt: skip
        return observations

    def run_on_copies(
        self, sources: Records, seat: int, commands: Commands, setups: Records | None = None
    ) -> tuple[Records, Observations, Columns]:
        """The same step on copies of any number of checked slots. No command is `LEAVE`."""
        if metering.meter:
            self._meter(metering.meter, commands)
        rows, setups = len(commands), self.setups if setups is None else setups
        slots, seen, columns = self._fresh_slots(len(sources)), self._fresh(rows), self.columns(rows)
        outputs = seen, np.empty_like(columns.masks), np.empty(rows, REPORT), self._no_log, columns.arrays
        self._kernel(sources, slots, setups, self.levels, seat, commands, *outputs, ALONE, True)
        return slots, seen, columns

    def _meter(self, meter: metering.Meter, commands: Commands) -> None:
        """Of the seats of a game of turns, only one acts."""
        steps = int(np.count_nonzero(commands >= 0))
        steps = steps if self.game.is_simultaneous else math.ceil(steps / self.width)
        meter.count(self.task, steps, len(commands) // self.width)

    def _step_with_events(self, game: int, seat: int, commands: Commands, seen: Observations) -> None:
        rows, slots = slice(game * self.width, (game + 1) * self.width), self._slots[game : game + 1]
        masks, command = self.masks[seat][rows], commands.item(rows.start)
        slots_before, masks_before = slots.tobytes(), masks.copy()
        resets = command >= 0 and seat == self.seat and self.setups["autoresets"].item() and slots["has_ended"].item()
        while True:
            inputs = self._in_place, slots, self.setups, self.levels, seat, commands[rows]
            outputs = seen[rows], masks, self.reports[seat][rows], self._log, self._no_columns
            self._kernel(*inputs, *outputs, ALONE, True)
            if (events := take_events(self._log)) is not None:
                break
            # The same step again, into a longer log.
            slots.view(np.uint8)[:], masks[:] = np.frombuffer(slots_before, np.uint8), masks_before
            self._log = new_log(self.game.state, 4 * len(self._log))
        begins = resets if command >= 0 else command in (Command.BEGIN, Command.BEGIN_NEXT)
        for heard in self._heard.values():
            heard[game] = events if begins else heard[game] + events
        if self.listeners:
            if begins:
                self.listeners[game].restart()
            self.listeners[game].hear(events)

    def check_action(self, seat: int, action: Any) -> int:
        """One game's action as a command."""
        command = checked_action(self.game, action)
        if self.task.strict and not (self.mask[seat] if self.seat == EVERY_SEAT else self.masks[seat][0])[command]:
            raise masked(self.game, command)
        return command

    def check_actions(self, seat: int, actions: Any, where: Flags | None = None) -> Commands:
        """A batch of actions as commands. Only those `where` it says are played, or can be illegal."""
        commands = checked_actions(self.game, actions, self.size, *[self.width] * (seat == EVERY_SEAT))
        if self.task.strict:
            counts = self.reports[seat]["to_move"] & ~(self.ended & (seat == self.seat))
            refuse_masked(
                self.game, commands, self.masks[seat], counts if where is None else counts & where, self.width
            )
        return commands if where is None else np.where(where, commands, _LEAVE)

    def copy_slots(self, games: Sequence[int] | NDArray[np.intp] | slice = slice(None)) -> Records:
        slots: Records = np.array(self.slot_bytes[games]).view(self._slots.dtype)
        return slots[:, 0]

    def get_state(self, games: slice = slice(None)) -> Records:
        """Copies of the games, for `load`."""
        return self.signed(self.copy_slots(games))

    def signed(self, slots: Records, viewer: int = NOBODY) -> Records:
        """Write into copies where they came from."""
        name = self.task.compiled_opponent
        slots["viewer"], slots["opponent"] = viewer, list(self.game.policies).index(name) if name else OUTSIDE
        return slots

    def load(self, state: object, seeds: Sequence[int] | None) -> Commands:
        """Check and take over states from outside, and return the commands that bring the outputs up to date."""
        slots = checked_slots(self.game, self.levels, state, "set_state")
        if len(slots) not in (1, self.size):
            raise QuestGymError(f"set_state got {slots.size} states for {self.size} games")
        keys = None if seeds is None else seed_keys(seeds)
        self.slot_bytes[:] = slots.view(np.uint8).reshape(len(slots), -1)
        self._heard = {seat: [[]] * self.size for seat in self._heard}
        for listener in self.listeners:
            listener.restart()
        if keys is None:
            return self.commands(Command.LOOK)
        self._slots["seed"] = keys
        return self.commands(Command.REDRAW)

    def peek(self, seat: int) -> Records:
        """Copies of the games for an agent to search: no dice, hidden fact or waiting action is the real one."""
        slots, setups = self.copy_slots(), self.setups.copy()
        slots["seed"] = scramble(slots["seed"], slots["seats"]["steps"][:, seat])
        slots["actions"], setups["policies"] = UNDECIDED, OUTSIDE
        slots = self.run_on_copies(slots, seat, self.commands(Command.REDRAW), setups)[0]
        slots["turn"][slots["turn"] != NOBODY] = seat
        return self.signed(slots, seat)

    def fill(self, seat: int, columns: Columns) -> Columns:
        """With how the games stood when they last ran for that seat."""
        inputs = self._in_place, self._slots, self.setups, self.levels, seat, self.commands(Command.LEAVE)
        outputs = self._fresh(0), self.masks[seat], self.reports[seat], self._no_log, columns.arrays
        self._kernel(*inputs, *outputs, ALONE, True)
        return columns

    def info(self) -> dict[str, Any]:
        """The player's `info` in every row, as fresh columns."""
        return self.fill(self.seat, self.columns()).info()
