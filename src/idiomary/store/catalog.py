"""A cluster's catalog says which names are used, and which segments hold the uses.

Entries are immutable and keyed by segment, and only the writer changes them. Segments are the truth: a reader
whose segments are not all entered is told so and reads them instead, and the next writer enters them again.
"""

from collections.abc import Collection, Iterable
from typing import Protocol

from idiomary.errors import StorageError


class CatalogIncomplete(StorageError):
    """The catalog lacks some of the segments that it was asked about, or is corrupt."""


class Catalog(Protocol):
    def segments(self) -> set[str]:
        """The segments whose words are entered. Raises `CatalogIncomplete` if any entry is damaged."""

    def add(self, segment: str, words: Iterable[str]) -> None:
        """Enter all of a segment's words or none. They can be found as soon as this returns."""

    def retain(self, segments: Collection[str]) -> None:
        """Forget all other segments."""

    def clear(self) -> None:
        """Forget everything, even if the catalog is damaged."""

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        """Those of the segments in which something of this name is called. All must be entered."""
