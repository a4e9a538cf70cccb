"""The states that `get_state`, `peek` and the simulator hand out: copies of slots, which say where they came from."""

from typing import Any, NamedTuple

import numpy as np

from ..errors import QuestGymError
from ..game import Game
from ..records import Records, as_bytes
from .dtypes import slot_dtype
from .kernels import Verdict, check_kernel


class Origin(NamedTuple):
    seat: int | None
    """Whose copy it is. `get_state` gives the whole game, which is no one seat's."""
    opponent: str | None
    """If that was a built-in policy."""


def origin_of(game: Game, slot: Any) -> Origin:
    seat, opponent = int(slot["viewer"]), dict(enumerate(game.policies)).get(slot["opponent"])
    return Origin(seat if 0 <= seat < len(game.seats) else None, opponent)


def as_slots(game: Game, state: object, taker: str) -> Records:
    """A flat, unchecked array of whatever was handed in as one state or several."""
    state = getattr(state, "games", state)
    slots: Records = np.atleast_1d(state) if isinstance(state, np.ndarray | np.void) else np.zeros(0)
    if slots.dtype != slot_dtype(game) or slots.ndim > 1:
        raise QuestGymError(f"{taker} takes what get_state of {game.title} returned")
    is_plain = slots.flags.c_contiguous and slots.ctypes.data % 8 == 0
    return (slots if is_plain else as_bytes(slots).copy()).view(slot_dtype(game))


def checked_slots(game: Game, levels: Records, state: object, taker: str) -> Records:
    """Safe for compiled code, which has no bounds checks. They may be the caller's own array."""
    slots, scratch = as_slots(game, state, taker), np.zeros(len(game.action_names), np.int8)
    if (verdict := check_kernel(game)(slots, levels, scratch)) == Verdict.OTHER_LEVEL:  # Of another list, perhaps.
        slots, order = as_bytes(slots).copy().view(slots.dtype), np.argsort(levels["fingerprint"], kind="stable")
        slots["level"] = order.take(np.searchsorted(levels["fingerprint"][order], slots["scenario"]), mode="clip")
        verdict = check_kernel(game)(slots, levels, scratch)
    if verdict == Verdict.OTHER_LEVEL:
        raise QuestGymError(f"{taker} got a state of another scenario")
    if verdict == Verdict.UNSOUND:
        raise QuestGymError(f"{taker} got a state that no game of {game.title} can be in")
    return slots
