"""Value iteration: the best mean return from each position, undiscounted, and a choice that attains it.

`values` has a row for now, and where the clock is counted, one for each later tick that a step can reach.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.compile.decorators import rule
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, WASTED
from ...envs.exact.model import Model, Progress, quietly
from ...envs.exact.outcomes import Float64Array, Graph
from ...envs.exact.positions import FIRST, START, Indices

MAX_SWEEPS = 20_000
UNFELT = 1e-9
"""A limit that moves a value by less than this makes no difference."""
_SETTLED = 1e-12
_TIE = 1e-10
_UNCHOSEN = -1


class Stage(NamedTuple):
    """The game and its best values, at one time on the clock or with no limit on it."""

    graph: Graph
    values: Float64Array


@rule
def action_value(graph: Graph, values: Float64Array, choice: int) -> float:
    total = 0.0
    for outcome in range(graph.first_outcome[choice], graph.first_outcome[choice + 1]):
        later = values[min(int(graph.ticks[outcome]), len(values) - 1), graph.targets[outcome]]
        total += graph.odds[outcome] * (graph.rewards[outcome] * (1 / POINT) + later)
    return total


@lazy_kernel("the solver")
def sweep(graph: Graph, values: Float64Array) -> float:
    """In place and backwards, since later positions are mostly nearer the end. Returns the greatest change."""
    change, now = 0.0, values[0]
    for position in range(len(now) - 1, -1, -1):
        if not START < position < FIRST:
            best = -math.inf
            for choice in range(graph.first_choice[position], graph.first_choice[position + 1]):
                best = max(best, action_value(graph, values, choice))
            change, now[position] = max(change, abs(best - now[position]) / max(abs(best), 1.0)), best
    return change


@lazy_kernel("the solver")
def choose(graph: Graph, values: Float64Array, slack: float, may_waste: bool, chosen: Indices) -> int:
    """Where it can, picks a choice within `slack` of the best that may get nearer to an end. Returns how often."""
    count = 0
    for position in range(len(chosen) - 1, -1, -1):
        least = values[0, position] - slack * max(abs(values[0, position]), 1.0)
        for choice in range(graph.first_choice[position], graph.first_choice[position + 1]):
            if chosen[position] != _UNCHOSEN or (graph.actions[choice] == WASTED and not may_waste):
                break
            for outcome in range(graph.first_outcome[choice], graph.first_outcome[choice + 1]):
                if chosen[graph.targets[outcome]] != _UNCHOSEN or (len(values) > 1 and graph.ticks[outcome] > 0):
                    if action_value(graph, values, choice) >= least:
                        chosen[position], count = choice, count + 1
                    break
    return count


def without_limit(model: Model, progress: Progress) -> Stage:
    stage = Stage(model.graph, np.zeros((1, model.size)))
    if (_towards_an_end(stage, math.inf) == _UNCHOSEN).any():
        raise _unsolvable(model, "it has positions from which it can never end")
    return _settled(model, stage, progress)


def with_limit(model: Model, unlimited: Stage, progress: Progress) -> Iterator[tuple[int, Stage]]:
    """Each time with its stage, from the limit back to the start, or to where it is too far off to be felt."""
    if model.limit is None:
        return
    values = np.repeat(unlimited.values, model.most_ticks + 1, axis=0)
    for time in range(model.limit, -1, -1):
        values = np.vstack([values[:1], values[:-1]])
        yield time, _settled(model, Stage(model.graph_at(time), values), quietly)
        if time + model.most_ticks < model.limit and np.abs(values - unlimited.values).max() < UNFELT:
            return
        progress(1 - time / model.limit, "allowing for the limit")


def _settled(model: Model, stage: Stage, progress: Progress) -> Stage:
    for _ in range(MAX_SWEEPS):
        if (change := sweep(*stage)) <= _SETTLED:
            return stage
        progress(max(math.log(change) / math.log(_SETTLED), 0), "finding the best values")
    like = "as they do where a game can go on scoring for ever, or hardly ever ends"
    raise _unsolvable(model, f"its values are still changing after {MAX_SWEEPS:,} sweeps, {like}")


def _unsolvable(model: Model, reason: str) -> QuestGymError:
    return QuestGymError(f"this scenario of {model.game.title} cannot be solved: {reason}")


def best_actions(stage: Stage) -> Indices:
    """By position. Among equals it takes a legal one, and one that gets on with the game, as waiting may be free."""
    chosen, graph = _towards_an_end(stage, _TIE), stage.graph
    for position in np.flatnonzero(chosen == _UNCHOSEN):  # There, it is best never to end.
        chosen[position] = max(range(*graph.first_choice[position : position + 2]), key=partial(action_value, *stage))
    return graph.actions[chosen]


def _towards_an_end(stage: Stage, slack: float) -> Indices:
    chosen = np.full(stage.values.shape[1], _UNCHOSEN, np.int32)
    chosen[START + 1 : FIRST] = 0
    while choose(*stage, slack, False, chosen) or choose(*stage, slack, True, chosen):
        pass
    return chosen


def values_in(stage: Stage, position: int) -> dict[int, float]:
    """By action."""
    graph, values = stage
    first, last = graph.first_choice[position : position + 2].tolist()
    starts = graph.first_outcome[first : last + 1]
    rows = slice(starts[0], starts[-1])
    later = values[np.minimum(graph.ticks[rows], len(values) - 1), graph.targets[rows]]
    totals = np.add.reduceat(graph.odds[rows] * (graph.rewards[rows] * (1 / POINT) + later), starts[:-1] - starts[0])
    return dict(zip(graph.actions[first:last].tolist(), totals.tolist(), strict=True))
