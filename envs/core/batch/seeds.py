"""From the seeds that users give to the 63-bit keys that dice take."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import QuestGymError, whole_number

_KEYS = 2**63


def checked_seed(seed: object) -> int:
    return whole_number("a seed", seed, 0, math.inf)


def expand_seed(seed: int | None, count: int) -> list[int]:
    """`count` unrelated seeds from one; a longer list starts with the shorter one. `None` gives fresh ones.

    Under `seed + i`, batches 0 and 1 would share all games but one. The seeds have 48 bits, which any JSON reader
    holds exactly.
    """
    sequence = np.random.SeedSequence(None if seed is None else checked_seed(seed))
    seeds: list[int] = (sequence.generate_state(count, np.uint64) >> np.uint64(16)).tolist()
    return seeds


def seeds_for(seed: int | Iterable[int | None] | None, count: int) -> list[Any]:
    """A seed for each game of a batch: those of a list, one integer expanded, or `None` for all."""
    if seed is None:
        return [None] * count
    if not isinstance(seed, Iterable):
        return expand_seed(seed, count)
    seeds = list(seed)
    if len(seeds) != count:
        raise QuestGymError(f"expected one seed for each of {count} games, not {len(seeds)}")
    return seeds


def seed_keys(seeds: Iterable[int]) -> NDArray[np.int64]:
    if isinstance(seeds, np.ndarray) and seeds.dtype == np.int64 and seeds.ndim == 1 and not (seeds < 0).any():
        return seeds.copy()
    return np.array([_key(seed) for seed in seeds], np.int64)


def _key(seed: int) -> int:
    if type(seed) is not int or seed < 0:
        seed = checked_seed(seed)
    if seed < _KEYS:
        return seed
    return int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()) % _KEYS


def scramble(keys: NDArray[np.integer], counts: NDArray[np.integer] | int) -> NDArray[np.int64]:
    """The `counts`-th key that each of `keys` leads to (SplitMix64), for chance that is drawn outside compiled code."""
    mixed = keys.astype(np.uint64) + (np.atleast_1d(counts).astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray((mixed ^ (mixed >> 31)) >> 1, np.int64)
