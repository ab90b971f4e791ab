"""An engine in a long-lived process: loaded before its first caller, and kept on the latest snapshot."""

import gc
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from idiomary.errors import IdiomaryError
from idiomary.rpc import metrics

if TYPE_CHECKING:  # a portal that is only a client does without the engine's imports
    from idiomary.engine.embedded import Engine
    from idiomary.store.snapshot import Snapshot


def warm_engine(new_engine: Callable[[], "Engine"]) -> "Engine":
    """An engine whose modules, models and kernels are loaded.

    The trial runs on another engine. What is alive when a process has started is never searched for cycles
    again, so this one's caches would keep their snapshot, and its deleted segments, for ever.
    """
    trial = new_engine()
    with suppress(IdiomaryError):  # the readiness check reports a missing index
        trial.warm_up()
        trial.complete("op")
        trial.ask("open a file", k=1)
        trial.like("open(path)", k=1)  # last, since it needs embeddings
    return new_engine()


class Follower:
    """A readiness check. It opens the latest snapshot before a query needs it, and frees the one before."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine
        self._latest: Snapshot | None = None

    def __call__(self) -> None:
        if (snapshot := self._engine.corpus().snapshot) is not self._latest:
            self._latest = snapshot
            # The old one's caches are cycles of few but large objects, which a quiet process would keep.
            gc.collect()
        now, repositories = datetime.now(UTC), snapshot.manifest.repositories.values()
        oldest = min((datetime.fromisoformat(each.indexed_at) for each in repositories), default=now)
        metrics.INDEX_AGE.set((now - oldest).total_seconds())
