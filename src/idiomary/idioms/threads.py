"""Spread one query's kernels, which hold no lock, over the machine's cores or the segments' owners."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from idiomary import deadlines
from idiomary.store.sharding.steps import segment_of

Result = TypeVar("Result")


def threaded(function: Callable[..., Result], *columns: Iterable[Any], worthwhile: bool) -> list[Result]:
    """Like `map`. Threads take a millisecond to start, but a lasting pool would not survive a fork."""

    def checked(*arguments: Any) -> Result:
        deadlines.check()
        return function(*arguments)

    if not worthwhile:
        return list(map(checked, *columns))
    context = copy_context()  # which holds the deadline
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(lambda *arguments: context.copy().run(checked, *arguments), *columns))


@cache
def core_count() -> int:
    import loky  # which heeds a container's limit, but is slow to import

    return int(loky.cpu_count())


def on_owners(
    step: Callable[..., Result], subjects: Sequence[Any], *columns: Iterable[Any], worthwhile: bool = False
) -> list[Result]:
    """Like `threaded`, for a step (see `store.sharding.steps`). Each owner is asked once, all at one time."""
    if subjects and (owners := segment_of(subjects[0]).owners):
        calls = list(zip(subjects, *columns, strict=False))
        results: list[Result] = owners.run(step, calls, threaded=worthwhile)
        return results
    return threaded(step, subjects, *columns, worthwhile=worthwhile)
