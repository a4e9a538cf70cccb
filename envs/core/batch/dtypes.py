"""The records that the core keeps round a game's own state and tables."""

from functools import cache
from typing import Any

import numpy as np

from ..game import Game, Mind
from ..records import Record, dtype_of, record_dtype

NOBODY = -1
"""Whose turn it is when the game is over."""
UNDECIDED = -2
"""A seat's action until it is given."""
OUTSIDE = -1
"""The policy of a seat whose actions come from the caller."""
_LONG_BYTES = 1200


class Seat(Record):
    mind: Mind
    steps: int
    paid: int
    illegal: bool


REPORT = record_dtype(
    reward=np.float64,
    terminated=np.bool_,
    truncated=np.bool_,
    illegal=np.bool_,
    success=np.bool_,
    result=np.int64,
    steps=np.int64,
    score=np.int64,
    shaped_score=np.int64,
    margin=np.int64,
)
"""How one game stands for one seat. `margin` is the shaping that its end has taken back."""


@cache
def slot_dtype(game: Game) -> np.dtype[Any]:
    """One game of a batch: all that is needed to go on with it. `scenario` is a fingerprint."""
    seats = len(game.seats)
    return record_dtype(
        actions=(np.int64, (seats,)),
        seats=(dtype_of(Seat), (seats,)),
        turn=np.int64,
        seed=np.int64,
        scenario=np.int64,
        state=dtype_of(game.state),
    )


def busy_bytes(game: Game) -> int:
    """How much of a slot nearly every step uses: all that comes before the state's first long array."""
    slot: Any = slot_dtype(game)
    long = (offset for dtype, offset in slot["state"].fields.values() if dtype.itemsize > _LONG_BYTES)
    return int(slot.fields["state"][1] + min(long, default=slot["state"].itemsize))


@cache
def setup_dtype(game: Game) -> np.dtype[Any]:
    """What all games of a batch share. `blank` is the slot that each episode starts from.

    An action from the `autoreset_seat` in an episode that has ended begins the next one.
    """
    return record_dtype(
        tables=dtype_of(game.tables),
        blank=slot_dtype(game),
        policies=(np.int64, (len(game.seats),)),
        policy_reads_observation=np.int64,
        shaping=np.int64,
        shaping_decay=np.int64,
        max_steps=np.int64,
        autoreset_seat=np.int64,
    )
