"""Gives each query to the process that has the fewest: the server itself, or one of its workers.

A lone client is always answered by the server itself, so it waits for no other process. Workers start only
once queries overlap, and one that has ended is replaced in the same way. Meanwhile the others answer.
"""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from idiomary import deadlines
from idiomary.engine.embedded import Engine
from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Request
from idiomary.serving import metrics
from idiomary.serving.logs import log
from idiomary.serving.workers.turns import TakingTurns
from idiomary.serving.workers.wire import Setup
from idiomary.serving.workers.worker import Worker, WorkerLost
from idiomary.store.index import StoredIndex

_OVERLAPS = 10  # before workers start; a page that makes a few calls at once is no load
_REST_SECONDS = 10  # after a worker fails to start
# Room for what a busy process keeps beside the mapped index: at most 1.9 GB at 1.6 million functions.
_PROCESS_BYTES, _UNIT_BYTES = 300 << 20, 1000
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Pool(Queries):
    def __init__(self, engine: Engine, directory: StoredIndex, setup: Setup, processes: int) -> None:
        """`processes` counts the server's own, whose `engine` reads `directory`."""
        self._engine, self._directory, self._setup, self._most = engine, directory, setup, processes
        self._workers: list[Worker] = []
        self._own: Queries = TakingTurns(engine) if processes > 1 else engine
        self._load = Counter[Queries | Worker]()
        self._running = Counter[bool]()  # quick queries, and others
        self._overlaps, self._resting_until = 0, 0.0
        self._lock, self._starting = threading.Lock(), threading.Lock()
        metrics.WORKERS.set_function(lambda: len(self.ready))

    @property
    def ready(self) -> list[Worker]:
        return [worker for worker in self._workers if worker.has_started and not worker.has_ended]

    def answer(self, request: Request[Answer]) -> Answer:
        with suppress(WorkerLost), self._least_loaded(request.is_quick()) as process:
            return process.answer(request)
        deadlines.check()
        return self._engine.answer(request)

    def close(self) -> None:
        with self._starting:
            self._most = 1
            for worker in self._workers:
                worker.stop()

    @contextmanager
    def _least_loaded(self, is_quick: bool) -> Iterator[Queries | Worker]:
        with self._lock:
            processes: list[Queries | Worker] = [self._own, *self.ready]
            chosen = min(processes, key=self._load.__getitem__)
            self._load[chosen] += 1
            self._running[is_quick] += 1
            wanted = min(self._running[is_quick], self._most)
            self._overlaps += wanted > len(processes)
            if is_short := self._overlaps == _OVERLAPS:
                self._overlaps = 0
        try:
            if is_short:
                self._start(wanted)
            yield chosen
        finally:
            with self._lock:
                self._load -= Counter([chosen])
                self._running[is_quick] -= 1

    def _start(self, wanted: int) -> None:
        """Start workers until there are this many processes, as far as memory allows."""
        units = sum(len(segment.units) for segment in self._engine.corpus().segments)
        room = _memory() // (_PROCESS_BYTES + _UNIT_BYTES * units)
        with self._starting:
            if any(worker.has_ended and not worker.has_started for worker in self._workers):
                self._resting_until = time.monotonic() + _REST_SECONDS
            self._workers = [worker for worker in self._workers if not worker.has_ended]
            try:
                while len(self._workers) + 1 < min(wanted, room, self._most):
                    if time.monotonic() < self._resting_until:
                        return
                    self._workers = [*self._workers, Worker(self._setup, self._directory)]
            except OSError as error:
                self._resting_until = time.monotonic() + _REST_SECONDS
                log("cannot start a worker", logging.WARNING, reason=str(error))


def _memory() -> int:
    """The bytes of the machine, or of the container."""
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for limit in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # "max" is no limit
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)
