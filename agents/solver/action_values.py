"""The exact value of each action in any state of a solved task: the mean return to come, with perfect play after it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from ...envs.core import metering
from ...envs.core.errors import QuestGymError
from ...envs.core.records import Records
from ...envs.core.task import Task
from ...envs.exact.model import Model, Progress, quietly
from .values import Stage, values_in, with_limit, without_limit

_MOST_KEPT = 30_000_000
"""Values, over all times on the clock. Beyond that they are worked out again for each question."""


class ActionValues:
    _latest: ClassVar[list["ActionValues"]] = []

    def __init__(self, task: Task, progress: Progress = quietly) -> None:
        self.model = model = Model(task).explored(progress)
        self._unlimited = without_limit(model, progress)
        self._positions = model.decisions[np.argsort(model.fingerprints[model.decisions])]
        self._fingerprints = model.fingerprints[self._positions]
        stages = with_limit(model, self._unlimited, progress)
        self._stages = dict(islice(stages, _MOST_KEPT // (model.size * (model.most_ticks + 1))))
        self._is_whole = next(stages, None) is None

    @classmethod
    def of(cls, task: Task, progress: Progress = quietly) -> "ActionValues":
        """The latest is kept, since episodes are often graded by the hundred."""
        metering.consult(metering.SOLVER)
        if not (cls._latest and cls._latest[0].model.task == task):
            cls._latest[:] = []
            cls._latest[:] = [cls(task, progress)]
        return cls._latest[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return ActionValues.of, (self.model.task,)

    def positions_of(self, states: Records) -> list[int]:
        wanted = self.model.fingerprints_of(states)
        places = np.searchsorted(self._fingerprints, wanted).clip(max=len(self._positions) - 1)
        if (self._fingerprints[places] != wanted).any():
            raise QuestGymError(f"no episode of {self.model.task.title} has a decision in that position")
        positions: list[int] = self._positions[places].tolist()
        return positions

    def in_states(self, states: Records, limited: bool = True) -> list[dict[int, float]]:
        """By legal action; and by `WASTED`, if any is illegal. It is `limited` by the scenario's rounds or steps."""
        positions, times = self.positions_of(states), self.model.times_of(states).tolist()
        values: dict[int, dict[int, float]] = {}
        for time, stage in self._stages_at(set(times)) if limited else ():
            values |= {i: values_in(stage, positions[i]) for i in range(len(times)) if times[i] == time}
        return [values.get(i) or values_in(self._unlimited, position) for i, position in enumerate(positions)]

    def _stages_at(self, times: set[int]) -> Iterator[tuple[int, Stage]]:
        """Of those at which the limit can be felt."""
        if self._is_whole or times <= self._stages.keys():
            return ((time, self._stages[time]) for time in times & self._stages.keys())
        return ((time, stage) for time, stage in with_limit(self.model, self._unlimited, quietly) if time in times)
