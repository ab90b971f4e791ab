"""An engine behind bounded queues, which all of a process's callers share: gRPC, pages, JSON and MCP."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from idiomary.engine.answers import SearchResponse
from idiomary.engine.interface import Queries
from idiomary.engine.requests import Answer, Request
from idiomary.serving import metrics
from idiomary.serving.batching import Batcher


class Queued(Queries):
    def __init__(self, engine: Queries, *, threads: int, queue: int) -> None:
        self._engine = engine
        self._searches, self._lookups = (
            Batcher[Callable[[], Any], Any](name, _run, threads=threads, queue=queue)
            for name in ("searcher", "lookups")
        )

    def grow_to(self, threads: int) -> None:
        for queue in (self._searches, self._lookups):
            queue.grow_to(threads)

    def answer(self, request: Request[Answer]) -> Answer:
        # Someone who is typing or clicking should never wait behind searches.
        queue = self._lookups if request.is_quick() else self._searches
        answer: Answer = queue.submit(partial(copy_context().run, self._engine.answer, request))
        if isinstance(answer, SearchResponse) and answer.degraded:
            metrics.DEGRADED.inc()
        return answer


def _run(jobs: list[Callable[[], Any]]) -> list[Any]:
    return [job() for job in jobs]
