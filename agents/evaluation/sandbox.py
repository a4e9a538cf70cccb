"""Playing a job in a process of its own, so that a bot that raises, exits or hangs takes nothing else with it."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import numpy as np

from ...envs.core.errors import QuestGymError, summary
from ..agent import Agent, FunctionAgent
from ..loading.specs import Named, is_code, locate
from ..loading.user_code import fault_in_user_code
from ..models import ModelAgent
from ..parallel.workers import PROCESSES, Progress, end_with_parent, starting_processes
from .episodes import BATCH_SIZE
from .jobs import EvaluationJob
from .results import Evaluation

T = TypeVar("T")
LOADING_SECONDS = 30.0
_GRACE_SECONDS = 0.2
# What the child shares with its parent.
_SEAT, _CALLS, _LIMIT, _LOADING, _SHARE, _BATCH, _ROW = _FIELDS = range(7)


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

    job: EvaluationJob
    move_seconds: float

    def __call__(self, progress: Progress) -> list[Evaluation] | Fault:
        self.job.entry.adopt()
        specs = [spec and os.fspath(spec) for spec in (self.job.agent, self.job.opponent)]
        if all(spec is None or isinstance(locate(spec, self.job.entry.game), Named) for spec in specs):
            return self.job(progress)
        job, board = replace(self.job, agent=specs[0], opponent=specs[1]), PROCESSES.RawArray("d", len(_FIELDS))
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
            _, calls, limit, loading, share, *_ = clock.board[:]
            if calls != call or not limit:
                call, since = calls, time.monotonic()
            elif time.monotonic() - since > limit + _GRACE_SECONDS:
                return clock.fault(_too_slow(limit, loading), is_slow=True)
            progress(share)
        try:
            result: list[Evaluation] | Fault | None = reader.recv() if reader.poll() else None
        except (EOFError, OSError):
            result = None
        if result is None:
            child.join(1)
            result = clock.fault(f"ended its process, with status {child.exitcode}")
        if isinstance(result, Fault) and result.seat < 0:
            raise QuestGymError(f"a match could not be started: {result.reason}")
        return result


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
class _Clock:
    """Shows whose code ran last. Its answer is checked before any other bot's runs, so any fault is that seat's."""

    board: Any
    move_seconds: float
    seeds: Sequence[int]

    def fault(self, reason: str, is_slow: bool = False) -> Fault:
        """Bots play either all the episodes as the rows of one batch, or each in a batch of its own."""
        return Fault(int(self.board[_SEAT]), reason, self.seeds[int(self.board[_BATCH] + self.board[_ROW])], is_slow)

    def timed(self, seat: int, function: Callable[..., T], loading: bool = False) -> Callable[..., T]:
        board, limit = self.board, max(LOADING_SECONDS, self.move_seconds) if loading else self.move_seconds

        def call(*arguments: Any, **keywords: Any) -> T:
            board[_CALLS] += 1
            board[_SEAT], board[_LOADING], board[_LIMIT] = seat, loading, limit
            start = time.monotonic()
            answer = function(*arguments, **keywords)
            board[_LIMIT] = 0
            if time.monotonic() - start > limit:
                raise _TooSlowError(_too_slow(limit, loading))
            return answer

        return call


class _Timed(Agent):
    def __init__(self, agent: Agent, clock: _Clock, seat: int) -> None:
        self.needs_state, self._board, self._batches = agent.needs_state, clock.board, 0
        self._act, self._reset = clock.timed(seat, agent.act), clock.timed(seat, agent.reset, loading=True)

    def reset(self, seeds: Sequence[int]) -> None:
        self._board[_BATCH] = self._batches
        self._batches += 1
        self._reset(seeds)

    def act(self, obs: Any, mask: Any, state: Any = None) -> Any:
        return np.atleast_1d(self._act(obs, mask, *([state] if self.needs_state else [])))


def _play(
    job: EvaluationJob, clock: _Clock, writer: Connection, lifeline: Connection, environment: dict[str, str]
) -> None:
    end_with_parent(lifeline.fileno(), group=True)
    os.environ.update(environment)  # The fork server's own dates from when it began.
    for stream in range(3):  # What bots print would garble the standings.
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    try:
        job.prepare()
        agent, opponent = _enter(job, job.agent, clock, 0), _enter(job, job.opponent, clock, 1)
        # An Agent answers for a whole batch in one call. With one game at a time, a call is a move.
        size = 1 if _Timed in (type(agent), type(opponent)) else BATCH_SIZE
        agent = job.load(agent) if isinstance(agent, str) else agent
        opponent = job.load_opponent() if isinstance(opponent, str) else opponent
        writer.send(job.play(agent, opponent, size, lambda share: clock.board.__setitem__(_SHARE, share)))
    except BaseException as error:
        reason = str(error) if isinstance(error, QuestGymError) else fault_in_user_code(error) or summary(error)
        writer.send(clock.fault(reason, isinstance(error, _TooSlowError)))


def _enter(job: EvaluationJob, spec: str | None, clock: _Clock, seat: int) -> Any:
    """A built-in agent stays a name."""
    if spec is None or isinstance(locate(spec, job.entry.game), Named):
        return spec
    agent = clock.timed(seat, job.load, loading=True)(spec, seat)
    if isinstance(agent, FunctionAgent):
        timed = clock.timed(seat, agent.function)

        def function(*arguments: Any) -> int:
            clock.board[_ROW] = agent.row
            return timed(*arguments)

        agent.function = function
        return agent
    if isinstance(agent, ModelAgent):  # Its one call is for a whole batch, so each game in it gets the time of a move.
        agent.predict = replace(clock, move_seconds=clock.move_seconds * len(job.seeds)).timed(seat, agent.predict)
        return agent
    return _Timed(agent, clock, seat) if is_code(spec, job.entry.game) else agent
