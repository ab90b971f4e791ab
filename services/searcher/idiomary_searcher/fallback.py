"""Ray only makes a query faster, so the searcher does the work itself when Ray does not."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from idiomary.engine.executors.local import Result, Task
from idiomary.errors import StorageError, Unavailable
from idiomary.serving.backends.ray_relay import RayRelay

_TIMEOUT_SECONDS = 3  # for each result; a query's task takes a fraction of a second


@dataclass(frozen=True)
class FallbackExecutor:
    ray: RayRelay

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        listed, done = list(tasks), 0
        with suppress(Unavailable, StorageError), self.ray.breaker.guarding():
            for result in self.ray.map(function, listed, _TIMEOUT_SECONDS):
                done += 1
                yield result
        yield from map(function, listed[done:])
