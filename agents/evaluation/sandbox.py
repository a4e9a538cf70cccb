"""Playing a job in a process of its own, so that a bot that raises, exits or hangs takes nothing else with it."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ...envs.core import metering
from ...envs.core.batch.actor import Actor, Batching, Turn
from ...envs.core.errors import QuestGymError, ServerError, summary
from ...envs.core.task import Task
from ..loading.specs import Named, Served, locate
from ..loading.user_code import fault_in_user_code
from ..parallel.workers import PROCESSES, Progress, end_with_parent, starting_processes
from .jobs import Job
from .results import Evaluation

T = TypeVar("T")
LOADING_SECONDS = 30.0
_GRACE_SECONDS = 0.2
# What the child shares with its parent.
_SEAT, _CALLS, _LIMIT, _LOADING, _SHARE = _FIELDS = range(5)


@dataclass(frozen=True)
class Fault:
    seat: int
    reason: str
    seed: int
    """Of the episode."""
    is_slow: bool = False


class _TooSlowError(QuestGymError):
    pass


@dataclass(frozen=True)
class SandboxedJob:
    """Gives what its job does, or whose fault it was that it could not."""

    job: Job
    move_seconds: float

    def __call__(self, progress: Progress) -> list[Evaluation] | Fault:
        job, board = self.job, PROCESSES.RawArray("d", len(_FIELDS))
        if _is_built_in(job, 0) and _is_built_in(job, 1):
            return job(progress)
        board[_SEAT] = -1
        reader, writer = PROCESSES.Pipe(duplex=False)
        lifeline, held = PROCESSES.Pipe(duplex=False)
        clock = _Clock(board, self.move_seconds, job.seeds)
        child = _starter().Process(target=_play, args=(job, clock, writer, lifeline, dict(os.environ)))
        with starting_processes():
            child.start()
        try:
            writer.close()
            return self._watch(child, reader, clock, progress)
        finally:
            with suppress(OSError, AttributeError):  # Its group, where there are groups, is what the bots started.
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.join()
            for end in (reader, lifeline, held):
                end.close()

    def _watch(self, child: Any, reader: Connection, clock: "_Clock", progress: Progress) -> list[Evaluation] | Fault:
        call, since = 0.0, time.monotonic()
        while not reader.poll(0.05) and (child.is_alive() or reader.poll()):
            _, calls, limit, loading, share = clock.board[:]
            if calls != call or not limit:
                call, since = calls, time.monotonic()
            elif time.monotonic() - since > limit + _GRACE_SECONDS:
                return clock.fault(_too_slow(limit, loading), is_slow=True)
            progress(share)
        try:
            result: list[Evaluation] | Fault | ServerError | None = reader.recv() if reader.poll() else None
        except (EOFError, OSError):
            result = None
        if isinstance(result, ServerError):  # It is no bot's fault.
            raise result
        if result is None:
            child.join(1)
            result = clock.fault(f"ended its process, with status {child.exitcode}")
        if isinstance(result, Fault) and result.seat < 0:
            raise QuestGymError(f"a match could not be started: {result.reason}")
        return result


def _is_built_in(job: Job, seat: int) -> bool:
    spec = job.task.opponent if seat else job.agent
    return spec is None or isinstance(locate(spec, job.task.game), Named | Served)


def _starter() -> Any:
    """Every match needs a new process. Where there is a fork server, that takes far less time."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return PROCESSES
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([f"{__package__}.fork_server"])
    return context


def _too_slow(limit: float, loading: float) -> str:
    return f"took more than {limit:g} s {'to load' if loading else 'for a move'}"


@dataclass(frozen=True)
class _Witness:
    """A meter that allows everything."""

    borrowed: set[str]

    def consult(self, source: str) -> None:
        self.borrowed.add(source)

    def count(self, task: Task, steps: int, size: int) -> None: ...

    def start_workers(self) -> None: ...


