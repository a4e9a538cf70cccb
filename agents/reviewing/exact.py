"""The values of an episode's actions, looked up in the scenario's solution."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...envs.core.errors import QuestGymError
from ...envs.core.game import WASTED
from ...envs.core.records import dtype_of
from ...envs.core.task import Task
from ...envs.display.decision import Decision
from ...envs.exact.model import Model
from ..parallel.workers import Progress
from ..solver.values import Stage, action_value, with_limit, without_limit
from .valuation import Estimate, Valuation

Solved = tuple[Model, Stage, Iterable[tuple[int, Stage]]]
_SMALL = 8_000_000
"""Positions, times the limit."""
_last: list[Solved] = []
"""The latest solution, if it is small, since episodes are often reviewed by the hundred."""


def exact_valuations(decisions: Sequence[Decision], task: Task, progress: Progress, limited: bool) -> list[Valuation]:
    model, unlimited, stages = _solved(task, progress)
    states = np.zeros(len(decisions), dtype_of(task.game.state))
    states[:] = [decision.state for decision in decisions]
    positions, times = [], model.times_of(states)
    for decision, fingerprint in zip(decisions, model.fingerprints_of(states), strict=True):
        if not len(found := np.flatnonzero(model.is_decision & (model.fingerprints == fingerprint))):
            raise QuestGymError(f"step {decision.step} is in a position that {task.opponent} never leads to")
        positions.append(int(found[0]))
    valuations = [_value(*each, unlimited) for each in zip(decisions, positions, strict=True)]
    for time, stage in stages if limited else ():
        for i in np.flatnonzero(times == time).tolist():
            valuations[i] = _value(decisions[i], positions[i], stage)
    return valuations


def _value(decision: Decision, position: int, stage: Stage) -> Valuation:
    estimates = {
        action: Estimate(decision.reward_so_far + float(action_value(*stage, choice)))
        for choice in range(*stage.graph.first_choice[position : position + 2])
        if (action := int(stage.graph.actions[choice])) != WASTED or decision.action == WASTED
    }
    return Valuation(estimates, max(estimates, key=estimates.__getitem__))


def _solved(task: Task, progress: Progress) -> Solved:
    if _last and _last[0][0].task == task:
        return _last[0]
    model = Model(task).explored(progress)
    stages = with_limit(model, unlimited := without_limit(model, progress), progress)
    _last[:] = [(model, unlimited, list(stages))] if model.size * (model.limit or 1) <= _SMALL else []
    return _last[0] if _last else (model, unlimited, stages)
