"""Spread one large query's kernels, which hold no lock, over the machine's cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def threaded(function: Callable[..., Result], *columns: Iterable[Any], worthwhile: bool) -> list[Result]:
    """Like `map`. Threads take a millisecond to start, but a lasting pool would not survive a fork."""
    if not worthwhile:
        return list(map(function, *columns))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, *columns))
