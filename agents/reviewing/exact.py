"""The values of an episode's actions, looked up in the scenario's solution."""

from collections.abc import Sequence

import numpy as np

from ...envs.core.game import WASTED
from ...envs.core.records import dtype_of
from ...envs.core.task import Task
from ...envs.display.decision import Decision
from ..parallel.workers import Progress
from ..solver.action_values import ActionValues
from .valuation import Estimate, Valuation


def exact_valuations(decisions: Sequence[Decision], task: Task, progress: Progress, limited: bool) -> list[Valuation]:
    states = np.zeros(len(decisions), dtype_of(task.game.state))
    states[:] = [decision.state for decision in decisions]
    return list(map(_valuation, decisions, ActionValues.of(task, progress).in_states(states, limited)))


def _valuation(decision: Decision, values: dict[int, float]) -> Valuation:
    estimates = {
        action: Estimate(decision.reward_so_far + value)
        for action, value in values.items()
        if action != WASTED or decision.action == WASTED
    }
    return Valuation(estimates, max(estimates, key=estimates.__getitem__))
