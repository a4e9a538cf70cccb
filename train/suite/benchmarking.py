"""`benchmark`: every seed of every task as a job, and a card that is saved as each one ends."""

import datetime
import errno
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
from ...agents.pretrained import is_shipped
from ...envs.core.batch.seeds import expand_seed
from ...envs.core.compile.cache import clock
from ...envs.core.errors import QuestGymError, ServerError, brief, summary, unknown, warn, whole_number
from ...envs.core.files import user_path
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ...envs.core.metering import metered
from ...envs.core.registry import find
from ...envs.core.scenario.content import key_of
from ..run import Run
from ..storage.folder import scratch_folder, writing_to
from .budget import BenchmarkEnv, BrokenRuleError, Budget
from .learners import algorithm_of, opened, our_digest
from .scorecard import FILE, Scorecard, read_card
from .scores import Trial
from .tasks import BUDGETS, SUITE, VERSION, task_name

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EIO)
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
    resume: bool = False,
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
) -> Scorecard:
    """Call `learn(envs, steps, seed)` for each task and seed, and score the agents that it returns.

    `envs` is a Gymnasium vector environment. `learn` may also be `native`, `native_no_memory`, `sb3` or `file.py`.
    `steps` replaces the `budget`, `quick` or `full`. The card is kept in the folder `out`, and `resume` says that the
    runs there are this learner's, to go on from. `progress` is whether to show a bar, or a function to tell the
    share that is done.
    """
    with closing(open_workers(jobs, ray)) as workers:
        return Benchmark.of(learn, budget, seeds, tasks, steps, name).run(out, resume, workers, progress)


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

    def run(self, out: Any, resume: bool, workers: Workers, progress: ProgressOption) -> Scorecard:
        if not isinstance(out, str | os.PathLike) and (resume or out is not None):
            raise QuestGymError(f"out must be the path of the benchmark's folder, not {brief(out)}")
        with ExitStack() as stack:
            advice = "To go on, give that as out=, with resume=True."
            folder = stack.enter_context(scratch_folder(FILE, advice)) if out is None else user_path(out)
            stack.enter_context(writing_to(folder))
            asked, whole = self.card, self._with_the_runs_in(folder, resume)
            advance = stack.enter_context(progress_bar("Benchmarking", progress))
            missing, total = replace(asked, runs=whole.runs).missing, asked.seeds * len(asked.tasks)

            def tell(share: float, note: str = "") -> None:
                done = total - len(replace(asked, runs=whole.runs).missing)
                advance(1 - (1 - share) * len(missing) / total, f"{done} of {total} runs")

            learn = workers.ship(self.learn, find(SUITE[asked.tasks[0]].env_id).game)
            jobs = [_Job(learn, *run, asked.steps, not (i or whole.runs)) for i, run in enumerate(missing)]
            for trial in _trials(jobs, workers, tell):
                whole = replace(whole, runs=tuple(sorted((*whole.runs, trial), key=lambda run: (run.seed, run.task))))
                whole.save(folder / FILE)
                if trial.failure:
                    warn(f"{asked.learner} scores as random on {trial.task}, seed {trial.seed}: {trial.failure}")
        return replace(asked, runs=whole.runs).on(*asked.tasks)

    def _with_the_runs_in(self, folder: Path, resume: bool) -> Scorecard:
        """With the tasks and seeds of both. The failed runs that are asked for are run again."""
        card = self.card
        kept = read_card(folder / FILE) if (folder / FILE).exists() else card
        if all(run.failure for run in kept.runs):
            return card
        parts = {"learner": "learner", "digest": "version of that learner", "steps": "budget", "suite": "suite"}
        for field, what in parts.items():
            if getattr(kept, field) != getattr(card, field):
                raise QuestGymError(f"{folder} holds the runs of another {what}; give a new folder")
        if not (resume or card.digest == our_digest()):
            advice = "if nothing that it uses has changed, pass resume=True or --resume, and otherwise a new folder"
            raise QuestGymError(f"{folder} holds runs of {card.learner}, perhaps of an earlier version; {advice}")
        tasks = tuple(task for task in SUITE if task in (*kept.tasks, *card.tasks))
        runs = tuple(run for run in kept.runs if not (run.failure and (run.task, run.seed) in card.missing))
        whole = replace(card, tasks=tasks, seeds=max(kept.seeds, card.seeds), runs=runs)
        if set(whole.missing) - {*kept.missing, *card.missing}:
            advice = f"ask for {whole.seeds} seeds of {', '.join(tasks)}, or give a new folder"
            raise QuestGymError(f"{folder} holds other tasks, and a card has the same seeds for each; {advice}")
        return whole


def _whole(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() else number


@dataclass(frozen=True)
class _Job:
    learn: Any
    task: str
    seed: int
    steps: int
    is_first: bool
    """A fault in the first run is most likely a fault in all, so it ends the benchmark."""

    def __call__(self, progress: Progress) -> Trial:
        task, began, seconds = SUITE[self.task], clock(), 0.0
        budget = Budget(task.on_split("train"), self.steps, progress)
        try:
            with own_generators(), metered(budget), closing(BenchmarkEnv(budget)) as envs, opened(self.learn) as learn:
                seed_global_generators(self.seed)
                agent = learn(envs, self.steps, self.seed)
                seconds, budget.is_open = clock() - began, False
                budget.check()
                trial = self._score(agent.agent if isinstance(agent, Run) else agent, budget)
        except (Exception, SystemExit) as error:
            reason = str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error) or summary(error)
            if _is_the_machines_fault(error) or (self.is_first and not isinstance(error, BrokenRuleError)):
                raise QuestGymError(f"the benchmark stopped at {self.task}, seed {self.seed}: {reason}") from error
            trial, seconds = self.scored(task.random, reason), clock() - began
        used = {"steps": budget.spent, "games": budget.games, "shaping": budget.shaping, "seconds": round(seconds, 1)}
        return replace(trial, **used, machine=machine())  # type: ignore[arg-type]

    def _score(self, agent: Any, budget: Budget) -> Trial:
        task = SUITE[self.task]
        job = Job(task.on_split("test"), agent, expand_seed(_HELD_OUT + self.seed, task.episodes))
        result = job.play(actor := job.load(0), job.load(1), lambda share: None)[0]
        if actor.is_built_in or (actor.network and is_shipped(actor.network, job.task.game)):
            not_learned = f"its agent is {'built in' if actor.is_built_in else 'a shipped network'}"
        else:
            not_learned = f"it used {' and '.join(sorted(budget.consulted))}" if budget.consulted else ""
        search_steps = budget.scoring_steps - int(result.lengths.sum())
        return replace(self.scored(result.mean_return), search_steps=search_steps, not_learned=not_learned or None)

    def scored(self, mean_return: float, failure: str | None = None) -> Trial:
        score = round(SUITE[self.task].score(mean_return), 6)
        return Trial(task=self.task, seed=self.seed, score=score, mean_return=round(mean_return, 6), failure=failure)


def _is_the_machines_fault(error: BaseException | None) -> bool:
    while error and not (isinstance(error, MemoryError | ServerError) or getattr(error, "errno", 0) in _OUT_OF_ROOM):
        error = error.__cause__ or error.__context__
    return error is not None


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
