"""One whole state of the index, which never changes once it is open."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.catalog import Catalog
from idiomary.store.manifest import Manifest
from idiomary.store.segment import Segment


@dataclass(frozen=True, eq=False)
class Snapshot:
    manifest: Manifest
    segments: list[Segment]  # in the manifest's order
    catalog: Catalog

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
