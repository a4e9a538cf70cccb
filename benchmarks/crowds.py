"""Whether the one in front keeps its speed, in random groups of friends with no enemy near; and what crowds cost.

Usage: python benchmarks/crowds.py [GROUPS] [GAME], for that many groups of each kind. Nothing does damage.
"""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import product
from timeit import timeit
from typing import Any, NamedTuple

import numpy as np

from questgym.envs.core.batch.single_agent import SingleAgentBatch
from questgym.envs.core.task import Task
from questgym.envs.crash_loyal import rules
from questgym.envs.crash_loyal.view.places import own_frame

SWORDSMAN, ARCHER, GIANT = range(3)
MASSES = np.array([3, 2, 8, 0])  # The last is nobody's.
TILE, SECOND = 1000, 20
ACROSS, BY_THE_TOWER, SETTLING, LIMIT = TILE, 6 * TILE, SECOND // 2, 25 * SECOND
HARMLESS = {
    "extends": "classic",
    "units": {kind: {"damage": 0} for kind in ("swordsman", "archer", "giant")},
    "towers": {kind: {"damage": 0} for kind in ("princess", "king")},
}
KINDS = {"giants": [GIANT], "swordsmen": [SWORDSMAN], "archers": [ARCHER], "mixed": [SWORDSMAN, ARCHER, GIANT, GIANT]}
PLACES = [(3.5, 13), (14.5, 13), (3.5, 4.5), (14.5, 4.5), (9, 1), (6.5, 6), (16.5, 8.5), (9, 12)]


class Drop(NamedTuple):
    tick: int
    kind: int
    spot: tuple[float, float]


class Outcomes(NamedTuple):
    """For each group, from half a second after its last drop. The first two are of its heaviest kind."""

    fell_back: Any
    """In tiles: the most that the foremost ever did, until it came to the tower."""
    first_late: Any
    """In seconds, against the best placed of them alone."""
    all_across: Any
    """In seconds from the first drop; infinite if not within 25."""


def random_group(rng: np.random.Generator, kinds: Sequence[int]) -> list[Drop]:
    """Of two to eight: piled or scattered, at once or half a second apart, at a bridge or round the towers."""
    centre = np.add(PLACES[rng.integers(len(PLACES))], rng.uniform(-1.5, 1.5, 2) * rng.integers(2))
    spread, pause = rng.choice([0, 0.5, 2, 2, 4]), rng.choice([0, 0, SECOND // 2])
    spots = np.clip(centre + rng.uniform(-spread, spread, (rng.integers(2, 9), 2)), 0, (18, 14.5))
    return [Drop(i * pause, int(rng.choice(kinds)), tuple(spot)) for i, spot in enumerate(spots.tolist())]


def heights(groups: Sequence[Sequence[Drop]], game: str) -> Any:
    """Shaped (tick, group, unit), from the middle of the river. It is not a number where there is no unit."""
    batch = SingleAgentBatch(Task.of(game, scenario=HARMLESS, opponent="idle"), len(groups))
    batch.begin([0] * len(groups))
    batch.states["sandbox"], south, most = True, batch.states["sides"][:, 0], max(map(len, groups))
    due: dict[int, list[tuple[int, Drop]]] = {}
    for row, group in enumerate(groups):
        for drop in group:
            due.setdefault(drop.tick, []).append((row, drop))
    result = np.empty((LIMIT, len(groups), most), np.float32)
    for tick in range(LIMIT):
        for row, drop in due.get(tick, ()):
            rules.drop(batch.states[row], batch.tables, 0, drop.kind, *own_frame(0, drop.spot))
        batch.play(np.zeros(len(groups), np.int64))
        result[tick] = np.where(
            np.arange(3, 3 + most) < south["count"][:, None], south["bodies"]["y"][:, 3 : 3 + most], np.nan
        )
        if most == 1 and (result[tick] > ACROSS).all():
            break
    return result[: tick + 1]


def measure(groups: Sequence[Sequence[Drop]], game: str = "arena") -> Outcomes:
    def seconds_to_cross(ys: Any) -> Any:
        return np.where((ys > ACROSS).any(axis=0), ((ys > ACROSS).argmax(axis=0) + 1) / SECOND, np.inf)

    together, sizes = heights(groups, game), np.array(list(map(len, groups)))
    alone = seconds_to_cross(heights([[drop] for group in groups for drop in group], game))[:, 0]
    kinds = np.array([[drop.kind for drop in group] + [-1] * (together.shape[2] - len(group)) for group in groups])
    present, heaviest = kinds >= 0, MASSES[kinds] == MASSES[kinds].max(axis=1, keepdims=True)
    settled = np.arange(len(together))[:, None] >= [group[-1].tick + SETTLING for group in groups]
    foremost = np.where(settled, np.fmax.reduce(np.where(heaviest, together, np.nan), axis=2), np.nan)
    foremost[np.fmax.accumulate(foremost) > BY_THE_TOWER] = np.nan
    crossed = seconds_to_cross(together)
    return Outcomes(
        np.nan_to_num(np.fmax.accumulate(foremost) - foremost).max(axis=0) / TILE,
        np.where(heaviest, crossed, np.inf).min(axis=1)
        - np.minimum.reduceat(np.where(heaviest[present], alone, np.inf), sizes.cumsum() - sizes),
        np.where(present, crossed, 0).max(axis=1),
    )


def tick_costs(game: str = "arena", games: int = 100) -> dict[int, list[float]]:
    """By the number of units, scattered over their own halves: microseconds a tick, in each of five seconds."""
    rng, costs = np.random.default_rng(0), {}
    for units in (8, 80):
        batch = SingleAgentBatch(Task.of(game, scenario=HARMLESS, opponent="idle"), games)
        batch.begin([0] * games)
        for arena, unit in product(batch.states, range(units)):
            spot = rng.uniform(0, (18, 14.5)).tolist()
            rules.drop(arena, batch.tables, unit % 2, rng.choice(3, p=(0.45, 0.45, 0.1)), *own_frame(0, spot))
        seconds = [timeit(partial(batch.play, np.zeros(games, np.int64)), number=2) for _ in range(5)]
        costs[units] = [1e6 * each / (games * SECOND) for each in seconds]
    return costs


def main(arguments: Sequence[str]) -> None:
    rng, count = np.random.default_rng(0), int(arguments[0]) if arguments else 3000
    for name, kinds in KINDS.items():
        found = measure([random_group(rng, kinds) for _ in range(count)], *arguments[1:])
        print(
            f"{count:,} groups of {name}: the foremost fell back {found.fell_back.max():.2f} tiles at most"
            f" ({(found.fell_back > 0.5).sum()} over 0.5); the first was {found.first_late.max():.2f} s late at most"
            f" ({(found.first_late > 1.5).sum()} over 1.5); {np.isinf(found.all_across).sum()} not all across in 25 s"
        )
    for units, costs in tick_costs(*arguments[1:]).items():
        print(f"A tick with {units} units, second by second as they meet:", *(f"{each:.2f}" for each in costs), "us")


if __name__ == "__main__":
    main(sys.argv[1:])
