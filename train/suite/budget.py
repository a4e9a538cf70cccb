"""The environment that a benchmark hands to a learner, and the count of the steps that are taken in it."""

import threading
from collections import Counter
from dataclasses import replace
from typing import Any, NoReturn, Self

import gymnasium

from ...agents.parallel.workers import Progress
from ...envs.adapters.vector import GameVectorEnv
from ...envs.core.errors import QuestGymError
from ...envs.core.task import Task

OVERSHOOT = 0.1
GAMES = 64


class Budget:
    """The `meter` of a task, and so of every batch that is made from it."""

    def __init__(self, task: Task, steps: int, progress: Progress) -> None:
        self.task, self.spent, self.is_open = replace(task, meter=self), 0, True
        self._steps, self._progress, self._lock = steps, progress, threading.Lock()
        self._by_size, self.shaping = Counter[int](), 0.0

    def admit(self, task: Task) -> None:
        if changed := sorted({"game", "scenario", "opponent"}.intersection(task.differences(self.task))):
            raise QuestGymError(f"a run of the benchmark cannot change its {changed[0]}")

    def count(self, steps: int, size: int, task: Task) -> None:
        if not (steps and self.is_open):
            return
        with self._lock:
            before, self.spent = self.spent, self.spent + steps
            self._by_size[size] += steps
            self.shaping = max(self.shaping, task.shaping)
            self.check()
            if 100 * self.spent // self._steps > 100 * before // self._steps:
                self._progress(min(self.spent / self._steps, 1))

    def check(self) -> None:
        if self.spent > self._steps * (1 + OVERSHOOT):
            raise QuestGymError(f"it went over its budget of {self._steps:,} steps by more than {OVERSHOOT:.0%}")

    @property
    def games(self) -> int:
        """The size of the batch that took the most steps."""
        return max(self._by_size, key=self._by_size.__getitem__, default=0)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise QuestGymError("the benchmark's environment cannot leave its process, where its steps are counted")


class BenchmarkEnv(GameVectorEnv):
    def __init__(self, budget: Budget, num_envs: int = GAMES, **keywords: Any) -> None:
        task, self._budget = budget.task, budget
        keywords = {"scenario": task.scenario} | keywords
        super().__init__(task.entry.source, num_envs=num_envs, env_id=task.env_id, **keywords)
        self._set("meter", budget)
        self.spec = gymnasium.spec(task.env_id)

    def remake(self, num_envs: int = GAMES, **keywords: Any) -> "BenchmarkEnv":
        """Another on the same task and the same budget. It takes the keywords of `gymnasium.make_vec`."""
        return BenchmarkEnv(self._budget, num_envs, **keywords)
