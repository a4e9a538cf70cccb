"""`benchmark`: every seed of every task as a job, and a card that is saved as each one ends."""

import datetime
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ... import __version__
from ...agents.parallel.cluster import open_workers
from ...agents.parallel.progress import ProgressOption, progress_bar
from ...agents.parallel.workers import Progress, WorkerDiedError, Workers
from ...agents.solver.anchors import SUITE_VERSION
from ...envs.core.errors import QuestGymError, brief, unknown, warn, whole_number
from ...envs.core.files import scratch_folder, user_path, writing_to
from ...envs.core.limits import MAX_RUNS, MAX_STEPS
from ...envs.core.registry import find
from ...envs.core.scenario.content import key_of
from .learners import algorithm_of, our_digest
from .scorecard import FILE, Scorecard, read_card
from .scores import Trial
from .tasks import BUDGETS, OPEN_TASKS, SUITE, task_name
from .trials import TrialJob


def benchmark(
    learn: Any,
    *,
    budget: str = "quick",
    seeds: int = 3,
    tasks: Iterable[str] | None = None,
    steps: int | None = None,
    tuning: bool = False,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    jobs: int = 1,
    ray: str | None = None,
    progress: ProgressOption = True,
) -> Scorecard:
    """Call `learn(envs, steps, seed)` for each task and seed, and score the agents that it returns or yields.

    `envs` is a Gymnasium vector environment. `learn` may also be `native`, `native_no_memory`, `sb3` or `file.py`.
    `steps` replaces the `budget`, `quick` or `full`, which by default has only the open tasks. `tuning` uses other
    seeds and no test level. The card is kept in the folder `out`, and `resume` says that the runs there are this
    learner's, to go on from. `progress` is whether to show a bar, or a function to tell the share that is done.
    """
    with closing(open_workers(jobs, ray)) as workers:
        return Benchmark.of(learn, budget, seeds, tasks, steps, name, tuning).run(out, resume, workers, progress)


@dataclass(frozen=True)
class Benchmark:
    card: Scorecard
    """With no runs yet."""
    learn: Any

    @classmethod
    def of(
        cls, spec: Any, budget: str, seeds: int, tasks: Any, steps: int | None, name: str | None, tuning: bool
    ) -> "Benchmark":
        if key_of(str(budget)) not in BUDGETS:
            raise QuestGymError(unknown("budget", str(budget), BUDGETS))
        if tuning not in (True, False):
            raise QuestGymError(f"tuning is True or False, not {brief(tuning)}")
        tasks = OPEN_TASKS if tasks is None and key_of(budget) == "full" else tasks
        listed = list(tasks) if isinstance(tasks, Iterable) and not isinstance(tasks, str) else [tasks]
        if not (names := list(SUITE) if tasks is None else list(map(task_name, listed))):
            raise QuestGymError(f"tasks is empty; choose from {', '.join(SUITE)}")
        algorithm = algorithm_of(spec)
        card = Scorecard(
            learner=str(name or algorithm.name),
            suite=SUITE_VERSION,
            steps=BUDGETS[key_of(budget)] if steps is None else whole_number("steps", _whole(steps), 1, MAX_STEPS),
            tasks=tuple(each for each in SUITE if each in names),
            seeds=whole_number("seeds", seeds, 1, MAX_RUNS),
            version=__version__,
            date=datetime.date.today().isoformat(),
            digest=algorithm.digest,
            tuning=bool(tuning),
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
            jobs = [
                TrialJob(learn, *run, asked.steps, asked.tuning, not (i or whole.runs)) for i, run in enumerate(missing)
            ]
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
        parts["tuning"] = "purpose, since only one of the two is for tuning"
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


def _trials(jobs: Sequence[TrialJob], workers: Workers, progress: Progress) -> Iterator[Trial]:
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
                yield left.pop(turn[0]).failed("its process died")


def _nothing(progress: Progress) -> None:
    pass
