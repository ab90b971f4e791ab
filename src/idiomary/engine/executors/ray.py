"""The executor on Ray: a private instance on this machine, or an existing cluster.

Tasks are pure, so Ray runs one again if its worker dies. They travel as plain pickles: Ray's own format hands
out read-only arrays, for which Numba would compile every kernel a second time.
"""

import logging
import os
import pickle
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from idiomary.engine.executors.local import Result, Task
from idiomary.errors import Unavailable, needs_extra

_BATCH_SECONDS = 0.05  # a round trip costs about 3 ms; longer batches would leave workers idle at the end
_MAX_BATCH = 64
_BATCHES_PER_WORKER = 4  # in flight, so that one slow task does not hold up the rest
_RETRIES = 5
_CHECK_SECONDS = 5
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # on Linux too; or Ray seeks a route to 8.8.8.8
_STORE_BYTES = 256 * 2**20  # Ray's default is a third of the machine's memory


class RayExecutor:
    def __init__(self, address: str | None = None, *, workers: int | None = None) -> None:
        """Connect to `ray://HOST:PORT`, or to `HOST:PORT` from a Ray node. With no address, start `workers`.

        A process has one Ray connection: an executor that finds one uses it, and leaves it open.
        """
        self._address, self._workers = address, workers
        self._connecting = threading.Lock()
        self._remote: Any = None
        if address:  # only a node of a real cluster needs an address that others can reach
            settings = _LOOPBACK if address.startswith(("ray://", "127.", "localhost:")) else {}
        else:
            settings = private_settings(Path(_home().name))
        with _environment(settings):
            with needs_extra("cluster"):
                import ray
            self._ray: Any = ray
            self._is_owner = not ray.is_initialized()
            if self._is_owner:
                self._connect()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        remaining, size = iter(tasks), 1
        running: deque[Any] = deque()
        with self._translating():
            remote = self._reconnected()
            work = self._ray.put(self._ray.cloudpickle.dumps(function))
            window = _BATCHES_PER_WORKER * self._cores()
        try:
            while True:
                while len(running) < window and (batch := list(islice(remaining, size))):
                    with self._translating():
                        running.append(remote.remote(work, pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)))
                if not running:
                    return
                with self._translating():
                    results, seconds, failure = pickle.loads(self._result(running.popleft()))
                yield from results
                if failure:
                    raise failure
                fitting = int(_BATCH_SECONDS * len(results) / max(seconds, 1e-6))
                size = max(1, min(fitting, 2 * size, _MAX_BATCH))
        finally:
            with self._translating():
                for each in running:
                    self._ray.cancel(each)

    def close(self) -> None:
        """Disconnect, and stop the instance if this executor started it."""
        if self._is_owner:
            self._is_owner, self._address = False, None
            self._ray.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _result(self, reference: Any) -> Any:
        while True:
            with suppress(self._ray.exceptions.GetTimeoutError):
                return self._ray.get(reference, timeout=_CHECK_SECONDS)
            self._cores()

    def _cores(self) -> int:
        """With none, Ray would keep a task waiting for ever."""
        if not (cores := int(self._ray.cluster_resources().get("CPU", 0))):
            raise Unavailable("the Ray cluster has no workers")
        return cores

    def _connect(self) -> None:
        # Or a call after the connection has ended would start a new Ray, with none of these settings.
        self._ray._private.auto_init_hook.enable_auto_connect = False
        options: dict[str, Any] = {"logging_level": logging.WARNING, "log_to_driver": False}
        if not self._address:
            self._ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # in case Ray was imported earlier
            options |= {"num_cpus": self._workers, "num_gpus": 0, "object_store_memory": _STORE_BYTES}
            options |= {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
        with self._translating(), _keeping_signal_handler():
            try:
                self._ray.init(self._address or "local", **options)
            except ConnectionAbortedError:  # the process that a head forks for each client sometimes dies
                self._ray.shutdown()
                self._ray.init(self._address, **options)
        self._remote = None

    def _reconnected(self) -> Any:
        """The remote function. A `ray://` connection ends for good when the cluster's head restarts."""
        with self._connecting:
            if self._address and not self._ray.is_initialized():
                self._ray.shutdown()
                self._connect()
            self._remote = self._remote or self._ray.remote(max_retries=_RETRIES)(_run)
            return self._remote

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (self._ray.exceptions.RayError, ConnectionError) as error:
            raise Unavailable(f"Ray cannot run the work: {str(error).strip()[:300]}") from error


def private_settings(home: Path) -> dict[str, str]:
    """The environment in which Ray contacts no other machine. `home` is an empty folder."""
    # Without this file Ray probes cloud metadata addresses, even with usage statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),  # for kernels
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "",  # or Ray reports that statistics are off
        **_LOOPBACK,
    }


@cache
def _home() -> TemporaryDirectory[str]:
    """One for the life of the process, which remembers the token that Ray writes there."""
    return TemporaryDirectory(prefix="idiomary-ray-")


def _run(work: bytes, batch: bytes) -> bytes:
    """The results up to the first failure, their time, and that failure as it was raised."""
    results, seconds, failure = [], 0.0, None
    try:
        function, tasks = pickle.loads(work), pickle.loads(batch)
        start = time.perf_counter()
        for task in tasks:
            results.append(function(task))
        seconds = time.perf_counter() - start
    except Exception as error:
        error.add_note(f"On a Ray worker:\n{traceback.format_exc()}")
        failure = error
    return pickle.dumps((results, seconds, failure), pickle.HIGHEST_PROTOCOL)


@contextmanager
def _environment(settings: dict[str, str]) -> Iterator[None]:
    """Ray's processes inherit the settings. This one gets its home back, which git needs."""
    home = os.environ.get("HOME")
    os.environ.update(settings)
    try:
        yield
    finally:
        os.environ.pop("HOME", None)
        if home is not None:
            os.environ["HOME"] = home


@contextmanager
def _keeping_signal_handler() -> Iterator[None]:
    """Ray's own SIGTERM handler would end a service before it has drained."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
