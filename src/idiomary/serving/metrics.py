"""Prometheus metrics. They are served without a token, so no label ever holds a repository or a query."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)

RPC_SECONDS = Histogram("idiomary_rpc_seconds", "Time to answer a call", ["method", "code"], buckets=_SECONDS)
STAGE_SECONDS = Histogram(
    "idiomary_stage_seconds", "Time in one stage of a call", ["stage"], buckets=_SECONDS
)
BATCH_SIZE = Histogram(
    "idiomary_batch_size", "Requests that ran as one batch", ["queue"], buckets=(1, 2, 4, 8, 16, 32, 64, 128)
)
QUEUE_DEPTH = Gauge("idiomary_queue_depth", "Requests or operations that wait", ["queue"])
READY = Gauge("idiomary_ready", "Whether the process is ready for calls")
BACKEND_UP = Gauge("idiomary_backend_up", "Whether Elasticsearch or Ray answers in time", ["backend"])
INDEX_AGE = Gauge("idiomary_index_age_seconds", "Time since the stalest repository was read")
DEGRADED = Counter("idiomary_degraded_answers", "Searches answered without the model, which was out of reach")
OPERATIONS = Counter("idiomary_operations", "Finished operations", ["method", "state"])
WORKERS = Gauge("idiomary_workers", "Worker processes that answer queries beside the server's own")
OWNERS = Gauge("idiomary_owners", "Owners of a sharded index that answer")
OWN_SEGMENTS = Gauge("idiomary_own_segments", "Segments that a searcher holds whole, for want of an owner")

_recorded: ContextVar[list[tuple[str, float]] | None] = ContextVar("stages", default=None)


@contextmanager
def timing(stage: str) -> Iterator[None]:
    """Time a stage of a query, which may be running in a worker."""
    start = time.perf_counter()
    try:
        yield
    finally:
        seconds = time.perf_counter() - start
        STAGE_SECONDS.labels(stage).observe(seconds)
        if (recorded := _recorded.get()) is not None:
            recorded.append((stage, seconds))


@contextmanager
def recording() -> Iterator[list[tuple[str, float]]]:
    """The stages that are timed in the block. A worker serves no metrics, so it sends these to its server."""
    recorded: list[tuple[str, float]] = []
    previous = _recorded.set(recorded)
    try:
        yield recorded
    finally:
        _recorded.reset(previous)
