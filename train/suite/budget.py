"""The environment that a benchmark hands to a learner, and the count of the steps that are taken in it."""

import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn, Self
from weakref import WeakValueDictionary

import gymnasium

from ...agents.parallel.workers import Progress
from ...envs.adapters.vector import GameVectorEnv
from ...envs.core.errors import QuestGymError
from ...envs.core.metering import BUILT_IN
from ...envs.core.task import Task

OVERSHOOT = 0.1
GAMES = 64


class BrokenRuleError(QuestGymError):
    """The run fails, as a matter of the benchmark's rules and not of a fault in its code."""


class Budget:
    """The meter of a run's process. While it is `closed`, it counts the steps of scoring apart."""

    def __init__(self, task: Task, steps: int, progress: Progress) -> None:
        self.task, self.spent, self.scoring_steps, self.is_open = task, 0, 0, True
        self._steps, self._progress, self._lock, self._process = steps, progress, threading.Lock(), os.getpid()
        self._by_size, self.shaping = Counter[int](), 0.0
        self._admitted, self._broken, self.consulted = WeakValueDictionary[int, Task](), "", set[str]()

    def count(self, task: Task, steps: int, size: int) -> None:
        with self._lock:
            if not self.is_open:
                self.scoring_steps += steps
                return
            if self._admitted.get(id(task)) is not task:
                self._admit(task)
            if os.getpid() != self._process:
                self.start_workers()
            before, self.spent = self.spent, self.spent + steps
            if steps:
                self._by_size[size] += steps
                self.shaping = max(self.shaping, task.shaping)
            self.check()
        if 100 * (before + steps) // self._steps > 100 * before // self._steps:
            self._progress(min(self.spent / self._steps, 1))

    def _admit(self, task: Task) -> None:
        if changed := sorted({"game", "scenario", "opponent"}.intersection(task.differences(self.task))):
            self._broken = f"a run of the benchmark cannot change its {changed[0]}"
            if task.entry.source == self.task.entry.source and task.split != self.task.split:
                self._broken = (
                    f'a run of the benchmark sees only the split "{self.task.split}"; use envs, or pass that split'
                )
        self._admitted[id(task)] = task

    @contextmanager
    def closed(self) -> Iterator[None]:
        self.check()
        self.is_open = False
        try:
            yield
        finally:
            self.is_open = True

    def consult(self, source: str) -> None:
        """A learner may learn from a built-in agent's play, as ours sample their inputs from it."""
        if not (self.is_open and source == BUILT_IN):
            self.consulted.add(source)

    def start_workers(self) -> NoReturn:
        raise BrokenRuleError("the benchmark's games cannot leave its process, where their steps are counted")

    def check(self) -> None:
        """A learner may have caught an earlier refusal."""
        if self._broken:
            raise BrokenRuleError(self._broken)
        if self.spent > self._steps * (1 + OVERSHOOT):
            raise BrokenRuleError(f"it went over its budget of {self._steps:,} steps by more than {OVERSHOOT:.0%}")

    @property
    def games(self) -> int:
        """The size of the batch that took the most steps."""
        return max(self._by_size, key=self._by_size.__getitem__, default=0)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        self.start_workers()


class BenchmarkEnv(GameVectorEnv):
    def __init__(self, budget: Budget, num_envs: int = GAMES, **keywords: Any) -> None:
        task, self._budget = budget.task, budget
        keywords = {"scenario": task.scenario, "opponent": task.opponent} | keywords
        super().__init__(task.entry.source, num_envs=num_envs, env_id=task.env_id, **keywords)
        spec, chosen = gymnasium.spec(task.env_id), {"split": task.split} if task.has_splits else {}
        chosen |= {} if task.opponent == task.game.default_opponent else {"opponent": task.opponent}
        self.spec = replace(spec, kwargs=spec.kwargs | chosen)

    def remake(self, num_envs: int = GAMES, **keywords: Any) -> "BenchmarkEnv":
        """Another on the same task and the same budget. It takes the keywords of `gymnasium.make_vec`."""
        return BenchmarkEnv(self._budget, num_envs, **keywords)
