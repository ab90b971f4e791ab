"""SearcherService. Each RPC is the engine's method of that name, with the request's fields as arguments."""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from google.protobuf.message import Message

from idiomary.engine.embedded import Engine
from idiomary.rpc import metrics
from idiomary.rpc.access import Permissions
from idiomary.rpc.batching import Batcher
from idiomary.rpc.convert import to_arguments


class Searcher:
    def __init__(self, engine: Engine, threads: int, queue: int) -> None:
        self._engine = engine
        self._queue = Batcher[Callable[[], Any], Any](
            "searcher", lambda jobs: [job() for job in jobs], threads=threads, queue=queue
        )

    def __getattr__(self, query: str) -> Callable[[Message, Permissions], Any]:
        return partial(self._handle, query)

    def _handle(self, query: str, request: Message, permissions: Permissions) -> Any:
        ask = partial(getattr(permissions.limit(self._engine), query), **to_arguments(request))
        answer = self._queue.submit(partial(copy_context().run, ask))
        if getattr(answer, "degraded", False):
            metrics.DEGRADED.inc()
        return answer
