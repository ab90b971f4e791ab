"""One whole state of the index, which never changes once it is open."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiomary.errors import StorageError, Unavailable
from idiomary.sast.graph import Array
from idiomary.store.catalog import Catalog, CatalogIncomplete
from idiomary.store.links import Links
from idiomary.store.manifest import Manifest
from idiomary.store.segment import Segment
from idiomary.store.storage.interface import Storage

# The catalog only saves time, so a reader that cannot use it reads the segments.
_CATALOG_FAILURES = (StorageError, Unavailable)


@dataclass(frozen=True, eq=False)
class Snapshot:
    manifest: Manifest
    segments: list[Segment]  # in the manifest's order
    catalog: Catalog | None
    storage: Storage
    links: Sequence[Links] = ()  # of each segment; what only compares embeddings does without

    def holding(self, word: str, segments: Collection[str]) -> set[str]:
        """Those of the segments that may hold calls of this name."""
        if self.catalog and segments:
            with suppress(*_CATALOG_FAILURES):
                return self.catalog.holding(segments, word)
        return set(segments)

    def fill_catalog(self) -> None:
        """Enter the segments that the catalog lacks. This is also how a lost catalog is rebuilt."""
        if self.catalog:
            try:
                self._fill(self.catalog)
                self.catalog.holding(self.by_name, "")  # the list of segments may be whole, and the words not
            except CatalogIncomplete:
                self.catalog.clear()
                self._fill(self.catalog)

    def _fill(self, catalog: Catalog) -> None:
        for name in self.by_name.keys() - catalog.segments():
            catalog.add(name, self.by_name[name].words())

    @cached_property
    def by_name(self) -> dict[str, Segment]:
        return {entry.name: each for entry, each in zip(self.manifest.segments, self.segments, strict=True)}

    @cached_property
    def encoded_manifest(self) -> bytes:
        return self.manifest.encode()

    @cached_property
    def repositories(self) -> list[str]:
        return sorted(self.manifest.repositories)

    @cached_property
    def owners(self) -> list[Array]:
        """For each segment, each file's place in `repositories`, or -1 if the file is dead."""
        numbers = {name: number for number, name in enumerate(self.repositories)}
        owners = []
        for entry, segment in zip(self.manifest.segments, self.segments, strict=True):
            names, of_file = segment.repositories
            owner = np.array([numbers.get(name, -1) for name in names], np.int32)[of_file]
            owner[entry.dead] = -1
            owners.append(owner)
        return owners
