"""Ray, reached through a child process that holds the connection.

Ray ends a driver whose node or head has died, and blocks without limit on one that hangs. A service must
outlive both, so the child is the driver, and it is replaced whenever it fails a probe.

Each `map` passes the child a socket of its own. The service sends the function, and then the child leads:
it asks for a task, or sends a result, an error or the end. Functions, tasks and results stay pickled in the
child, which so never opens the index.
"""

import logging
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.metadata import distribution
from typing import Any, Self

import cloudpickle

from idiomary.engine.executors.local import Executor, Result, Task
from idiomary.errors import IdiomaryError, Unavailable, needs_extra
from idiomary.rpc import calls
from idiomary.serving.backends.outages import Breaker
from idiomary.serving.channel import GONE, Channel
from idiomary.serving.logs import log, start_logging

_START_SECONDS = 120  # for the first probe, which waits for a private Ray to start
_PROBE_SECONDS = 30
_STOP_SECONDS = 5


class RayRelay:
    def __init__(self, address: str, workers: int | None) -> None:
        """`address` is a cluster's, or "local" for a private Ray with this many workers."""
        with needs_extra("cluster"):
            distribution("ray")
        self._arguments = [address, str(workers or 0)]
        self._replacing = threading.Lock()
        self._is_closed = False
        self._probe_seconds = _START_SECONDS
        self._cleanup = ExitStack()
        self.breaker = Breaker("ray", self._probe)

    def __enter__(self) -> Self:
        self._start()
        self._cleanup.callback(self._close)
        self._cleanup.enter_context(self.breaker)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], timeout: float | None = None
    ) -> Iterator[Result]:
        """Raises `Unavailable` if Ray fails, or is silent for `timeout` seconds."""
        remaining = map(pickle.dumps, tasks)
        with closing(self._control.open()) as channel:

            def exchange(message: bytes | None) -> Any:
                call = calls.current()
                call.check()
                try:
                    channel.socket.settimeout(call.remaining(at_most=timeout))
                    with call.cancelling(channel.hang_up):
                        channel.send(message)
                        return channel.receive()
                except GONE as error:
                    call.check()
                    raise Unavailable(f"Ray does not answer: {error}") from error

            kind, content = exchange(cloudpickle.dumps(function))
            while kind != "end":
                if kind == "error":
                    raise content
                if kind == "result":
                    yield pickle.loads(content)
                kind, content = exchange(next(remaining, None) if kind == "task" else None)

    def _probe(self) -> None:
        """With no task, this does not wait behind other work, but needs the head and a worker's node."""
        try:
            list(self.map(repr, [], self._probe_seconds))
            self._probe_seconds = _PROBE_SECONDS
        except Unavailable:
            with self._replacing:
                if not self._is_closed:
                    self._stop()
                    self._start()
            self._probe_seconds = _START_SECONDS
            raise

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        self._control = Channel(ours)
        with theirs:
            # -P keeps the working directory, which may hold indexed code, off the import path.
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *self._arguments]
            self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()])

    def _stop(self) -> None:
        self._control.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_STOP_SECONDS)
        self._child.kill()
        self._child.wait()

    def _close(self) -> None:
        with self._replacing:
            self._is_closed = True
            self._stop()


def _serve(control: Channel, address: str, workers: int) -> None:
    """The child's life, which ends when the service closes `control` or dies."""
    from idiomary.engine.executors.ray import RayExecutor

    start_logging("ray", "warning")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the service, which drains first
    try:
        with RayExecutor(None if address == "local" else address, workers=workers or None) as executor:
            for channel in control.accept():
                threading.Thread(target=_relay, args=[executor, channel], daemon=True).start()
    except Exception as error:
        log("cannot connect to Ray", logging.WARNING, reason=str(error))


def _relay(executor: Executor, channel: Channel) -> None:
    """One `map`. If the service hangs up, the work that is left is dropped."""
    with suppress(*GONE), closing(channel):

        def exchange(kind: str, content: object = None) -> Any:
            channel.send((kind, content))
            return channel.receive()

        function = partial(_run, channel.receive())
        try:
            for result in executor.map(function, iter(partial(exchange, "task"), None)):
                exchange("result", result)
            channel.send(("end", None))
        except IdiomaryError as error:
            channel.send(("error", error))
        except Exception as error:  # a failing Ray raises errors of many kinds
            channel.send(("error", Unavailable(f"Ray cannot run the work: {error!r}")))


def _run(function: bytes, task: bytes) -> bytes:
    return pickle.dumps(pickle.loads(function)(pickle.loads(task)))


if __name__ == "__main__":
    _serve(Channel.inherited(int(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
