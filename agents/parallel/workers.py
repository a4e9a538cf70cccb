"""Where jobs run: in this process, or in several on this machine. `cluster.py` adds Ray."""

import multiprocessing
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import chain, islice
from multiprocessing.connection import Connection
from multiprocessing.connection import wait as wait_for_pipes
from typing import Any, TypeVar

import cloudpickle

from ...envs.core.batch.threads import cores
from ...envs.core.errors import QuestGymError, finished_by, note_finished, summary
from ...envs.core.game import Game
from ...envs.core.task import name_of
from ..loading.user_code import fault_in_user_code
from .bundles import snapshot

T = TypeVar("T")
Progress = Callable[..., object]
"""Takes the share that is done and, optionally, a note. It raises `KeyboardInterrupt` when the work is to stop."""
Job = Callable[[Progress], T]

PROCESSES = multiprocessing.get_context("spawn")
_BLAS_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_MOST_ON_WINDOWS = 61
_shares: Any = None
_stop: Any = None


class WorkerDiedError(QuestGymError):
    pass


class Workers:
    """Runs jobs one by one in this process. A job's result must not depend on where it runs."""

    count = 1
    shares_disk = True

    def ship(self, spec: Any, game: Game) -> Any:
        """An agent's spec as a job should carry it."""
        return snapshot(spec)

    def run(self, jobs: Sequence[Job[T]], progress: Progress, threads: int = 1) -> Iterator[tuple[int, T]]:
        """Each result with its job's index, as it comes in. A job uses so many `threads`."""
        for i, job in enumerate(jobs):
            yield i, job(lambda share, note="", done=i: progress((done + share) / len(jobs), note))

    def results(self, jobs: Sequence[Job[T]], progress: Progress, threads: int = 1) -> list[T]:
        results: dict[int, T] = {}
        try:
            results.update(self.run(jobs, progress, threads))
        except BaseException as error:
            note_finished(error, (*_first_seats(results.values()), *finished_by(error)))
            raise
        return [results[i] for i in range(len(jobs))]

    def grouped_results(
        self, groups: Sequence[Sequence[Job[T]]], progress: Progress, threads: int = 1
    ) -> list[list[T]]:
        """Of several lists of jobs, which all run together."""
        results = iter(self.results([job for group in groups for job in group], progress, threads))
        return [list(islice(results, len(group))) for group in groups]

    def close(self) -> None:
        """Let go of anything that outlasts a `run`."""


class Processes(Workers):
    def __init__(self, count: int) -> None:
        self.count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count

    def ship(self, spec: Any, game: Game) -> Any:
        try:
            cloudpickle.dumps(spec)
        except Exception as error:  # Pickling can fail in almost any way.
            advice = "save it to a file and name that, or use one job"
            raise QuestGymError(
                f"{name_of(spec)} cannot be sent to another process ({summary(error)}); {advice}"
            ) from error
        return snapshot(spec)

    def run(self, jobs: Sequence[Job[T]], progress: Progress, threads: int = 1) -> Iterator[tuple[int, T]]:
        """On Ctrl-C or a fault, each job is stopped at its next report of progress, so that it can save its work."""
        shares, stop = PROCESSES.RawArray("d", len(jobs)), PROCESSES.RawValue("b")
        pool = ProcessPoolExecutor(max(min(self.count, len(jobs)), 1), PROCESSES, _start_worker, (shares, stop))
        waiting: dict[Future[T], int] = {}
        try:
            with starting_processes():
                waiting = {pool.submit(_work, cloudpickle.dumps(job), i): i for i, job in enumerate(jobs)}
            while waiting:
                for future in wait(waiting, 0.2, FIRST_COMPLETED).done:
                    shares[waiting[future]] = 1
                    yield waiting.pop(future), future.result()
                progress(sum(shares) / len(jobs))
        except BrokenExecutor:
            raise WorkerDiedError(
                "a worker process died: an agent ended it, memory ran out, or a script has no main guard"
            ) from None
        except (Exception, KeyboardInterrupt) as error:
            _shut_down(pool, stop)
            others = (_salvaged(future) for future in waiting if not future.cancelled())
            note_finished(error, chain(finished_by(error), *others))
            raise
        finally:
            _shut_down(pool, stop)


def _shut_down(pool: ProcessPoolExecutor, stop: Any) -> None:
    stop.value = 1
    try:
        pool.shutdown(cancel_futures=True)
    except KeyboardInterrupt:
        for child in multiprocessing.active_children():
            child.kill()
        raise


def _salvaged(future: Future[Any]) -> Iterable[Any]:
    return finished_by(error) if (error := future.exception()) else _first_seats([future.result()])


def _first_seats(results: Iterable[Any]) -> list[Any]:
    """Of those that are evaluations."""
    return [seats[0] for seats in results if isinstance(seats, list)]


def stop_if_asked() -> None:
    """A worker process does not hear Ctrl-C, so a job that waits calls this now and then."""
    if _stop is not None and _stop.value:
        raise KeyboardInterrupt


@contextmanager
def starting_processes() -> Iterator[None]:
    """Processes started in here use one core each, and leave Ctrl-C to this one from their first instant."""
    added = [name for name in _BLAS_THREADS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    is_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if is_main else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
        for name in added:
            del os.environ[name]


def end_with_parent(lifeline: Connection | int, group: bool = False) -> None:
    """Call in a child process, with a pipe that only its parent holds open, so that it does not outlive that parent.

    With `group`, nor do the processes that it starts. On Windows, a number can stand for a process but not for a pipe.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if group and hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    if sys.platform == "linux":  # The kernel then ends it, which a thread cannot while a bot holds the interpreter.
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid() if group else os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, fcntl.fcntl(lifeline, fcntl.F_GETFL) | os.O_ASYNC)

    def watch() -> None:
        wait_for_pipes([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def explained(job: Job[T], progress: Progress) -> T:
    """Run a job away from the main process, which cannot tell from a pickled exception whose fault it was."""
    try:
        return job(progress)
    except QuestGymError:
        raise
    except (Exception, SystemExit) as error:
        if fault := fault_in_user_code(error):
            raise QuestGymError(f"an agent failed: {fault}") from None
        raise


def _start_worker(shares: Any, stop: Any) -> None:
    global _shares, _stop
    _shares, _stop = shares, stop
    if parent := multiprocessing.parent_process():
        end_with_parent(parent.sentinel)


def _work(pickled_job: bytes, index: int) -> Any:
    """cloudpickle also carries a function from a notebook, which no worker could import."""

    def progress(share: float, note: str = "") -> None:
        _shares[index] = share
        stop_if_asked()

    progress(0)
    return explained(lambda progress: cloudpickle.loads(pickled_job)(progress), progress)


def machine() -> str:
    return f"{platform.system()} {platform.machine()}, {cores()} cores, Python {platform.python_version()}"
