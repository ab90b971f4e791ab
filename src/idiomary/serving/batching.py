"""A bounded queue in front of a few threads, which take like requests off it together.

No request ever waits for company: batches form only while all threads are busy, and so grow with the load.
"""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar

from idiomary.errors import Overloaded
from idiomary.rpc import calls
from idiomary.serving import metrics

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(eq=False)
class _Job(Generic[Item, Result]):
    item: Item
    kind: Hashable
    future: Future[Result] = field(default_factory=Future)
    queued: float = field(default_factory=time.monotonic)


class Batcher(Generic[Item, Result]):
    def __init__(
        self,
        name: str,
        run: Callable[[list[Item]], Sequence[Result]],
        *,
        threads: int,
        queue: int,
        batch: int = 1,
    ) -> None:
        """`run` gives one result for each item. If it fails they all do, so check items before submitting."""
        self._name, self._run, self._queue, self._batch = name, run, queue, batch
        self._waiting: list[_Job[Item, Result]] = []
        self._changed = threading.Condition()
        metrics.QUEUE_DEPTH.labels(name).set_function(lambda: len(self._waiting))
        self._threads = 0
        self.grow_to(threads)

    def grow_to(self, threads: int) -> None:
        for _ in range(self._threads, threads):
            threading.Thread(target=self._work, name=self._name, daemon=True).start()
            self._threads += 1

    def submit(self, item: Item, kind: Hashable = None) -> Result:
        """Wait for the item's result. Only items of one `kind` share a batch."""
        job, call = _Job[Item, Result](item, kind), calls.current()
        with self._changed:
            if len(self._waiting) >= self._queue:
                raise Overloaded(f"the {self._name}'s queue is full; try again shortly")
            self._waiting.append(job)
            self._changed.notify()
        try:
            with call.cancelling(job.future.cancel):
                return job.future.result(call.remaining())
        except (CancelledError, TimeoutError):
            with self._changed:
                if job in self._waiting:
                    self._waiting.remove(job)
            if call.remaining() == 0:
                call.cancel()  # which stops a kernel that is running for it
            call.check()
            raise

    def _work(self) -> None:
        while True:
            self._finish([job for job in self._take() if job.future.set_running_or_notify_cancel()])

    def _take(self) -> list[_Job[Item, Result]]:
        """The oldest job, and those like it."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            kind = self._waiting[0].kind
            jobs = list(islice((job for job in self._waiting if job.kind == kind), self._batch))
            self._waiting = [job for job in self._waiting if job not in jobs]
        return jobs

    def _finish(self, jobs: list[_Job[Item, Result]]) -> None:
        if not jobs:
            return
        metrics.BATCH_SIZE.labels(self._name).observe(len(jobs))
        for job in jobs:
            metrics.STAGE_SECONDS.labels("queue").observe(time.monotonic() - job.queued)
        try:
            with metrics.STAGE_SECONDS.labels("work").time():
                results = self._run([job.item for job in jobs])
        except Exception as error:
            for job in jobs:
                job.future.set_exception(error)
        else:
            for job, result in zip(jobs, results, strict=True):
                job.future.set_result(result)
