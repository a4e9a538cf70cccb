"""What happened during a step, for narration and animation.

A log is an array of events, each with a copy of the state just after it. Row 0 only counts them. A log of no rows, as
in training, records nothing.
"""

from typing import Any, Generic, TypeVar

import numpy as np

from .compile.decorators import inlined_rule
from .compile.intrinsics import copy_part, rarely
from .records import Records, dtype_of, record_dtype

State = TypeVar("State")
Log = Records

# The kinds of the core's own events. A game's kinds count from 0.
STARTED = -1
ACTED = -2  # The seat in `actor` is about to play the action in `amount`.
STEPPED = -3


class Event(Generic[State]):
    """`actor`, `target` and `amount` mean what the game's own list of event kinds says."""

    kind: int
    actor: int
    target: int
    amount: int
    state: State


def new_log(state: type, rows: int) -> Log:
    whole = np.int64
    return np.zeros(rows, record_dtype(kind=whole, actor=whole, target=whole, amount=whole, state=dtype_of(state)))


@inlined_rule
def note(log: Log, state: Any, kind: int, actor: int, target: int, amount: int) -> None:
    """Log an event, with a copy of the state as it now stands. `kind` is 0 or more.

    The rules of an embedded game pass their own state, a field of the whole. The rest is as in the event before.
    """
    if not rarely(len(log) > 0):
        return
    log[0].amount += 1
    if log[0].amount < len(log):
        event = log[log[0].amount]
        event.kind = kind
        event.actor = actor
        event.target = target
        event.amount = amount
        copy_part(event.state, log[log[0].amount - 1].state, state)


def take_events(log: Log) -> list[Event[Any]] | None:
    """Empty the log. `None` if more happened than it could hold."""
    amounts = log["amount"]
    count, amounts[0] = amounts.item(0), 0
    if count >= len(log):
        return None
    events = np.frombuffer(bytearray(log[1 : count + 1].tobytes()), log.dtype)  # NumPy copies nested records slowly.
    return [events[i] for i in range(count)]
