"""One seed of one task: the learner's run under its budget, and the scoring of each agent that it gives."""

import errno
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from ...agents.evaluation.episodes import own_generators, seed_global_generators
from ...agents.evaluation.jobs import Job
from ...agents.ladder import LADDER, rungs_of
from ...agents.loading.user_code import fault_in_user_code
from ...agents.parallel.workers import Progress, machine
from ...agents.pretrained import is_shipped
from ...agents.solver.solution import GradingJob
from ...envs.core.batch.actor import Actor
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.compile.cache import clock
from ...envs.core.errors import QuestGymError, ServerError, summary
from ...envs.core.metering import metered
from ...envs.core.task import Task
from ..run import Run
from .budget import BenchmarkEnv, BrokenRuleError, Budget
from .learners import opened
from .scores import Trial
from .tasks import SuiteTask, suite_task

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EIO)
HELD_OUT = 2**61
"""A run is scored from this plus its seed."""
FIRST_TUNING_SEED = 1_000_000
MOST_POINTS = 500
_CURVE_SHARE = 8
"""A curve's point has one in so many of the episodes."""


@dataclass(frozen=True)
class TrialJob:
    learn: Any
    task: str
    seed: int
    steps: int
    tuning: bool
    is_first: bool
    """A fault in the first run is most likely a fault in all, so it ends the benchmark."""

    @property
    def _task(self) -> SuiteTask:
        return suite_task(self.task, self.tuning)

    def __call__(self, progress: Progress) -> Trial:
        seed, began = self.seed + FIRST_TUNING_SEED * self.tuning, clock()
        budget = Budget(self._task.trained, self.steps, progress)
        scorer = Scorer(self._task, seed, budget)
        try:
            with own_generators(), metered(budget), closing(BenchmarkEnv(budget)) as envs, opened(self.learn) as learn:
                seed_global_generators(seed)
                trial = self._trial(learn(envs, self.steps, seed), scorer, budget)
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error) or summary(error)
            if _is_the_machines_fault(error) or (self.is_first and not isinstance(error, BrokenRuleError)):
                raise QuestGymError(f"the benchmark stopped at {self.task}, seed {self.seed}: {reason}") from error
            trial = self.failed(reason)
        used = {"steps": budget.spent, "games": budget.games, "shaping": budget.shaping}
        return replace(trial, **used, seconds=round(clock() - began - scorer.seconds, 1), machine=machine())  # type: ignore[arg-type]

    def _trial(self, given: Any, scorer: "Scorer", budget: Budget) -> Trial:
        """A generator's last agent is known only once it has ended, so each first gets a curve's few episodes."""
        curve, agent = list[tuple[int, float]](), given
        if isinstance(given, Generator):
            with closing(given):
                for agent in _agents_of(given):
                    curve[MOST_POINTS - 1 :] = [(budget.spent, scorer.mean_return(agent, roughly=True))]
            if not curve:
                raise QuestGymError("learn yielded no agent")
        curve[-1:] = [(budget.spent, mean_return := scorer.mean_return(agent))]
        marks = {"search_steps": budget.scoring_steps - scorer.steps, "not_learned": scorer.not_learned}
        return replace(self._scored(mean_return), curve=tuple(curve), **marks)  # type: ignore[arg-type]

    def failed(self, reason: str) -> Trial:
        return replace(self._scored(self._task.anchors.random), failure=reason)

    def _scored(self, mean_return: float) -> Trial:
        score = round(self._task.anchors.score(mean_return), 5)
        return Trial(task=self.task, seed=self.seed, score=score, mean_return=mean_return)


def _agents_of(learning: Generator[Any, None, Any]) -> Iterator[Any]:
    """It may return one more."""
    if (returned := (yield from learning)) is not None:
        yield returned


class Scorer:
    """It plays free of the budget, and leaves the learner's random generators as they were."""

    def __init__(self, task: SuiteTask, seed: int, budget: Budget) -> None:
        self._task, self._seed, self._budget = task, seed, budget
        self.steps, self.seconds, self._is_ours = 0, 0.0, ""

    def mean_return(self, agent: Any, roughly: bool = False) -> float:
        """On a solved task it is exact, if the agent allows."""
        task, began = self._task, clock()
        seeds = expand_seed(HELD_OUT + self._seed, max(task.episodes // _CURVE_SHARE, 4) if roughly else task.episodes)
        job = GradingJob(
            task.scored, agent.agent if isinstance(agent, Run) else agent, seeds, optimum=task.anchors.reference
        )
        with self._budget.closed(), own_generators():
            self._note_if_ours(actor := job.load(0), job.task)
            if task.is_solved and not roughly:
                (mean_return, *_), steps = job.grade(actor, job.load(1), lambda share: None)
            else:
                results = [each.play(actor, each.load(1), lambda share: None)[0] for each in _by_opponent(job)]
                mean_return, steps = fmean(it.mean_return for it in results), sum(it.lengths.sum() for it in results)
        self.steps, self.seconds = self.steps + int(steps), self.seconds + clock() - began
        return round(mean_return, 7)

    def _note_if_ours(self, actor: Actor, task: Task) -> None:
        is_ours = actor.is_built_in or (actor.network and is_shipped(actor.network, task.game))
        self._is_ours = f"its agent is {'built in' if actor.is_built_in else 'a shipped network'}" if is_ours else ""

    @property
    def not_learned(self) -> str | None:
        """Why, if the last agent is not."""
        used = " and ".join(sorted(self._budget.consulted))
        return self._is_ours or (f"it used {used}" if used else None)


def _by_opponent(job: Job) -> list[Job]:
    """Each rung of a ladder gets just its share of the episodes."""
    opponents = rungs_of(job.task.game) if job.task.opponent == LADDER else [job.task.opponent]
    return [
        Job(replace(job.task, opponent=each), job.agent, job.seeds[i :: len(opponents)])
        for i, each in enumerate(opponents)
    ]


def _is_the_machines_fault(error: BaseException | None) -> bool:
    while error and not (isinstance(error, MemoryError | ServerError) or getattr(error, "errno", 0) in _OUT_OF_ROOM):
        error = error.__cause__ or error.__context__
    return error is not None
