"""The records that the core keeps round a game's own state and tables."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from ..game import Game, Mind
from ..records import Record, Records, dtype_of, record_dtype

NOBODY = -1
"""Whose turn it is when the game is over."""
EVERY_SEAT = -1
"""In place of one seat. Commands and outputs then have a row for each seat of each game."""
UNDECIDED = -2
"""A seat's action until it is given."""
OUTSIDE = -1
"""The policy of a seat whose actions come from the caller."""
_LONG_BYTES = 1200


class Command(IntEnum):
    """What to do with one game. A number from 0 up is an action to play."""

    LEAVE = -1  # Touch nothing, not even the outputs.
    LOOK = -2
    BEGIN = -3  # A new episode from the slot's seed.
    BEGIN_NEXT = -4  # A new episode from a seed that follows from the last.
    REDRAW = -5  # New dice and hidden facts from the slot's seed.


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
    to_move=np.bool_,
    result=np.int64,
    steps=np.int64,
    score=np.int64,
)
"""How one game stands for one seat."""


@cache
def slot_dtype(game: Game) -> np.dtype[Any]:
    """One game: all that is needed to go on with it. `scenario` is the fingerprint of its level.

    If `keeps_level`, the next episode does not draw one. A copy that is handed out says whose it is in `viewer`, and in
    `opponent` which built-in policy it was played against.
    """
    seats = len(game.seats)
    return record_dtype(
        actions=(np.int64, (seats,)),
        seats=(dtype_of(Seat), (seats,)),
        turn=np.int16,
        has_ended=np.bool_,
        keeps_level=np.bool_,
        viewer=np.int16,
        opponent=np.int16,
        level=np.int64,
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

    An episode ends when it does for the `player`, which is a seat or `EVERY_SEAT`. The player's next action is then
    ignored, and begins another episode if it `autoresets`. A policy that `looks` reads the observation.
    """
    return record_dtype(
        policies=(np.int64, (len(game.seats),)),
        looks=(np.int64, (len(game.seats),)),
        shaping=np.int64,
        shaping_decay=np.int64,
        max_steps=np.int64,
        player=np.int64,
        autoresets=np.int64,
        blank=slot_dtype(game),
    )


def new_setup(game: Game, policies: Sequence[str | None] = ()) -> Records:
    """An array of one. A seat with no built-in policy is played from outside."""
    setups: Records = np.zeros(1, setup_dtype(game))
    setups["blank"]["actions"] = UNDECIDED
    set_policies(setups[0], game, policies or [None] * len(game.seats))
    return setups


def set_policies(setup: Any, game: Game, policies: Sequence[str | None]) -> None:
    setup.policies[:] = [list(game.policies).index(name) if name else OUTSIDE for name in policies]
    setup.looks[:] = [bool(name and game.policies[name].reads_observation) for name in policies]
