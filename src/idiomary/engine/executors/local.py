"""Where independent pieces of work run."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Protocol, TypeVar

from idiomary.idioms.threads import core_count, threaded

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_WORKERS = 4  # tasks; starting the workers takes as long as two batches of files do
_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",
    # Where psutil is installed, loky would take the mapped pages of an index for a leak, and warn of it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class Executor(Protocol):
    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in the order of the tasks. Processes draw tasks only as they need them."""


class ThreadExecutor:
    """For a few tasks that are over sooner than a process could start, and spend much of it in kernels."""

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        return iter(threaded(function, tasks, worthwhile=True))


class LocalExecutor:
    """A process for each core. Unlike multiprocessing, loky needs neither `fork` nor a `__main__` guard."""

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        remaining = iter(tasks)
        first = list(islice(remaining, _WORTH_WORKERS))
        if len(first) < _WORTH_WORKERS:
            yield from map(function, first)
            return
        import loky

        workers = core_count()
        pool = loky.ProcessPoolExecutor(
            workers, initializer=_end_with, initargs=(os.getpid(),), env=_SETTINGS
        )
        try:
            running: deque[loky.Future] = deque()
            for task in chain(first, remaining):
                running.append(pool.submit(function, task))
                if len(running) > 3 * workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever to hand over its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
