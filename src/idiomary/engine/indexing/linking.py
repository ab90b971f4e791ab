"""Where a writer's linking runs: on this machine, which surely can read the index."""

from collections.abc import Iterator, Sequence
from math import ceil

from idiomary.engine.executors.local import LocalExecutor
from idiomary.engine.indexing.garbage import uncollected
from idiomary.engine.indexing.updating import Progress
from idiomary.idioms.threads import core_count
from idiomary.store.links import Draft
from idiomary.store.relinking import Runner, Task

_WORTH_WORKERS = 200_000  # runs; each worker must first open the index and read outlines for itself
_TASKS_A_WORKER = 16  # before new ones take over, since each stays as large as all that it has read


def linker(progress: Progress | None = None) -> Runner:
    def run(tasks: Sequence[Task]) -> Iterator[Draft]:
        is_long = sum(task.size for task in tasks) > _WORTH_WORKERS
        drafts = _in_shifts(tasks) if is_long else map(_link, tasks)
        for done, draft in enumerate(drafts, 1):
            if progress and is_long:
                progress("Linking", done, len(tasks))
            yield draft

    return run


def _in_shifts(tasks: Sequence[Task]) -> Iterator[Draft]:
    shifts = ceil(len(tasks) / (_TASKS_A_WORKER * core_count()))
    size = ceil(len(tasks) / shifts)
    for start in range(0, len(tasks), size):
        yield from LocalExecutor().map(_link, tasks[start : start + size])


def _link(task: Task) -> Draft:
    with uncollected():
        return task.link()
