"""An engine behind bounded queues, which all of a process's callers share: gRPC, pages, JSON and MCP."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from idiomary.engine.interface import Queries, Relay
from idiomary.serving import metrics
from idiomary.serving.batching import Batcher

# These take a few milliseconds, and someone is typing or clicking, so they never wait behind searches.
_LOOKUPS = ("complete", "source", "status")


class Queued(Relay):
    def __init__(self, engine: Queries, *, threads: int, queue: int) -> None:
        self._engine = engine
        self._searches, self._lookups = (
            Batcher[Callable[[], Any], Any](name, _run, threads=threads, queue=queue)
            for name in ("searcher", "lookups")
        )

    def relay(self, query: str, arguments: dict[str, Any]) -> Any:
        queue = self._lookups if query in _LOOKUPS and not arguments.get("verify") else self._searches
        answer = queue.submit(partial(copy_context().run, getattr(self._engine, query), **arguments))
        if getattr(answer, "degraded", False):
            metrics.DEGRADED.inc()
        return answer


def _run(jobs: list[Callable[[], Any]]) -> list[Any]:
    return [job() for job in jobs]
