"""The whole segments that one process holds of an index, and the steps that it runs on them.

A share keeps no list of what it owns. It loads whatever it is asked about, and drops what no one has
asked about for a while. So searchers need not agree on who owns what, and any owner can stand in for another.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from idiomary.errors import IdiomaryError
from idiomary.idioms.threads import threaded
from idiomary.serving.sharding import pickling
from idiomary.store.index import StoredIndex
from idiomary.store.manifest import SegmentEntry
from idiomary.store.segment import Segment
from idiomary.store.sharding.steps import Reference

_KEPT_SECONDS = 120


class Share:
    def __init__(self, index: StoredIndex) -> None:
        self._index = index
        self._held: dict[str, tuple[Segment, float]] = {}  # each with the time until which it is kept
        self._loading = threading.Lock()

    @property
    def held(self) -> set[str]:
        return set(self._held)

    def segment(self, reference: Reference) -> Segment:
        entry = SegmentEntry(reference.name, reference.stamp)
        segment = self._index.open_segment(entry, verify=reference.verify)
        self._held[entry.name] = segment, time.monotonic() + _KEPT_SECONDS
        return segment

    def run(self, request: bytes) -> list[Any]:
        step: Callable[..., Any]
        step, calls, is_threaded = pickling.decode(request, self.segment)
        return threaded(lambda arguments: step(*arguments), calls, worthwhile=is_threaded)

    def hold(self, wanted: Sequence[Reference]) -> None:
        """Keep these for a while longer. Those that are missing are loaded in the background."""
        missing = []
        for reference in wanted:
            if reference.name in self._held:
                self.segment(reference)
            else:
                missing.append(reference)
        if missing and self._loading.acquire(blocking=False):
            threading.Thread(target=self._load, args=[missing], daemon=True).start()

    def drop_unused(self) -> None:
        for name, (_, end) in self._held.copy().items():
            if end < time.monotonic():
                del self._held[name]

    def _load(self, references: list[Reference]) -> None:
        try:
            for reference in references:
                with suppress(IdiomaryError):  # a step that needs the segment will say why
                    self.segment(reference)
        finally:
            self._loading.release()
