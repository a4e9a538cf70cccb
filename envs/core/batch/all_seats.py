"""A batch in which the caller plays every seat, with one native call a step. Its arrays have a row for each seat."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .. import metering
from ..compile.cache import compile_kernel
from ..compile.decorators import inlined_rule, named_for
from ..compile.intrinsics import prefetch
from ..events import Log, new_log
from ..game import POINT, Game, Mask, Result
from ..records import Records, dtype_of
from ..task import Task
from .actions import checked_actions, masked
from .batch import Batch
from .buffer_pool import BufferPool
from .columns import Arrays, Columns, Flags, filler
from .dtypes import NOBODY, REPORT, busy_bytes, setup_dtype, slot_dtype
from .kernels import AHEAD, Command, Commands, Observations, outputs_of
from .single_agent import Step
from .slots import masker, slot_rules
from .threads import ALONE, Tally, leave, next_rows


@cache
def all_seats_kernel(game: Game) -> Callable[..., None]:
    """The kernel that plays the actions of the seats `to_move`, or begins a game whose first row commands that."""
    _, shaped_score, submit, play_on, write_report, begin = slot_rules(game)
    observe, fetch, seats = game.rules.observe, game.rules.fetch, len(game.seats)
    own, fill, (is_deciding, write_mask) = named_for(game.name), filler(game, seats), masker(game)
    observation_dtype, busy, is_simultaneous = dtype_of(game.observation), busy_bytes(game), game.is_simultaneous
    seen_bytes = seats * observation_dtype.itemsize

    @inlined_rule
    @own
    def submit_all(slot: Any, setup: Any, first: int, commands: Commands, masks: Mask, to_move: Flags) -> None:
        """Every seat is paid at every step, whoever makes it."""
        steps = 0
        for seat in range(seats):
            steps += slot.seats[seat].steps
        for seat in range(seats):
            if to_move[first + seat]:
                submit(slot, setup, seat, commands[first + seat], masks[first + seat])
            slot.seats[seat].paid = shaped_score(slot, setup, seat) if steps else 0

    @inlined_rule
    @own
    def report_all(slot: Any, setup: Any, first: int, reports: Records) -> bool:
        """Returns whether the game has ended, which it does for all seats at once."""
        terminated = truncated = False
        for seat in range(seats):
            report = reports[first + seat]
            write_report(slot, setup, seat, report)
            if not (report.steps and is_deciding(slot, setup, seat)):  # No step of its own ends, so none is discounted.
                report.reward = (report.shaped_score - slot.seats[seat].paid) / POINT
            report.success = report.result == Result.WON
            terminated, truncated = terminated | report.terminated, truncated | report.truncated
        for seat in range(seats):
            reports[first + seat].terminated, reports[first + seat].truncated = terminated, truncated
        return terminated | truncated

    @own
    def run_all(
        slots: Records, setups: Records, commands: Commands, observations: Observations, finals: Observations,
        masks: Mask, reports: Records, to_move: Flags, log: Log, columns: Arrays, final_columns: Arrays,
        tally: Tally, leads: bool,
    ) -> None:  # fmt: skip
        setup, seens, final_seens = setups[0], observations.view(observation_dtype), finals.view(observation_dtype)
        low, high = next_rows(tally, 0, 0, len(slots))
        while low < high:
            for i in range(max(low, 0), high):
                ahead, slot, first = min(i + AHEAD, len(slots) - 1), slots[i], i * seats
                prefetch(slots[ahead], busy)
                fetch(slots[ahead].state)
                prefetch(seens[ahead * seats, 0], seen_bytes)
                command, ended = commands[first], True
                while ended:
                    if command >= 0:
                        submit_all(slot, setup, first, commands, masks, to_move)
                    elif command != Command.LOOK:
                        begin(slot, setup, command == Command.BEGIN_NEXT, log)
                    slot.turn = play_on(slot, setup, seens[first, 0], masks[first], log)
                    ended = command >= 0 and report_all(slot, setup, first, reports)
                    for seat in range(seats):
                        seen = final_seens[first + seat, 0] if ended else seens[first + seat, 0]
                        observe(slot.state, setup.tables, seat, seen)
                        write_mask(slot, setup, seat, masks[first + seat])
                    if ended:
                        fill(final_columns, first, first + seats, slots, masks, reports)
                    command = Command.BEGIN_NEXT.value
                for seat in range(seats):
                    is_first_of_none = slot.turn == NOBODY and (is_simultaneous or seat == 0)  # It was over at once.
                    to_move[first + seat] = is_deciding(slot, setup, seat) or is_first_of_none
            fill(columns, low * seats, high * seats, slots, masks, reports)
            low, high = next_rows(tally, low, high, len(slots))
        leave(tally, len(slots), leads)

    inputs, (seen, mask) = (np.zeros(1, slot_dtype(game)), np.zeros(1, setup_dtype(game))), outputs_of(game)
    columns = Columns(game, 0).arrays
    outputs = seen, seen, mask, np.zeros(1, REPORT), np.zeros(1, bool), new_log(game.state, 0), columns, columns
    return compile_kernel(
        run_all, (*inputs, np.zeros(1, np.int64), *outputs, ALONE, True), f"all seats of {game.title}"
    )


class AllSeatsBatch(Batch):
    """`mask` and `to_move` say how each row stands. A game that ends begins again in the same step."""

    _compile = staticmethod(all_seats_kernel)

    def __init__(self, task: Task, size: int, *, threads: int = 1) -> None:
        super().__init__(task, size, threads=threads)
        self.masks, self.reports = [np.concatenate(self.masks)], [np.concatenate(self.reports).view(REPORT)]
        self.to_move = np.zeros(len(self.mask), bool)

    def _attach(self) -> None:
        super()._attach()
        shape = self.size * len(self.game.seats), len(self.game.features)
        self._fresh, self._finals = BufferPool(shape).array, np.empty(shape, np.float32)
        self.final_columns = Columns(self.game, shape[0])
        """Where a game has ended in the last step, how it then stood."""

    def __getstate__(self) -> dict[str, Any]:
        with self.lock:
            return super().__getstate__() | {"_finals": None, "final_columns": None, "to_move": self.to_move.copy()}

    @property
    def mask(self) -> Mask:
        return self.masks[0]

    def checked(self, actions: Any) -> Commands:
        """From actions by game and seat. Only those of the seats to move can be illegal."""
        seats = self.game.seats
        commands = checked_actions(self.game, actions, self.size, len(seats))
        if self.task.strict:
            for row in np.flatnonzero(self.to_move & (self.mask[np.arange(len(commands)), commands] == 0)):
                raise masked(self.game, commands[row], f" for {seats[row % len(seats)]} in game {row // len(seats)}")
        return commands

    def begin(
        self, seeds: Sequence[int | None], where: Flags | None = None, observations: Observations | None = None
    ) -> Step:
        """Everywhere or only `where`, with a seed for each game, or `None` to go on from its last."""
        self.reports[0].view(np.uint8)[:] = 0
        return self.step_and_reset(self.begin_commands(seeds, where).repeat(len(self.game.seats)), observations)

    def step_and_reset(self, commands: Commands, observations: Observations | None = None) -> Step:
        """Its columns' rewards and flags are of the step, and the rest of them go with its observations."""
        if meter := metering.meter:
            meter.count(self.task, int(np.count_nonzero(self.to_move & (commands >= 0))), self.size)
        observations, columns = (
            self._fresh() if observations is None else observations,
            Columns(self.game, len(commands)),
        )
        outputs = observations, self._finals, self.mask, self.reports[0], self.to_move, self._no_log, columns.arrays
        self._pool.run(self._kernel, self._slots, self._setups, commands, *outputs, self.final_columns.arrays)
        [rows] = (ended := columns.terminated | columns.truncated).nonzero()
        return Step(observations, columns, ended, self._finals.take(rows, axis=0), self.reports[0].take(rows))
