"""An evaluation as jobs, which give the same results on any workers."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...envs.core.batch.actor import Actor
from ...envs.core.batch.single_agent import SingleAgentBatch
from ...envs.core.errors import QuestGymWarning, ServerError, finished_by, note_finished, warn
from ...envs.core.task import Task, name_of
from ..loading.load import make_actor, make_opponent, warned_of
from ..loading.runs import runs_in
from ..loading.specs import alike_on, is_our_own, is_solved, path_of, runs_of
from ..parallel.workers import Progress, Workers
from ..solver.regrets import MoveLog
from .episodes import BATCH_SIZE, TooManyFailuresError, own_generators, play_episodes, seed_global_generators
from .results import Evaluation, distinct, joined, over_runs, remarks_of

_MOST_INVALID = 0.1


@dataclass(frozen=True)
class Job:
    """One agent's episodes of a task. It gives each seat's result."""

    task: Task
    agent: Any
    seeds: Sequence[int]
    deterministic: bool | None = None
    batch_size: int = BATCH_SIZE
    threads: int = 1

    def __call__(self, progress: Progress = lambda share: None) -> list[Evaluation]:
        with own_generators():
            return self.play(self.load(0), self.load(1), progress)

    @contextmanager
    def open_for_watching(self) -> Iterator[tuple[SingleAgentBatch, Actor]]:
        """A game and the actor, for watching the first episode as it is scored."""
        with own_generators():
            task = replace(self.task, opponent=alike_on([self.task], self.task.opponent, 1))
            actor, batch = warned_of(self.load(0)), SingleAgentBatch(task.for_seed(self.seeds[0]))
            seed_global_generators(self.seeds[0])
            yield batch, actor

    def load(self, seat: int) -> Any:
        """The seat's actor. A compiled opponent stays a name."""
        if seat and (self.task.opponent is None or self.task.compiled_opponent):
            return self.task.opponent
        seed_global_generators(self.seeds[0])
        with warnings.catch_warnings(action="ignore", category=QuestGymWarning):  # The results carry them.
            actor = make_opponent(self.task) if seat else make_actor(self.agent, self.task, self.deterministic)
        if not seat and actor.agent is not None and actor.agent is self.task.opponent:
            return actor.with_own_agent()
        return actor

    def play(self, actor: Actor, opponent: Any, progress: Callable[[float], object]) -> list[Evaluation]:
        task, name = replace(self.task, opponent=opponent), name_of(self.agent)
        named = partial(replace, agent=name, spec=name, task=replace(self.task, opponent=self.task.opponent_name))
        log = MoveLog(self.task) if actor.needs_events and self.is_solved() else None
        try:
            seats = play_episodes(task, actor, self.seeds, self.batch_size, self.threads, progress, log)
        except BaseException as error:
            note_finished(error, map(named, finished_by(error)))
            if type(error) in (ServerError, TooManyFailuresError) and not str(error).startswith("llm:"):
                error.args = (f"{name}{self.task.against}: {error}",)
            raise
        if log:
            seats[0] = replace(seats[0], regrets=log.grade(lambda share: progress(1)))
        seats[1:] = (_with_a_word_on_replies(each, self.task.opponent_name) for each in seats[1:])
        seats[0] = replace(seats[0], **remarks_of(seats))  # What is said of the opponent bears on the score.
        return list(map(named, seats))

    def is_solved(self) -> bool:
        """A language model's moves are then graded."""
        return is_solved(self.task)

    def pieces(self, workers: Workers) -> list["Job"]:
        """Ready to travel. A user's code may remember earlier episodes, and a server's failures count over them all."""
        game, size = self.task.game, len(self.seeds)
        if is_our_own(self.agent, game) and is_our_own(self.task.opponent, game):
            size = math.ceil(size / workers.count)
        task = replace(self.task, opponent=workers.ship(self.task.opponent, game))
        whole = replace(self, task=task, agent=workers.ship(self.agent, game))
        return [replace(whole, seeds=self.seeds[i : i + size]) for i in range(0, len(self.seeds), size)]


def _with_a_word_on_replies(opponent: Evaluation, name: str | None) -> Evaluation:
    if not opponent.invalid_replies:
        return opponent
    remark = f"{opponent.invalid_reply_rate:.1%} of the replies of the opponent {name} named no move"
    if opponent.invalid_reply_rate > _MOST_INVALID:
        return replace(opponent, warnings=(*opponent.warnings, f"{remark}, so wins against it mean little"))
    return replace(opponent, notes=(*opponent.notes, remark))


def score(jobs: Sequence[Job], workers: Workers, progress: Progress) -> list[Evaluation]:
    """The agent's result of each. Every run of a list or a folder plays all the episodes."""
    folders = [runs_of(job.agent, job.task.game) for job in jobs]
    pieces = [
        replace(job, agent=spec).pieces(workers)
        for job, runs in zip(jobs, folders, strict=True)
        for spec in runs or [job.agent]
    ]
    played = workers.grouped_results(pieces, progress, jobs[0].threads)
    done = (joined([seats[0] for seats in parts]) for parts in played)
    results = [
        _over_runs(job, runs, [next(done) for _ in runs]) if runs else next(done)
        for job, runs in zip(jobs, folders, strict=True)
    ]
    for warning in remarks_of(results)["warnings"]:
        warn(warning)
    return results


def _over_runs(job: Job, specs: Sequence[Any], runs: Sequence[Evaluation]) -> Evaluation:
    folder = path_of(job.agent, job.task.game)
    names = distinct(spec.name if folder else name_of(spec) for spec in specs)
    whole = over_runs(name_of(job.agent), [replace(run, agent=name) for run, name in zip(runs, names, strict=True)])
    left_out = [path for path in runs_in(folder) if path not in specs] if folder else []
    return replace(
        whole, notes=(*whole.notes, *(f"{path} is left out, since it has not finished" for path in left_out))
    )
