"""The part of a segment that `ask` reads: what its files define, say and use.

Every row belongs to one file and was made from that file alone, so a file is hidden by skipping its rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag

import numpy as np
import pyarrow as pa

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, narrowed, numbers, opaque
from idiomary.store.postings import Postings

FIELDS = 4  # the most bags of words that an entry has
ENTRY = np.dtype(
    [
        ("file", "<i4"),
        ("tiebreak", "<u4"),  # a hash of the entry's text, so that ties do not depend on storage
        ("lengths", "u1", FIELDS),  # the distinct words in each field
    ]
)
COMPONENT = np.dtype([*ENTRY.descr, ("key", "<u8"), ("start", "<i4"), ("header", "<i4"), ("traits", "u1")])
CALLEE = np.dtype([("file", "<i4"), ("key", "<u8"), ("flags", "u1")])


class Callee(IntFlag):
    """How a file uses an API."""

    DIRECT = 1  # some use outside a test names it in full
    REFERRED = 2  # it is only read or passed on, so it may be a variable and not a function or a class


@dataclass(frozen=True)
class Entries:
    """Things that are found by their words."""

    records: Array
    contents: pa.Array  # one for each record
    words: Postings  # the hash of a word and a field -> records


@dataclass(frozen=True)
class Glossary:
    components: Entries  # definitions, with their names, parameters and summaries
    remarks: Entries  # what callers say, with the keys of the calls that they say it about
    callees: Postings  # "library.word" -> the files that use it

    def arrays(self) -> dict[str, pa.Array]:
        found = self.callees.arrays("callees")
        for name, entries in (("components", self.components), ("remarks", self.remarks)):
            found |= {name: opaque(entries.records), f"{name}.contents": entries.contents}
            found |= replace(entries.words, rows=narrowed(entries.words.rows)).arrays(f"{name}.words")
        return found

    @classmethod
    def read(cls, arrays: Mapping[str, pa.Array]) -> "Glossary":
        def entries(name: str, dtype: np.typing.DTypeLike) -> Entries:
            words = Postings.read(arrays, f"{name}.words")
            return Entries(numbers(arrays[name], dtype), arrays[f"{name}.contents"], words)

        callees = Postings.read(arrays, "callees", CALLEE)
        return cls(entries("components", COMPONENT), entries("remarks", ENTRY), callees)

    @classmethod
    def joined(cls, parts: Sequence["Glossary"], file_numbers: Sequence[Array]) -> "Glossary":
        """`file_numbers` gives each part's files their new numbers, or -1 to drop them."""
        callees = _renumbered([part.callees.rows for part in parts], file_numbers)
        return cls(
            _joined([part.components for part in parts], file_numbers),
            _joined([part.remarks for part in parts], file_numbers),
            Postings.joined([part.callees for part in parts], callees, callees["file"] >= 0),
        )


def _renumbered(records: list[Array], file_numbers: Sequence[Array]) -> Array:
    joined = concatenate(records)
    joined["file"] = np.concatenate(
        [new[part["file"]] for part, new in zip(records, file_numbers, strict=True)]
    )
    return joined


def _joined(parts: list[Entries], file_numbers: Sequence[Array]) -> Entries:
    records = _renumbered([part.records for part in parts], file_numbers)
    kept = records["file"] >= 0
    renumbering = np.where(kept, np.cumsum(kept) - 1, -1).astype("<i4")
    firsts = np.cumsum([0, *(len(part.records) for part in parts)])
    rows = np.concatenate(
        [renumbering[first:][part.words.rows] for part, first in zip(parts, firsts, strict=False)]
    )
    return Entries(
        records[kept],
        pa.concat_arrays([part.contents for part in parts]).filter(kept),
        Postings.joined([part.words for part in parts], rows, rows >= 0),
    )
