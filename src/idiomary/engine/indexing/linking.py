"""Where a writer's linking runs: on this machine, which surely can read the index."""

from collections.abc import Iterator, Sequence

from idiomary.engine.executors.local import LocalExecutor
from idiomary.engine.indexing.garbage import uncollected
from idiomary.engine.indexing.updating import Progress
from idiomary.store.links import Draft
from idiomary.store.relinking import Runner, Task

_WORTH_WORKERS = 200_000  # runs; each worker must first open the index and read outlines for itself


def linker(progress: Progress | None = None) -> Runner:
    def run(tasks: Sequence[Task]) -> Iterator[Draft]:
        is_long = sum(task.size for task in tasks) > _WORTH_WORKERS
        drafts = LocalExecutor().map(_link, tasks) if is_long else map(_link, tasks)
        for done, draft in enumerate(drafts, 1):
            if progress and is_long:
                progress("Linking", done, len(tasks))
            yield draft

    return run


def _link(task: Task) -> Draft:
    with uncollected():
        return task.link()
