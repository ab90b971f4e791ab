"""Spread one large query's kernels, which hold no lock, over the machine's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

from idiomary import deadlines

Result = TypeVar("Result")


def threaded(function: Callable[..., Result], *columns: Iterable[Any], worthwhile: bool) -> list[Result]:
    """Like `map`. Threads take a millisecond to start, but a lasting pool would not survive a fork."""

    def checked(*arguments: Any) -> Result:
        deadlines.check()
        return function(*arguments)

    if not worthwhile:
        return list(map(checked, *columns))
    context = copy_context()  # which holds the deadline
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda *arguments: context.copy().run(checked, *arguments), *columns))
