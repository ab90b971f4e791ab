"""Has the queries of one process take turns.

Threads that run Python side by side hand the interpreter to and fro at every kernel, and spoil each other's
caches. Four searches at once each took a fifth more processor time than one after another.
"""

import threading
import time

from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Request

_TURN_SECONDS = 0.25  # after which the next query starts anyway, so that a slow one holds nobody up for long


class TakingTurns(Queries):
    def __init__(self, engine: Queries) -> None:
        self._engine, self._queue = engine, threading.Lock()
        self._latest, self._turn_ends = threading.Event(), 0.0  # the event is set when that query ends

    def answer(self, request: Request[Answer]) -> Answer:
        if request.is_quick():
            return self._engine.answer(request)
        with self._queue:
            self._latest.wait(self._turn_ends - time.monotonic())
            own = self._latest = threading.Event()
            self._turn_ends = time.monotonic() + _TURN_SECONDS
        try:
            return self._engine.answer(request)
        finally:
            own.set()
