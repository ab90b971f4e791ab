"""Has the queries of one process take turns.

Threads that run Python side by side hand the interpreter to and fro at every kernel, and spoil each other's
caches. Four searches at once each took a fifth more processor time than one after another.
"""

import threading

from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Request

_PATIENCE_SECONDS = 0.25  # after which a query starts anyway, so that a slow one holds nobody up for long


class TakingTurns(Queries):
    def __init__(self, engine: Queries) -> None:
        self._engine, self._turn = engine, threading.Lock()

    def answer(self, request: Request[Answer]) -> Answer:
        has_turn = not request.is_quick() and self._turn.acquire(timeout=_PATIENCE_SECONDS)
        try:
            return self._engine.answer(request)
        finally:
            if has_turn:
                self._turn.release()
