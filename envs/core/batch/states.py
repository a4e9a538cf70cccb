"""The states that `get_state` and `peek` hand out: copies of a batch's slots, which say where they came from."""

from typing import Any, NamedTuple

import numpy as np

from ..records import Records


class Origin(NamedTuple):
    scenario: Any = None
    seat: int | None = None
    """Whose copy it is. `get_state` gives the whole game, which is no one seat's."""
    opponent: str | None = None


def with_origin(slots: Records, origin: Origin) -> Records:
    """It goes into the dtype's metadata, since a row, a slice, a copy and a pickle all keep that."""
    return slots.view(np.dtype(slots.dtype, metadata={"origin": origin}))


def origin_of(state: object) -> Origin:
    """An array that was put together from several states may have lost it."""
    metadata = state.dtype.metadata if isinstance(state, np.ndarray | np.void) else None
    origin: Origin = (metadata or {}).get("origin", Origin())
    return origin
