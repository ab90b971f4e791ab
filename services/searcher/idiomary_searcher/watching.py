"""Ties spread work to the call that it is done for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from idiomary.engine.executors.local import Executor, Result, Task
from idiomary.rpc import calls
from idiomary.serving import metrics


@dataclass(frozen=True)
class WatchedExecutor:
    """Times the work, and drops what is left of it once the caller has gone."""

    executor: Executor

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        call = calls.current()
        with metrics.STAGE_SECONDS.labels("workers").time():
            for result in self.executor.map(function, tasks):
                call.check()
                yield result
