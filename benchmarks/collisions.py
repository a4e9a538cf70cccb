"""How well the arena's collisions hold up over many matches of `random` against `random`.

Usage: python benchmarks/collisions.py [MATCHES] [GAME]. It looks at every tick, and shares no geometry with the rules.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from questgym.agents import load_agent
from questgym.envs.core.batch.batch import Batch
from questgym.envs.core.batch.dtypes import Command
from questgym.envs.core.batch.seeds import expand_seed
from questgym.envs.core.task import Task

TILE = 1000
SETTLING_TICKS = 10
STUCK_TICKS = 100
# Centre and half-sides, from the middle of the arena.
RIVER = np.array([(-7750, 0, 1250, 1000), (0, 0, 4500, 1000), (7750, 0, 1250, 1000)])


@dataclass(frozen=True)
class Measures:
    inside_ground: int
    deepest_overlap: float
    deep_contacts: float
    stuck: float
    stuck_alone: int
    jitter: float


def ticks_of(game: str, matches: int, seed: int) -> Iterator[tuple[int, Any, Any]]:
    """The tick, the matches still going, and their sides. A sandbox steps by one tick, so the clock is kept here."""
    agent, rival, seeds = load_agent("random", game), load_agent("random", game), expand_seed(seed, 2 * matches)
    batch = Batch(Task.of(game), matches)
    batch.run(0, batch.begin_commands(seeds[:matches]))
    agent.reset(seeds[:matches])
    rival.reset(seeds[matches:])
    state = batch.states
    state["sandbox"] = True
    for tick in range(batch.tables.match_ticks):
        live = state["outcome"] == 0
        commands = [batch.commands(0, live)] * 2
        if tick % 10 == 0:
            looks = [batch.run(seat, batch.commands(Command.LOOK)) for seat in (0, 1)]
            moves = [player.act(looks[seat], batch.masks[seat]) for seat, player in enumerate((agent, rival))]
            commands = [batch.check_actions(seat, moves[seat], live) for seat in (0, 1)]
        for seat in (0, 1):
            batch.run(seat, commands[seat])
        yield tick + 1, live, state["sides"]


def measure(matches: int, game: str = "arena", seed: int = 0) -> Measures:
    counts: Counter[str] = Counter()
    deepest, samples = 0.0, []
    for tick, live, sides in ticks_of(game, matches, seed):
        width = max(sides["count"].max(), 4)
        bodies, turn = sides["bodies"][:, :, :width], np.array([1, -1])[:, None]
        x, y, half = bodies["x"] * turn, bodies["y"] * turn, bodies["half"].astype(int)
        present = (np.arange(3, width) < sides["count"][..., None]) & live[:, None, None]
        match, side, place = np.nonzero(present)
        place += 3
        ux, uy, uhalf = (column[match, side, place][:, None] for column in (x, y, half))

        def depths(xs: Any, ys: Any, widths: Any, heights: Any) -> Any:
            return np.minimum(uhalf + widths - abs(ux - xs), uhalf + heights - abs(uy - ys))  # noqa: B023

        others = [column[match].reshape(len(match), 2 * width) for column in (x, y, half, half)]
        depth, is_tower = depths(*others), np.tile(np.arange(width) < 3, 2)
        in_tower = (depth > 0) & is_tower & (bodies["hp"][match].reshape(depth.shape) > 0)
        outside = (abs(ux) + uhalf > 9 * TILE) | (abs(uy) + uhalf > 16 * TILE)
        counts["inside"] += in_tower.sum() + (depths(*RIVER.T) > 0).sum() + outside.sum()

        is_unit = np.pad(present, ((0, 0), (0, 0), (3, 0)))[match].reshape(depth.shape)
        is_unit[np.arange(len(match)), side * width + place] = False
        settled = tick - bodies["dropped_tick"] > SETTLING_TICKS
        counted = is_unit & settled[match].reshape(depth.shape) & settled[match, side, place][:, None]
        share = np.where(counted, depth / (2 * np.minimum(uhalf, np.maximum(others[2], 1))), 0).max(axis=1, initial=0)
        deepest = max(deepest, share.max(initial=0))
        counts["contacts"] += (counted & (depth >= -TILE // 50)).any(axis=1).sum()
        counts["deep"] += (share >= 0.1).sum()

        walking = (bodies["step_x"] | bodies["step_y"])[match, side, place] != 0
        touching = (is_unit & (depth >= -TILE // 50)).any(axis=1)
        who = (2 * match + side) * 1000 + bodies["serial"][match, side, place]
        samples.append(np.stack([who, ux[:, 0], uy[:, 0], walking, touching], axis=1).astype(np.int32))
    table = np.concatenate(samples)
    table = table[np.argsort(table[:, 0], kind="stable")]
    lives = np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1)
    for life in lives:
        counts.update(judge_life(life[:, 1:3], life[:, 3], life[:, 4]))
    deep, stuck, jitter = (
        counts["deep"] / counts["contacts"],
        counts["stuck"] / len(lives),
        counts["jitter"] / len(table),
    )
    return Measures(int(counts["inside"]), float(deepest), float(deep), stuck, counts["stuck alone"], jitter)


def judge_life(places: Any, walking: Any, touching: Any) -> dict[str, int]:
    moves = np.diff(places, axis=0).astype(np.int64)
    long = (moves**2).sum(axis=1) >= (TILE // 20) ** 2
    reversals = ((moves[1:] * moves[:-1]).sum(axis=1) < 0) & long[1:] & long[:-1]
    runs = np.diff(np.flatnonzero(np.diff(np.r_[0, reversals, 0])))[::2]
    stuck = alone = False
    if len(places) >= STUCK_TICKS:
        spread = np.ptp(sliding_window_view(places, STUCK_TICKS, axis=0), axis=2).max(axis=1)
        held = (spread <= TILE) & sliding_window_view(walking, STUCK_TICKS).all(axis=1)
        stuck, alone = held.any(), (held & ~sliding_window_view(touching, STUCK_TICKS).any(axis=1)).any()
    return {"jitter": int(runs[runs >= 4].sum()), "stuck": int(stuck), "stuck alone": int(alone)}


def main(arguments: Sequence[str]) -> None:
    found = measure(int(arguments[0]) if arguments else 1000, *arguments[1:])
    print(f"Unit-ticks inside water, a tower or the edge: {found.inside_ground}")
    print(f"Deepest overlap, as a share of the smaller unit: {found.deepest_overlap:.1%}")
    print(f"Unit-ticks in contact that overlap by a tenth or more: {found.deep_contacts:.4%}")
    print(
        f"Units that try to walk but stay within a tile for 5 s: {found.stuck:.3%} ({found.stuck_alone} touching none)"
    )
    print(f"Unit-ticks in a run of four or more reversals: {found.jitter:.4%}")


if __name__ == "__main__":
    main(sys.argv[1:])
