"""The values of an episode's actions, looked up in the scenario's solution."""

from collections.abc import Sequence

import numpy as np

from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.core.records import dtype_of
from ...envs.core.task import Task
from ...envs.display.decision import Decision
from ...envs.exact.model import Model
from ...envs.exact.outcomes import Float64Array
from ..parallel.workers import Progress
from ..solver.values import action_value, best_values
from .valuation import Estimate, Valuation

_SMALL = 250_000
_last: list[tuple[Model, Float64Array]] = []
"""The latest solution, if it has few positions, since episodes are often reviewed by the hundred."""


def exact_valuations(decisions: Sequence[Decision], task: Task, progress: Progress) -> list[Valuation]:
    model, values = _solved(task, progress)
    graph = model.graph
    states = np.zeros(len(decisions), dtype_of(task.game.state))
    states[:] = [decision.state for decision in decisions]
    valuations = []
    for decision, fingerprint in zip(decisions, model.fingerprints_of(states), strict=True):
        found = np.flatnonzero(model.is_decision & (model.fingerprints == fingerprint))
        if not len(found):
            raise QuestGymError(f"step {decision.step} is in a position that {task.opponent} never leads to")
        estimates = {
            action: Estimate(decision.reward_so_far + float(action_value(graph, values, choice)))
            for choice in range(*graph.first_choice[found[0] : found[0] + 2])
            if (action := int(graph.actions[choice])) != WASTED or decision.action == WASTED
        }
        valuations.append(Valuation(estimates, max(estimates, key=estimates.__getitem__)))
    return valuations


def _solved(task: Task, progress: Progress) -> tuple[Model, Float64Array]:
    if _last and _last[0][0].task == task:
        return _last[0]
    model = Model(task).explored(progress)
    solved = model, best_values(model, progress)
    _last[:] = [solved] if model.size <= _SMALL else []
    return solved