@dataclass(frozen=True)
class _Clock:
    """Shows whose code ran last. Its answer is checked before any other bot's runs, so any fault is that seat's."""

    board: Any
    move_seconds: float
    seeds: Sequence[int]
    borrowed: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))
    """By seat, what of ours its code has called."""

    def fault(self, reason: str, is_slow: bool = False) -> Fault:
        """Bots play one episode after another, so the share that is done tells which."""
        episode = min(round(self.board[_SHARE] * len(self.seeds)), len(self.seeds) - 1)
        return Fault(int(self.board[_SEAT]), reason, self.seeds[episode], is_slow)

    def timed(self, seat: int, function: Callable[..., T], loading: bool = False) -> Callable[..., T]:
        board, limit = self.board, max(LOADING_SECONDS, self.move_seconds) if loading else self.move_seconds

        def call(*arguments: Any, **keywords: Any) -> T:
            board[_CALLS] += 1
            board[_SEAT], board[_LOADING], board[_LIMIT] = seat, loading, limit
            start = time.monotonic()
            with metering.metered(_Witness(self.borrowed[seat])):
                answer = function(*arguments, **keywords)
            board[_LIMIT] = 0
            if time.monotonic() - start > limit:
                raise _TooSlowError(_too_slow(limit, loading))
            return answer

        return call


def _play(job: Job, clock: _Clock, writer: Connection, lifeline: Connection, environment: dict[str, str]) -> None:
    end_with_parent(lifeline, group=True)
    os.environ.update(environment)  # The fork server's own dates from when it began.
    for stream in range(3):  # What bots print would garble the standings.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    try:
        agent, opponent = _enter(job, clock, 0), _enter(job, clock, 1)
        result = job.play(agent, opponent, lambda share: clock.board.__setitem__(_SHARE, share))
        writer.send(_marked(result, [tuple(sorted(each)) for each in clock.borrowed]))
    except ServerError as error:
        writer.send(error)
    except BaseException as error:
        reason = str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error) or summary(error)
        writer.send(clock.fault(reason, isinstance(error, _TooSlowError)))


def _marked(result: Any, borrows: list[tuple[str, ...]]) -> Any:
    """Each seat's evaluation, or a grade. Other jobs give other things."""
    if isinstance(result, list) and all(isinstance(each, Evaluation) for each in result):
        return [replace(each, borrows=own) for each, own in zip(result, borrows, strict=False)]
    return result._replace(borrows=borrows[0]) if hasattr(result, "borrows") else result


def _enter(job: Job, clock: _Clock, seat: int) -> Any:
    if _is_built_in(job, seat):
        return job.load(seat)
    actor = clock.timed(seat, job.load, loading=True)(seat)
    clock.borrowed[seat].update(filter(None, [actor.source]))
    return actor if actor.network or actor.has_known_odds else _Timed(actor, clock, seat)


class _Timed(Actor):
    """A model's one call is for a whole batch, so each game in it gets the time of a move. Any other is one move."""

    def __init__(self, actor: Actor, clock: _Clock, seat: int) -> None:
        self._actor, self._clock, self._seat = actor, clock, seat
        self.needs_state, self.warnings = actor.needs_state, actor.warnings
        self.needs_events, self.most_games = actor.needs_events, actor.most_games
        self.model_settings = actor.model_settings
        self.batching = Batching.ANY if actor.thinks_in_batches else Batching.NONE

    def allocate(self, count: int) -> None:
        actor, clock = self._actor.for_games(count, True), self._clock
        self._playing = actor
        self._start = clock.timed(self._seat, actor.start, loading=True)
        self._choose = replace(clock, move_seconds=clock.move_seconds * count).timed(self._seat, actor.choose)

    def start(self, turn: Turn) -> None:
        self._start(turn)

    def choose(self, turn: Turn) -> Any:
        try:
            return self._choose(turn)
        finally:
            self.replies = self._playing.replies
