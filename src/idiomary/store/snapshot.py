"""One whole state of the index, which never changes once it is open."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.catalog import Catalog, CatalogDamaged
from idiomary.store.manifest import Manifest
from idiomary.store.segment import Segment


@dataclass(frozen=True, eq=False)
class Snapshot:
    manifest: Manifest
    segments: list[Segment]  # in the manifest's order
    catalog: Catalog

    def holding(self, word: str) -> set[str]:
        return self._repairing(lambda: self.catalog.holding(word))

    def words(self, segments: Collection[str], prefix: str) -> set[str]:
        return self._repairing(lambda: self.catalog.words(segments, prefix))

    def fill_catalog(self) -> None:
        self._fill(self._repairing(self.catalog.segments))

    def _fill(self, entered: Collection[str]) -> None:
        for entry, segment in zip(self.manifest.segments, self.segments, strict=True):
            if entry.name not in entered:
                self.catalog.add(entry.name, segment.calls.words())

    def _repairing(self, read: Callable[[], set[str]]) -> set[str]:
        try:
            return read()
        except CatalogDamaged:
            self.catalog.clear()
            self._fill(())
            return read()

    @cached_property
    def repositories(self) -> list[str]:
        return sorted(self.manifest.repositories)

    @cached_property
    def owners(self) -> list[Array]:
        """For each segment, each file's place in `repositories`, or -1 if the file is dead."""
        numbers = {name: number for number, name in enumerate(self.repositories)}
        owners = []
        for entry, segment in zip(self.manifest.segments, self.segments, strict=True):
            owner = np.array([numbers.get(name, -1) for name in segment.column("repository")], np.int32)
            owner[entry.dead] = -1
            owners.append(owner)
        return owners
