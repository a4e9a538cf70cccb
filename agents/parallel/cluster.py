"""Jobs on a Ray cluster. This needs the `ray` extra."""

import ipaddress
import logging
import os
import socket
import sys
import warnings
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from ...envs.core import metering
from ...envs.core.errors import QuestGymError, brief, needing, summary, whole_number
from ...envs.core.game import Game
from ...envs.core.limits import MAX_WORKERS
from .bundles import pack
from .workers import Job, Processes, Progress, T, WorkerDiedError, Workers, explained

_CONNECT_SECONDS = 3
_RETRIES = 5
# By default Ray knocks for many minutes at a gRPC server that is not its own.
_ON_IMPORT = {"RAY_py_gcs_connect_timeout_s": "3", "RAY_NUM_REDIS_GET_RETRIES": "2", "RAY_BACKEND_LOG_LEVEL": "fatal"}
# Or it would look for a route to a public address, to learn its own.
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class Cluster(Workers):
    """Joins a cluster that is running, and never starts one. A job whose node dies is run again on another."""

    shares_disk = False

    def __init__(self, address: str) -> None:
        address = address.strip()
        with needing("ray", "--ray"):
            is_local = address != "auto" and _reach(address).is_loopback
            os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
            if "ray" not in sys.modules:  # It reads these once, as it is imported. After that, they are its importer's.
                os.environ.update(_ON_IMPORT | (_ON_LOOPBACK if is_local else {}) | dict(os.environ))
            import ray
        self._ray: Any = ray
        # A calling program that has joined already keeps its own connection.
        self._is_guest = address == "auto" and ray.is_initialized()
        try:
            with warnings.catch_warnings(action="ignore"):
                if not self._is_guest:
                    ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
        except Exception as error:  # Ray has no one exception for a failure to connect.
            raise QuestGymError(f"cannot join the Ray cluster at {address}: {summary(error)}") from error
        self.count = max(int(self._ray.cluster_resources().get("CPU", 0)), 1)

    def ship(self, spec: Any, game: Game) -> Any:
        return pack(spec, game)

    def run(self, jobs: Sequence[Job[T]], progress: Progress, threads: int = 1) -> Iterator[tuple[int, T]]:
        ray = self._ray
        most = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])  # Or it never starts.
        task = ray.remote(num_cpus=max(min(threads, most), 1), max_retries=_RETRIES)(_work)
        waiting = {task.remote(job, version("questgym")): i for i, job in enumerate(jobs)}
        try:
            while waiting:
                for done in ray.wait(list(waiting), timeout=0.5)[0]:
                    if isinstance(result := ray.get(done), QuestGymError):
                        raise result
                    yield waiting.pop(done), result
                progress(1 - len(waiting) / len(jobs))
        except ray.exceptions.RayError as error:
            cause = summary(getattr(error, "cause", None) or error)
            kind = WorkerDiedError if isinstance(error, ray.exceptions.WorkerCrashedError) else QuestGymError
            raise kind(f"a job failed on the cluster: {cause}") from error
        finally:
            for each in waiting:
                ray.cancel(each, force=True)

    def close(self) -> None:
        if not self._is_guest:
            self._ray.shutdown()


def _reach(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        parts = urlsplit(address if "://" in address else f"ray://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port and parts.scheme == "ray"):
        raise QuestGymError(f"--ray takes HOST:PORT, ray://HOST:PORT or auto, not {brief(address)}")
    import grpc

    try:  # Ray would take half a minute to find out that nothing there speaks gRPC.
        if os.environ.get("RAY_USE_TLS", "").lower() not in ("1", "true"):
            with grpc.insecure_channel(parts.netloc, [("grpc.enable_http_proxy", 0)]) as channel:
                grpc.channel_ready_future(channel).result(_CONNECT_SECONDS)
        return ipaddress.ip_address(socket.getaddrinfo(host, port)[0][4][0])
    except (grpc.FutureTimeoutError, OSError, UnicodeError) as error:
        raise QuestGymError(f"no Ray cluster answers at {address}; start one with ray start") from error


def _work(job: Job[T], release: str) -> T | QuestGymError:
    if version("questgym") != release:
        return QuestGymError(f"a node of the cluster has QuestGym {version('questgym')}, and this is {release}")
    try:
        return explained(job, lambda share, note="": None)
    except QuestGymError as error:
        return error


def open_workers(jobs: int, ray: str | None) -> Workers:
    """The cluster at that address, or else as many local processes."""
    if metering.meter and (ray is not None or jobs != 1):
        metering.meter.start_workers()
    if ray is not None:
        return Cluster(str(ray))
    return Processes(jobs) if whole_number("jobs", jobs, 1, MAX_WORKERS) > 1 else Workers()
