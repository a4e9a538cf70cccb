"""`benchmark`: every seed of every task as a job, and a card that is saved as each one ends."""

import datetime
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ... import __version__
from ...agents.evaluation.episodes import own_generators, seed_global_generators
from ...agents.evaluation.jobs import Job
from ...agents.loading.user_code import fault_in_user_code
from ...agents.parallel.cluster import open_workers
from ...agents.parallel.progress import ProgressOption, progress_bar
from ...agents.parallel.workers import Progress, WorkerDiedError, Workers, machine
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.compile.cache import clock
from ...envs.core.errors import QuestGymError, brief, summary, unknown, whole_number
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ...envs.core.registry import find
from ...envs.core.scenario.content import key_of
from ..run import Run
from ..storage.folder import scratch_folder, writing_to
from .budget import BenchmarkEnv, Budget
from .learners import algorithm_of, function_of
from .scorecard import FILE, Scorecard, Trial, read_card
from .tasks import BUDGETS, SUITE, VERSION, task_name

_HELD_OUT = 2**61
"""A run is scored from this plus its seed."""


def benchmark(
    learn: Any,
    *,
    budget: str = "quick",
    seeds: int = 3,
    tasks: Iterable[str] | None = None,
    steps: int | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
) -> Scorecard:
    """Call `learn(envs, steps, seed)` for each task and seed, and score the agents that it returns.

    `envs` is a Gymnasium vector environment. `learn` may also be `native`, `native_no_memory`, `sb3` or `file.py`.
    `steps` replaces the `budget`, `quick` or `full`. The card is kept in the folder `out`, and a benchmark goes on from
    the runs that are there. `progress` is whether to show a bar, or a function to tell the share that is done.
    """
    with closing(open_workers(jobs, ray)) as workers:
        return Benchmark.of(learn, budget, seeds, tasks, steps, name).run(out, workers, progress)


@dataclass(frozen=True)
class Benchmark:
    card: Scorecard
    """With no runs yet."""
    learn: Any

    @classmethod
    def of(cls, spec: Any, budget: str, seeds: int, tasks: Any, steps: int | None, name: str | None) -> "Benchmark":
        if key_of(str(budget)) not in BUDGETS:
            raise QuestGymError(unknown("budget", str(budget), BUDGETS))
        listed = list(tasks) if isinstance(tasks, Iterable) and not isinstance(tasks, str) else [tasks]
        if not (names := list(SUITE) if tasks is None else list(map(task_name, listed))):
            raise QuestGymError(f"tasks is empty; choose from {', '.join(SUITE)}")
        algorithm = algorithm_of(spec)
        card = Scorecard(
            learner=str(name or algorithm.name),
            suite=VERSION,
            steps=BUDGETS[key_of(budget)] if steps is None else whole_number("steps", _whole(steps), 1, MAX_STEPS),
            tasks=tuple(each for each in SUITE if each in names),
            seeds=whole_number("seeds", seeds, 1, MAX_RUNS),
            version=__version__,
            date=datetime.date.today().isoformat(),
            digest=algorithm.digest,
        )
        return cls(card, algorithm.learn)

    def run(self, out: Any, workers: Workers, progress: ProgressOption) -> Scorecard:
        if not isinstance(out, str | os.PathLike | None):
            raise QuestGymError(f"out must be the path of the benchmark's folder, not {brief(out)}")
        with ExitStack() as stack:
            advice = "To go on, give that as out=."
            folder = stack.enter_context(scratch_folder(FILE, advice)) if out is None else user_path(out)
            stack.enter_context(writing_to(folder))
            card, advance = self._resumed(folder / FILE), stack.enter_context(progress_bar("Benchmarking", progress))
            missing, total = card.missing, card.seeds * len(card.tasks)

            def tell(share: float, note: str = "") -> None:
                advance(1 - (1 - share) * len(missing) / total, f"{total - len(card.missing)} of {total} runs")

            learn = workers.ship(self.learn, find(SUITE[card.tasks[0]].env_id).game)
            jobs = [_Job(learn, task, seed, card.steps) for task, seed in missing]
            for trial in _trials(jobs, workers, tell):
                card = replace(card, runs=tuple(sorted((*card.runs, trial), key=lambda run: (run.seed, run.task))))
                card.save(folder / FILE)
        return card.on(*card.tasks)

    def _resumed(self, path: Path) -> Scorecard:
        if not path.exists():
            return self.card
        kept, card = read_card(path), self.card
        parts = {"learner": "learner", "digest": "version of that learner", "steps": "budget", "suite": "suite"}
        for field, what in parts.items():
            if getattr(kept, field) != getattr(card, field):
                raise QuestGymError(f"{path.parent} holds the runs of another {what}; give a new folder")
        return replace(card, runs=kept.runs)


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number


@dataclass(frozen=True)
class _Job:
    learn: Any
    task: str
    seed: int
    steps: int

    def __call__(self, progress: Progress) -> Trial:
        task, began = SUITE[self.task], clock()
        budget = Budget(task.on_split("train"), self.steps, progress)
        try:
            with own_generators(), closing(BenchmarkEnv(budget)) as envs:
                seed_global_generators(self.seed)
                agent = function_of(self.learn)(envs, self.steps, self.seed)
                seconds, budget.is_open = clock() - began, False
                budget.check()
                seeds = expand_seed(_HELD_OUT + self.seed, task.episodes)
                agent = agent.agent if isinstance(agent, Run) else agent
                trial = self.scored(Job(task.on_split("test"), agent, seeds)()[0].mean_return)
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error) or summary(error)
            trial, seconds = self.scored(task.random, reason), clock() - began
        used = {"steps": budget.spent, "games": budget.games, "shaping": budget.shaping, "seconds": round(seconds, 1)}
        return replace(trial, **used, machine=machine())  # type: ignore[arg-type]

    def scored(self, mean_return: float, failure: str | None = None) -> Trial:
        score = round(SUITE[self.task].score(mean_return), 6)
        return Trial(task=self.task, seed=self.seed, score=score, mean_return=round(mean_return, 6), failure=failure)


def _trials(jobs: Sequence[_Job], workers: Workers, progress: Progress) -> Iterator[Trial]:
    """A worker that dies takes the others' jobs with it. So those that had begun run again, each alone."""
    left, alone = dict(enumerate(jobs)), 0
    while turn := list(left)[: 1 if alone else None]:
        done, alone = len(jobs) - len(left), max(alone - 1, 0)

        def tell(share: float, note: str = "", done: int = done, count: int = len(turn)) -> None:
            progress((done + share * count) / len(jobs))

        try:
            for i, trial in workers.run([left[each] for each in turn], tell):
                del left[turn[i]]
                yield trial
        except WorkerDiedError:
            workers.results([_nothing], lambda *_: None)  # If this dies too, no job was to blame.
            if len(turn) > 1:
                alone = workers.count
            else:
                job = left.pop(turn[0])
                yield job.scored(SUITE[job.task].random, "its process died")


def _nothing(progress: Progress) -> None:
    pass
