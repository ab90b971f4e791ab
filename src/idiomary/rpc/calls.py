"""The call that a thread is working for. Its id, deadline and cancellation follow the work downstream."""

import re
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from idiomary.errors import Cancelled, DeadlineExceeded

REQUEST_ID = "x-request-id"


class Call:
    def __init__(self, id: str = "", seconds: float | None = None) -> None:
        """A caller's own `id` is kept if it is fit for a log and a header."""
        self.id = id if re.fullmatch(r"[\w.:-]{1,64}", id, re.ASCII) else secrets.token_hex(8)
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self.cancelled = False
        self._callbacks: list[Callable[[], object]] = []

    def remaining(self) -> float | None:
        """In seconds."""
        return None if self._deadline is None else max(self._deadline - time.monotonic(), 0)

    def cancel(self) -> None:
        self.cancelled = True
        for callback in self._callbacks.copy():
            callback()

    @contextmanager
    def cancelling(self, callback: Callable[[], object]) -> Iterator[None]:
        """If the call is cancelled before the block ends, `callback` runs at least once."""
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


_current: ContextVar[Call | None] = ContextVar("call", default=None)


def served() -> Call | None:
    return _current.get()


def current() -> Call:
    """Outside any call, a new one with no deadline."""
    return served() or Call()


@contextmanager
def serving(call: Call) -> Iterator[Call]:
    """Work for `call` in the block."""
    previous = _current.set(call)
    try:
        yield call
    finally:
        _current.reset(previous)
