"""The core's step, guarded. A batch checks actions and states before it runs; here each game must check its own."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..core.batch.columns import Columns, number_places
from ..core.batch.dtypes import REPORT, Command, setup_dtype, slot_dtype
from ..core.batch.kernels import Verdict, outputs_of, verdict_rule
from ..core.batch.step import step_rule
from ..core.compile.decorators import inlined_rule, named_for
from ..core.compile.intrinsics import copy_record, scratch
from ..core.events import new_log
from ..core.game import Game
from ..core.levels import level_dtype
from ..core.records import Records, record_dtype


class Order(IntEnum):
    """What a launch does with each game."""

    ACT = 0  # Its commands are actions from outside.
    OBEY = 1
    RESTART = 2  # If the outputs say that it has ended, it begins again. They still say how that step went.


class Fault(IntEnum):
    """Each has a place in `faults`, for one more than the last game that had it. `watched` has a bit for each."""

    RAISED = 0  # By a rule.
    OUTSIDE = 1  # The action space. The game stands still.
    MASKED = 2
    ENDED = 3
    UNSOUND = 4  # States are checked only if this is watched. Such a game has ended, and shows nothing.


class Arguments(NamedTuple):
    """Of a launch. The four after `observations` are the arrays of `Columns`."""

    faults: Any
    order: Any
    watched: Any
    slots: Any
    setups: Any
    levels: Any
    commands: Any
    observations: Any
    rewards: Any
    flags: Any
    masks: Any
    numbers: Any
    reports: Any

    @classmethod
    def example(cls, game: Game) -> "Arguments":
        records = (np.zeros(1, dtype) for dtype in (slot_dtype(game), setup_dtype(game), level_dtype(game), np.int64))
        columns = *Columns(game, 1).arrays[:3], np.zeros((1, 1), np.int64)
        return cls._make((np.zeros(1, np.int64), 0, 0, *records, outputs_of(game)[0], *columns, np.zeros(1, REPORT)))


@cache
def guarded_step(game: Game, width: int) -> tuple[Callable[..., None], Callable[..., bool]]:
    """The rule that plays game `i`, with which `slots` and `seen` begin; and one that says whether to call it."""
    step, judge, own = step_rule(game, width), verdict_rule(game), named_for(f"{game.name} {width}")
    actions, idle_action, places = len(game.action_names), game.idle_action, number_places(game)
    orders, outcomes = record_dtype(rows=(np.int64, (width,))), record_dtype(rows=(REPORT, (width,)))
    legal = record_dtype(rows=(np.int8, (width, actions)))
    events = record_dtype(rows=(new_log(game.state, 0).dtype, (1,)))

    @inlined_rule
    @own
    def is_due(i: int, given: Arguments) -> bool:
        return bool(given.order != Order.RESTART or given.flags[0, i * width] or given.flags[1, i * width])

    @inlined_rule
    @own
    def play(i: int, slots: Records, seen: Records, given: Arguments) -> None:
        slot, setup, row, order = slots[0], given.setups[0], i * width, given.order
        commands, masks, reports = scratch(orders).rows[:], scratch(legal).rows[:], scratch(outcomes).rows[:]
        if given.watched >> Fault.UNSOUND.value & 1 and judge(slot, given.levels, masks[0]) != Verdict.SOUND:
            copy_record(slot, setup.blank)
            show_nothing(row, seen, given)
            return
        is_outside, was_over = False, slot.has_ended and not setup.autoresets
        for seat in range(width):
            commands[seat] = Command.BEGIN_NEXT.value if order == Order.RESTART else given.commands[row + seat]
            is_outside |= order == Order.ACT and not 0 <= commands[seat] < actions
        for seat in range(width if is_outside else 0):
            commands[seat] = Command.LOOK.value
        no_log = scratch(events).rows[:0]
        step(slot, setup, given.levels, setup.player, 0, commands, seen, masks, reports, no_log, False)
        flags, words = given.flags, slots.view(np.int64)
        for seat in range(width):
            report, at = reports[seat], row + seat
            if order != Order.RESTART:
                copy_record(given.reports[at], report)
                given.rewards[at], flags[2, at] = 0.0 if is_outside else report.reward, report.illegal or is_outside
                flags[0, at], flags[1, at], flags[3, at] = report.terminated, report.truncated, report.success
            flags[4, at] = report.to_move
            for action in range(actions):
                given.masks[at, action] = masks[seat, action]
            for j in range(len(given.numbers)):
                given.numbers[j, at] = words[places[j]]
            if order == Order.ACT and (is_outside or was_over or report.illegal):
                fault = Fault.OUTSIDE.value if is_outside else Fault.ENDED.value if was_over else Fault.MASKED.value
                if given.watched >> fault & 1:
                    given.faults[fault] = i + 1

    @inlined_rule
    @own
    def show_nothing(row: int, seen: Records, given: Arguments) -> None:
        features = seen.view(np.float32)
        for seat in range(width):
            given.rewards[row + seat] = 0
            for j in range(features.shape[1]):
                features[seat, j] = 0
            for j in range(len(given.flags)):
                given.flags[j, row + seat] = j == 0
            for j in range(actions):
                given.masks[row + seat, j] = j == idle_action
            for j in range(len(given.numbers)):
                given.numbers[j, row + seat] = 0

    return play, is_due
