"""An observation is a record of floats to the rules, and a flat, bounded, named vector to everyone else."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .compile.decorators import rule
from .records import Record, fields_of


@dataclass(frozen=True)
class Feature:
    """Annotates a float of an observation: a value between `low` and `high`, shown divided by `scale`."""

    meaning: str
    low: float = 0
    high: float = 1
    scale: float = 1


@rule
def unscaled(feature: float, scale: int) -> float:
    """A feature in the game's own units, and in double precision whether or not this is compiled."""
    return float(np.float64(feature) * scale)


@rule
def ratio(amount: int, scale: int) -> float:
    """For an observation. Up to 2**24, dividing in single precision gives the same float32 as double, and sooner."""
    return np.float32(amount) / np.float32(scale)  # type: ignore[return-value]


@dataclass(frozen=True)
class Prefix:
    """Annotates a nested record whose features' names should start with this."""

    text: str


def features_of(record: type[Record], prefix: str = "") -> Iterator[tuple[str, Feature]]:
    """Every float of an observation, in order. An array's items take its label, a nested record its `Prefix`."""
    for field in fields_of(record):
        if field.length:
            names = [f"{prefix}{field.length.label or field.name}_{i + 1}" for i in range(field.length.count)]
        else:
            names = [prefix + field.name]
        for name in names:
            if field.type is float:
                yield name, next(note for note in field.notes if isinstance(note, Feature))
            else:
                own = "".join(f"{note.text}_" for note in field.notes if isinstance(note, Prefix))
                yield from features_of(field.type, f"{name}_" if field.length else prefix + own)
