"""The queue of operations. Each is on the disk before it is acknowledged, and stays until it is finished."""

import logging
import secrets
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from google.protobuf.message import Message

from idiomary import deadlines
from idiomary.errors import Cancelled, IdiomaryError, IndexBusy, Overloaded, StorageError, Unavailable
from idiomary.rpc import failures
from idiomary.rpc.convert import message_type
from idiomary.rpc.v1.indexer_pb2 import Operation, SyncRepositoriesRequest
from idiomary.serving import metrics
from idiomary.serving.bugs import public_error
from idiomary.serving.logs import log
from idiomary_indexer.job import Job
from idiomary_indexer.journal import Journal

_KEPT = 100  # finished operations
_PAUSES = (1, 2, 4, 8, 16)  # in seconds, before each further attempt while something else is down or busy


class Operations:
    def __init__(self, journal: Journal, perform: Callable[[Job], None], limit: int) -> None:
        self._journal, self._perform, self._limit = journal, perform, limit
        self._changed = threading.Condition()
        self._stopping = False
        self._pushed: Job | None = None  # the latest sync for pushes
        self._jobs = {job.call.id: job for job in map(self._recalled, journal.names(".operation"))}
        metrics.QUEUE_DEPTH.labels("operations").set_function(lambda: len(self._queued()))

    def jobs(self) -> list[Job]:
        """Oldest first."""
        with self._changed:
            return list(self._jobs.values())

    def submit(self, request: Message, caller: str) -> Job:
        method = request.DESCRIPTOR.name.removesuffix("Request")
        with self._changed:
            queued = self._queued()
            for job in queued if method == "SyncRepositories" else ():
                if job.request == request and job.operation.caller == caller:
                    return job
            if len(queued) >= self._limit:
                raise Overloaded("the indexer's queue is full; try again when some operations have finished")
            now = datetime.now(UTC)
            id = f"{now:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(3)}"
            created_at, state = f"{now:%Y-%m-%dT%H:%M:%SZ}", Operation.STATE_QUEUED
            job = Job(
                Operation(id=id, method=method, caller=caller, created_at=created_at, state=state), request
            )
            self._journal.write(f"{id}.request", request.SerializeToString())
            self._journal.write(f"{id}.operation", job.operation.SerializeToString())
            self._jobs[id] = job
            self._changed.notify_all()
        log("operation accepted", operation=id, method=method)
        return job

    def sync_pushed(self, names: Collection[str]) -> Job:
        """While such a sync waits, later pushes join it, so any burst takes one place in the queue."""
        with self._changed:
            if not (self._pushed and self._pushed.is_queued):
                self._pushed = self.submit(SyncRepositoriesRequest(repositories=sorted(names)), caller="")
            elif not (waiting := set(self._pushed.request.repositories)).issuperset(names):
                request = SyncRepositoriesRequest(repositories=sorted(waiting.union(names)))
                self._journal.write(f"{self._pushed.call.id}.request", request.SerializeToString())
                self._pushed.request = request
            return self._pushed

    def cancel(self, job: Job) -> None:
        with self._changed:
            job.call.cancel()
            if job.is_queued:
                self._finish(job, Cancelled("cancelled by the caller"))
            self._changed.notify_all()

    @contextmanager
    def running(self, grace: float) -> Iterator[None]:
        """Work through the queue during the block. What its end interrupts resumes at the next start."""
        worker = threading.Thread(target=self._work, name="operations", daemon=True)
        worker.start()
        try:
            yield
        finally:
            with self._changed:
                self._stopping = True
                for job in self._jobs.values():
                    job.call.cancel()
                self._changed.notify_all()
            worker.join(grace)

    def _queued(self) -> list[Job]:
        return [job for job in self.jobs() if job.is_queued]

    def _recalled(self, name: str) -> Job:
        operation = Operation.FromString(self._journal.read(name))
        request = self._journal.read(f"{operation.id}.request")
        job = Job(operation, message_type(f"{operation.method}Request").FromString(request))
        # The journal never records an operation as running.
        if not job.is_queued:
            job.finished.set()
        return job

    def _work(self) -> None:
        while job := self._next():
            error = None
            with deadlines.within(job.call):
                try:
                    self._attempt(job)
                except Exception as failure:
                    if self._stopping:
                        return
                    error = public_error(failure)
                self._finish(job, error)

    def _next(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopping or self._queued())
            if self._stopping:
                return None
            job = self._queued()[0]
            job.begin()
            return job

    def _attempt(self, job: Job) -> None:
        for number, pause in enumerate(_PAUSES):
            try:
                return self._perform(job)
            except (Unavailable, Overloaded, IndexBusy) as error:
                log("operation waits", logging.WARNING, reason=str(error), seconds=pause)
                job.progress(f"Waiting, since {failures.message_of(error)}", number, len(_PAUSES))
            with self._changed:
                self._changed.wait_for(lambda: job.call.cancelled, pause)
            job.call.check()
            job.begin()
        return self._perform(job)

    def _finish(self, job: Job, error: IdiomaryError | None) -> None:
        job.fail([error] if error else [])
        problems = [failure.message for failure in job.operation.failures]
        state = "CANCELLED" if isinstance(error, Cancelled) else "FAILED" if problems else "SUCCEEDED"
        job.report(state=f"STATE_{state}")
        operation, job.request = job.operation, None
        try:
            self._journal.write(f"{operation.id}.operation", operation.SerializeToString())
            self._journal.delete(f"{operation.id}.request")
        # The only harm is that the operation runs again after a restart.
        except StorageError as failure:
            log("operation not recorded", logging.ERROR, reason=str(failure))
        metrics.OPERATIONS.labels(operation.method, state).inc()
        level = logging.WARNING if problems else logging.INFO
        log("operation finished", level, operation=operation.id, state=state, failures=problems)
        job.finished.set()
        with self._changed:
            for id in [id for id, each in self._jobs.items() if each.finished.is_set()][:-_KEPT]:
                del self._jobs[id]
                self._journal.delete(f"{id}.operation")
