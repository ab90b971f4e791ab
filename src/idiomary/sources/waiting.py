"""Waiting that its caller can end. A `waiting` function is called often, and ends the wait by raising."""

import time
from collections.abc import Callable

STEP_SECONDS = 0.2


def pause(seconds: float, waiting: Callable[[], object]) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        waiting()
        time.sleep(min(left, STEP_SECONDS))
