"""Value iteration: the best mean return from each position, undiscounted, and a choice that attains it."""

import math
from functools import partial

import numpy as np

from ...envs.core.compile.cache import lazy_kernel
from ...envs.core.compile.decorators import rule
from ...envs.core.errors import QuestGymError
from ...envs.core.game import POINT, WASTED
from ...envs.exact.model import Model, Progress
from ...envs.exact.outcomes import Float64Array, Graph
from ...envs.exact.positions import FIRST, START, Indices

MAX_SWEEPS = 20_000
_SETTLED = 1e-12
_TIE = 1e-10
_UNCHOSEN = -1


@rule
def action_value(graph: Graph, values: Float64Array, choice: int) -> float:
    total = 0.0
    for outcome in range(graph.first_outcome[choice], graph.first_outcome[choice + 1]):
        total += graph.odds[outcome] * (graph.rewards[outcome] * (1 / POINT) + values[graph.targets[outcome]])
    return total


@lazy_kernel("the solver")
def sweep(graph: Graph, values: Float64Array) -> float:
    """In place and backwards, since later positions are mostly nearer the end. Returns the greatest change."""
    change = 0.0
    for position in range(len(values) - 1, -1, -1):
        if not START < position < FIRST:
            best = -math.inf
            for choice in range(graph.first_choice[position], graph.first_choice[position + 1]):
                best = max(best, action_value(graph, values, choice))
            change, values[position] = max(change, abs(best - values[position]) / max(abs(best), 1.0)), best
    return change


@lazy_kernel("the solver")
def choose(graph: Graph, values: Float64Array, slack: float, may_waste: bool, chosen: Indices) -> int:
    """Where it can, picks a choice within `slack` of the best that may lead to a chosen position. Returns how often."""
    count = 0
    for position in range(len(values) - 1, -1, -1):
        for choice in range(graph.first_choice[position], graph.first_choice[position + 1]):
            if chosen[position] != _UNCHOSEN or (graph.actions[choice] == WASTED and not may_waste):
                break
            outcomes = graph.targets[graph.first_outcome[choice] : graph.first_outcome[choice + 1]]
            for target in outcomes:
                if chosen[target] != _UNCHOSEN:
                    if action_value(graph, values, choice) >= values[position] - slack * max(
                        abs(values[position]), 1.0
                    ):
                        chosen[position], count = choice, count + 1
                    break
    return count


def best_values(model: Model, progress: Progress) -> Float64Array:
    values, title = np.zeros(model.size), model.game.title
    if (_towards_an_end(model, values, math.inf) == _UNCHOSEN).any():
        raise QuestGymError(f"this scenario of {title} cannot be solved: it has positions from which it can never end")
    for _ in range(MAX_SWEEPS):
        if (change := sweep(model.graph, values)) <= _SETTLED:
            return values
        progress(max(math.log(change) / math.log(_SETTLED), 0), "finding the best values")
    raise QuestGymError(
        f"this scenario of {title} cannot be solved: its values are still changing after {MAX_SWEEPS:,} sweeps,"
        " as they do where a game can go on scoring for ever, or hardly ever ends"
    )


def best_choices(model: Model, values: Float64Array) -> Indices:
    """Among equals it takes a legal one, and one that gets on with the game, since waiting may cost nothing."""
    chosen, graph = _towards_an_end(model, values, _TIE), model.graph
    for position in np.flatnonzero(chosen == _UNCHOSEN):  # There, it is best never to end.
        chosen[position] = max(
            range(*graph.first_choice[position : position + 2]), key=partial(action_value, graph, values)
        )
    return chosen


def _towards_an_end(model: Model, values: Float64Array, slack: float) -> Indices:
    chosen = np.full(model.size, _UNCHOSEN, np.int32)
    chosen[START + 1 : FIRST] = 0
    while choose(model.graph, values, slack, False, chosen) or choose(model.graph, values, slack, True, chosen):
        pass
    return chosen
