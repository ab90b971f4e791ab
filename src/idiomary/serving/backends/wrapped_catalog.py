"""A catalog whose every call runs inside a context manager, such as a timer or a circuit breaker."""

from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from idiomary.store.catalog import Catalog


@dataclass(frozen=True)
class WrappedCatalog:
    catalog: Catalog
    around: Callable[[], AbstractContextManager[object]]

    def segments(self) -> set[str]:
        with self.around():
            return self.catalog.segments()

    def add(self, segment: str, words: Iterable[str]) -> None:
        with self.around():
            self.catalog.add(segment, words)

    def retain(self, segments: Collection[str]) -> None:
        with self.around():
            self.catalog.retain(segments)

    def clear(self) -> None:
        with self.around():
            self.catalog.clear()

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        with self.around():
            return self.catalog.holding(segments, word)
