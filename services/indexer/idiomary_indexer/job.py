"""One operation, as its handlers, its queue and its work share it."""

import threading
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from idiomary.errors import IdiomaryError
from idiomary.rpc import calls, failures
from idiomary.rpc.v1.indexer_pb2 import Operation


class Job:
    """An operation, with its request and the means to follow it."""

    def __init__(self, operation: Operation, request: Any) -> None:
        self.request = request
        self.call = calls.Call(operation.id)
        self.finished = threading.Event()
        self._operation = operation
        self._lock = threading.Lock()

    @property
    def operation(self) -> Operation:
        with self._lock:
            return deepcopy(self._operation)

    @property
    def is_queued(self) -> bool:
        return self._operation.state == Operation.STATE_QUEUED

    def progress(self, step: str, done: int, total: int) -> None:
        """This is also where cancelled work stops."""
        self.call.check()
        with self._lock:
            self._operation.step, self._operation.done, self._operation.total = step, done, total

    def report(self, **fields: Any) -> None:
        """Lists are added to."""
        with self._lock:
            self._operation.MergeFrom(Operation(**fields))

    def fail(self, errors: Iterable[IdiomaryError]) -> None:
        self.report(
            failures=[
                {"reason": failures.reason_of(each), "message": failures.message_of(each)} for each in errors
            ]
        )

    def begin(self) -> None:
        with self._lock:
            self._operation.state = Operation.STATE_RUNNING
            self._operation.ClearField("result")
            self._operation.ClearField("failures")
