"""What an engine's corpora have worked out, kept for those of other snapshots and other scopes.

Each entry carries stamps of all that it was made from, and a corpus takes only those that have its own.
So nothing is ever invalidated, and no answer depends on what is kept. No entry refers to a segment.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any


class Cache:
    """Drops the least recently used entries once their sizes pass a limit."""

    def __init__(self, megabytes: int) -> None:
        self._limit, self._size = megabytes << 20, 0
        self._entries = OrderedDict[Hashable, tuple[Any, int]]()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        """`size` is in bytes, roughly."""
        with self._lock:
            self._size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._size > self._limit:
                self._size -= self._entries.popitem(last=False)[1][1]


class Memory:
    def __init__(self) -> None:
        self.outlines = Cache(200)  # of modules, with their imports followed
        self.links = Cache(200)  # those made again for callers who may not see everything
        self.tables = Cache(300)  # what queries derive from single segments
