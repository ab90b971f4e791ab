"""The processes that indexing runs in."""

import os
import sys
import time

from idiomary.engine.executors.local import LocalExecutor


def test_a_worker_that_touches_much_memory_is_not_taken_for_a_leak(monkeypatch):
    def work(number):
        if number == 1:
            sys.kept = b"x" * 350_000_000
            time.sleep(1.1)  # loky looks once a second
        return os.getpid()

    monkeypatch.setattr("idiomary.engine.executors.local.core_count", lambda: 1)
    assert len(set(LocalExecutor().map(work, range(4)))) == 1
