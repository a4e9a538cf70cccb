"""The positions. Each is known by a 64-bit fingerprint, and kept as the words in which it differs from the first.

Among two million positions, the chance that two share a fingerprint is about one in a million.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.compile.cache import lazy_kernel
from ..core.compile.decorators import rule
from ..core.game import Result
from ..core.records import Records

Places = NDArray[np.intp]
Words = NDArray[np.uint32]
Indices = NDArray[np.int32]
Fingerprints = NDArray[np.uint64]

START = Result.PLAYING.value
"""The position before the game is set up. Each other result is the position in which all such games end."""
FIRST = len(Result)
"""The first position that has a state."""
MAX_POSITIONS = 2_000_000
_MAX_CHANGES = 32_000_000
_TABLE_BITS = 22
FULL = -1


class Positions(NamedTuple):
    """The arrays are as long as the limits allow, but the system gives them memory only as they fill."""

    size: Indices
    fingerprints: Fingerprints
    table: Indices
    """A hash table of positions, in which 0 is empty. Its length is a power of two."""
    first_change: Indices
    changes: Words
    """Rows of a word's place and its value."""
    base: Words
    factors: Fingerprints


def no_positions(state: np.dtype[Any]) -> Positions:
    most = FIRST + MAX_POSITIONS
    return Positions(
        np.array([FIRST], np.int32),
        np.zeros(most, np.uint64),
        np.zeros(1 << _TABLE_BITS, np.int32),
        np.zeros(most + 1, np.int32),
        np.zeros((_MAX_CHANGES, 2), np.uint32),
        np.zeros(state.itemsize // 4, np.uint32),
        factors_for(state.itemsize // 4),
    )


def shrunk(positions: Positions) -> Positions:
    """Once all are found, with room for only a few more."""
    size = int(positions.size[0])
    room = int(positions.first_change[size]) + 2 * len(positions.base)
    smaller = positions._replace(
        fingerprints=positions.fingerprints[: size + 2].copy(),
        table=np.zeros(min(2 << size.bit_length(), 1 << _TABLE_BITS), np.int32),
        first_change=positions.first_change[: size + 3].copy(),
        changes=positions.changes[:room].copy(),
    )
    _fill_table(smaller)
    return smaller


@lazy_kernel("the solver")
def _fill_table(positions: Positions) -> None:
    for position in range(FIRST, positions.size[0]):
        positions.table[_slot_of(positions, positions.fingerprints[position])] = position


@rule
def _slot_of(positions: Positions, fingerprint: np.uint64) -> int:
    """In the table: the one that holds it, or else the empty one that would."""
    table, last = positions.table, len(positions.table) - 1
    slot = int(np.int64(fingerprint >> np.uint64(64 - _TABLE_BITS))) & last
    while table[slot] != 0 and positions.fingerprints[table[slot]] != fingerprint:
        slot = (slot + 1) & last
    return slot


@cache
def factors_for(words: int) -> Fingerprints:
    return np.random.PCG64(0).random_raw(words)


def fingerprints_of(rows: NDArray[Any]) -> Fingerprints:
    """Of a contiguous array of states, or of observations."""
    words = rows.view(np.uint32).reshape(len(rows), -1)
    return words @ factors_for(words.shape[1])


@rule
def find_or_add(positions: Positions, words: Words) -> int:
    """The position whose state has these words, or `FULL`."""
    fingerprint, table = np.uint64(0), positions.table
    for i in range(len(words)):
        fingerprint += positions.factors[i] * np.uint64(words[i])
    slot = _slot_of(positions, fingerprint)
    if table[slot] != 0:
        return int(table[slot])
    position = int(positions.size[0])
    if position == len(positions.fingerprints) or positions.first_change[position] + len(words) > len(
        positions.changes
    ):
        return FULL
    table[slot], positions.fingerprints[position], positions.size[0] = position, fingerprint, position + 1
    _store(positions, position, words)
    return position


@rule
def _store(positions: Positions, position: int, words: Words) -> None:
    end = positions.first_change[position]
    for i in range(len(words)):
        if position == FIRST:
            positions.base[i] = words[i]
        elif words[i] != positions.base[i]:
            positions.changes[end, 0], positions.changes[end, 1] = i, words[i]
            end += 1
    positions.first_change[position + 1] = end


@rule
def load(positions: Positions, position: int, words: Words) -> None:
    for i in range(len(words)):
        words[i] = positions.base[i]
    for change in range(positions.first_change[position], positions.first_change[position + 1]):
        words[positions.changes[change, 0]] = positions.changes[change, 1]


def states_of(positions: Positions, wanted: NDArray[np.integer], state: np.dtype[Any]) -> Records:
    """`load`, for many."""
    words = np.tile(positions.base, (len(wanted), 1))
    rows, changes = spans(positions.first_change, wanted)
    words[rows, positions.changes[changes, 0]] = positions.changes[changes, 1]
    return words.view(state)[:, 0]


def spans(firsts: NDArray[np.integer], owners: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Owner `i` has the items `firsts[i]` up to `firsts[i + 1]`. Gives each one's place in `owners`, and itself."""
    counts = firsts[owners + 1] - firsts[owners]
    places = np.repeat(np.arange(len(owners)), counts)
    return places, np.arange(len(places)) + (firsts[owners] - np.cumsum(counts) + counts)[places]
