"""The deadline that a thread works to. Long work looks at it often, and stops when no one waits any more.

Python code calls `check`. A kernel that may run for long polls the `flag`, and its caller then calls `check`.
Kernels read no clock, so whoever waits for the work calls `cancel` when the time is up.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from idiomary.errors import Cancelled, DeadlineExceeded


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds
        self.flag = bytearray(1)  # set on cancellation
        self._callbacks: list[Callable[[], object]] = []

    @property
    def cancelled(self) -> bool:
        return bool(self.flag[0])

    def remaining(self, at_most: float | None = None) -> float | None:
        """In seconds. None is no limit."""
        if self._end is None:
            return at_most
        left = max(self._end - time.monotonic(), 0)
        return left if at_most is None else min(left, at_most)

    def cancel(self) -> None:
        self.flag[0] = True
        for callback in self._callbacks.copy():
            callback()

    @contextmanager
    def cancelling(self, callback: Callable[[], object]) -> Iterator[None]:
        """If the work is cancelled before the block ends, `callback` runs at least once."""
        self._callbacks.append(callback)
        try:
            if self.cancelled:
                callback()
            yield
        finally:
            self._callbacks.remove(callback)

    def check(self) -> None:
        """Stop work that no one waits for any more."""
        if self.remaining() == 0:
            raise DeadlineExceeded("the deadline passed before the answer was ready")
        if self.cancelled:
            raise Cancelled("cancelled by the caller")


SomeDeadline = TypeVar("SomeDeadline", bound=Deadline)

_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def current() -> Deadline:
    """Outside `within`, a new one that never passes."""
    return _current.get() or Deadline()


def check() -> None:
    if deadline := _current.get():
        deadline.check()


@contextmanager
def within(deadline: SomeDeadline) -> Iterator[SomeDeadline]:
    """Work to `deadline` in the block."""
    previous = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(previous)
