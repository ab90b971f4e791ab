"""The entries of several glossaries that one scope may see, numbered as one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, numbers, take
from idiomary.store.glossary import Entries
from idiomary.store.postings import Postings


class _Searched(NamedTuple):
    """A glossary that has visible entries."""

    words: Postings
    terms: Array
    first: int  # the number of its first entry
    numbers: Array | None  # if some are hidden, the number of each, or -1

    @classmethod
    def of(cls, part: Entries, visible: Array, first: int) -> "_Searched":
        numbered = None
        if len(visible) < len(part.records):
            numbered = np.full(len(part.records), -1, np.int32)
            numbered[visible] = first + np.arange(len(visible))
        return cls(part.words, numbers(part.words.terms, np.uint64), first, numbered)

    def numbered(self, entries: Array) -> Array:
        return np.asarray(entries + np.int32(self.first) if self.numbers is None else self.numbers[entries])


class Lookup:
    def __init__(self, parts: Sequence[Entries], owners: Sequence[Array]) -> None:
        """`owners` has an array for each glossary, which is negative at the files that are hidden."""
        self._parts = parts
        self._rows = [
            np.flatnonzero((owner >= 0)[part.records["file"]]) if (owner >= 0).any() else np.empty(0, int)
            for part, owner in zip(parts, owners, strict=True)
        ]
        self.sizes = list(map(len, self._rows))  # how many entries each glossary gives
        self._firsts = np.cumsum([0, *self.sizes])
        self._searched = [
            _Searched.of(part, visible, first)
            for part, visible, first in zip(parts, self._rows, self._firsts.tolist(), strict=False)
            if len(visible)
        ]
        self.records = concatenate(
            [
                part.records if len(rows) == len(part.records) else take(part.records, rows)
                for part, rows in zip(parts, self._rows, strict=True)
            ]
        )
        self.tiebreaks = self.records["tiebreak"].copy()
        self.lengths = np.stack(list(self.records["lengths"].T), dtype=np.float32)  # for each field

    def __len__(self) -> int:
        return len(self.records)

    def find(self, terms: Array) -> tuple[Array, Array]:
        """The entries that have any of these terms, once for each, and which term it is."""
        found, sizes = [np.empty(0, np.int32)], [np.empty(0, int)]
        for part in self._searched:
            firsts, ends = (
                part.words.starts[part.terms.searchsorted(terms, side)] for side in ("left", "right")
            )
            lists = [
                part.words.rows[first:end]
                for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)
                if end > first
            ]
            found.append(part.numbered(np.concatenate([part.words.rows[:0], *lists])))
            sizes.append(ends - firsts)
        entries = np.concatenate(found, dtype=int)
        causes = np.tile(np.arange(len(terms)), len(self._searched)).repeat(np.concatenate(sizes))
        return (
            (entries, causes)
            if entries.min(initial=0) >= 0
            else (entries[entries >= 0], causes[entries >= 0])
        )

    def glossary_number(self, entry: int) -> int:
        return int(self._firsts.searchsorted(entry, "right")) - 1

    def content(self, entry: int) -> Any:
        part = self.glossary_number(entry)
        return self._parts[part].contents[self._rows[part][entry - self._firsts[part]]].as_py()
