"""The modules that one scope can see. They are found by hash, so that opening a scope reads no names."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array, Outline
from idiomary.store.segment import Segment, name_hash


class Modules:
    def __init__(
        self, segments: Sequence[Segment], owners: Sequence[Array], conventions: Conventions
    ) -> None:
        self._segments, self._conventions = segments, conventions
        files = [
            np.flatnonzero((owner >= 0) & (segment.files["nodes"] > 0))
            for segment, owner in zip(segments, owners, strict=True)
        ]
        names, stems = (
            np.concatenate(
                [np.empty(0, np.uint64), *(s.files[field][f] for s, f in zip(segments, files, strict=True))]
            )
            for field in ("module", "stem")
        )
        order = np.argsort(names)
        self._names, self._stems = names[order], stems[order]
        self._positions = np.repeat(np.arange(len(files)), list(map(len, files)))[order]
        self._files = np.concatenate([np.empty(0, int), *files])[order]
        self._outlines: dict[str, Outline | None] = {}
        self._scripts: dict[str, str] = {}

    def outline(self, module: str) -> Outline | None:
        if module not in self._outlines:
            outlines = [segment.outline(file) for segment, file in self._at(self._rows(module))]
            self._outlines[module] = Outline.joined(outlines) if outlines else None
        return self._outlines[module]

    def script(self, stem: str) -> str:
        """The one module outside any package that its neighbours would import by this bare name, or ""."""
        if "." in stem or self._conventions.is_known_library(stem):
            return ""
        if stem not in self._scripts:
            names = self._named(np.flatnonzero(self._stems == name_hash(stem)))
            loose = [name for name in names if "." in name and not len(self._rows(name.rpartition(".")[0]))]
            self._scripts[stem] = loose[0] if len(loose) == 1 else ""
        return self._scripts[stem]

    @cached_property
    def packages(self) -> set[str]:
        """The top-level names."""
        return self._named(np.flatnonzero(self._names == self._stems))

    def _rows(self, module: str) -> range:
        wanted, names = name_hash(module), self._names.data
        first = bisect_left(names, wanted)
        return range(first, bisect_right(names, wanted, first))

    def _at(self, rows: Array | range) -> Iterator[tuple[Segment, int]]:
        return ((self._segments[self._positions[row]], int(self._files[row])) for row in rows)

    def _named(self, rows: Array) -> set[str]:
        return {segment.text("module", file) for segment, file in self._at(rows)}
