"""The values of an episode's actions, looked up in the scenario's solution."""

from collections.abc import Sequence

import numpy as np

from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.core.records import dtype_of
from ...envs.display.decision import Decision
from ...envs.exact.model import Model, Problem
from ...envs.exact.outcomes import Floats
from ..parallel.workers import Progress
from ..solver.values import best_values, worth
from .valuation import Estimate, Valuation

_SMALL = 250_000
_last: dict[tuple[str, str, bytes], tuple[Model, Floats]] = {}
"""The latest solution, if it has few positions, since episodes are often reviewed by the hundred."""


def exact_valuations(decisions: Sequence[Decision], problem: Problem, progress: Progress) -> list[Valuation]:
    model, values = _solved(problem, progress)
    graph = model.graph
    states = np.zeros(len(decisions), dtype_of(problem.game.state))
    states[:] = [decision.state for decision in decisions]
    valuations = []
    for decision, fingerprint in zip(decisions, problem.fingerprints(states, problem.tables()), strict=True):
        found = np.flatnonzero(model.is_decision & (model.fingerprints == fingerprint))
        if not len(found):
            raise QuestGymError(f"step {decision.step} is in a position that {problem.opponent} never leads to")
        estimates = {
            action: Estimate(decision.reward_so_far + float(worth(graph, values, choice)))
            for choice in range(*graph.first_choice[found[0] : found[0] + 2])
            if (action := int(graph.actions[choice])) != WASTED or decision.action == WASTED
        }
        valuations.append(Valuation(estimates, max(estimates, key=estimates.__getitem__)))
    return valuations


def _solved(problem: Problem, progress: Progress) -> tuple[Model, Floats]:
    key = problem.source, problem.opponent, problem.tables().base.tobytes()
    if (solved := _last.get(key)) is None:
        solved = (model := problem.model(progress)), best_values(model, progress)
        _last.clear()
        if model.size <= _SMALL:
            _last[key] = solved
    return solved
