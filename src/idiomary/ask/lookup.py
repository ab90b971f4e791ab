"""The entries of several glossaries that one scope may see, numbered as one."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, numbers, positions, rows, take
from idiomary.store.glossary import Entries


class Lookup:
    def __init__(self, parts: Sequence[Entries], owners: Sequence[Array]) -> None:
        """`owners` has an array for each glossary, which is negative at the files that are hidden."""
        self._parts = parts
        self._rows = [
            np.flatnonzero(owner[part.records["file"]] >= 0)
            for part, owner in zip(parts, owners, strict=True)
        ]
        self.sizes = list(map(len, self._rows))  # how many entries each glossary gives
        self._firsts = np.cumsum([0, *self.sizes])
        self._numbers = [np.full(len(part.records), -1, np.int32) for part in parts]
        for number, visible, first in zip(self._numbers, self._rows, self._firsts, strict=False):
            number[visible] = first + np.arange(len(visible))
        searched = zip(parts, self._numbers, strict=True)
        self._searched = list(compress(searched, [True, *self.sizes[1:]]))  # never none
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
        found, causes = [], []
        for part, number in self._searched:
            hits, cause = rows(part.words.starts, positions(numbers(part.words.terms, np.uint64), terms))
            found.append(number[part.words.rows[hits]])
            causes.append(cause)
        entries = np.concatenate(found)
        visible = entries >= 0
        return entries[visible], np.concatenate(causes)[visible]

    def glossary_number(self, entry: int) -> int:
        return int(self._firsts.searchsorted(entry, "right")) - 1

    def content(self, entry: int) -> Any:
        part = self.glossary_number(entry)
        return self._parts[part].contents[self._rows[part][entry - self._firsts[part]]].as_py()
