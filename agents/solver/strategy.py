"""Perfect play as a table, and the cache that keeps it."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...envs.core.compile.cache import cache_folder
from ...envs.core.errors import MistakeError, QuestGymError, place_of
from ...envs.core.files import replacing
from ...envs.exact.model import Model, Progress
from ...envs.exact.outcomes import listing_kernel
from ...envs.exact.positions import FIRST, START, Fingerprints, Indices
from . import values

_MOST_ACTIONS = 50_000_000
_TIED = 1e-5
_MOST_KEPT = 32
"""For each game."""


class Strategy(NamedTuple):
    value: float
    positions: int
    fingerprints: Fingerprints
    """Of those in which the player decides, in rising order."""
    actions: Indices
    """A row for each time on the clock; or just one, where the limit makes no difference."""


def strategy_for(model: Model, progress: Progress) -> Strategy:
    """From the cache, if it can be."""
    path = _path_of(model)
    if path and (kept := _read(path)):
        return kept
    strategy = new_strategy(model, progress)
    if path:
        _write(path, strategy)
    return strategy


def new_strategy(model: Model, progress: Progress) -> Strategy:
    model.explored(progress)
    unlimited = values.without_limit(model, progress)
    if len(model.game.seats) == 1 and not (model.game.rules.redraws or model.game.perfect_information):
        _refuse_clairvoyance(model, unlimited)
    value = float(unlimited.values[0, START])
    limited = [stage.values[0, START] for time, stage in values.with_limit(model, unlimited, progress) if time == 0]
    decisions = model.decisions[np.argsort(model.fingerprints[model.decisions])]
    rows = [values.best_actions(unlimited)[decisions]]
    if limited and abs(limited[0] - value) > values.UNFELT:
        if len(decisions) * (model.limit or 0) > _MOST_ACTIONS:
            advice = model.game.solving.advice
            raise QuestGymError(f"with its limit, this scenario of {model.game.title} is too large to solve; {advice}")
        stages = values.with_limit(model, unlimited, progress)
        value, rows = float(limited[0]), [values.best_actions(stage)[decisions] for _, stage in stages][::-1]
    return Strategy(value, model.size - FIRST, model.fingerprints[decisions], np.array(rows))


def _refuse_clairvoyance(model: Model, stage: values.Stage) -> None:
    """The solver tells all positions apart. That is fair if those that look alike share a best action."""
    for positions in (each for each in model.information_sets() if len(each) > 1):
        worth = np.array([list(values.values_in(stage, each).values()) for each in positions])
        if not (worth >= worth.max(axis=1, keepdims=True) - _TIED).all(axis=0).any():
            raise MistakeError(
                f"{place_of(model.game.rules.observe)}: the best move depends on facts that this leaves out. Observe"
                " them, or give the rule redraw if they are hidden, or set perfect_information if a player could"
                " remember them"
            )


def _path_of(model: Model) -> Path | None:
    """Beside the compiled rules, and so stale when they are."""
    folder, methods = (
        cache_folder(listing_kernel(model.game)),
        (cache_folder(values.sweep), cache_folder(values.choose)),
    )
    if folder is None:
        return None
    names = [each and each.name for each in methods]
    about = f"{model.task.opponent} {model.game.solving.clock} {model.game.perfect_information} {names}"
    return folder / f"solution-{hashlib.sha256(about.encode() + model.tables.base.tobytes()).hexdigest()[:24]}.npz"


def _read(path: Path) -> Strategy | None:
    try:
        with path.open("rb") as file, np.load(file) as kept:
            return Strategy(float(kept["value"]), int(kept["positions"]), kept["fingerprints"], kept["actions"])
    except Exception:  # It is missing or damaged; a zip file has checksums, and can fail to open in almost any way.
        return None


def _write(path: Path, strategy: Strategy) -> None:
    with suppress(OSError, ValueError):
        with replacing(path) as file:
            np.savez(file, **strategy._asdict())
        for old in sorted(path.parent.glob("solution-*.npz"), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
            old.unlink()
