"""Sorted terms, each with its rows. A term is a hash, or a word and further fields separated by spaces."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import numbers, opaque
from idiomary.store.sorted_texts import SortedTexts
from idiomary.store.terms import PackedTerms


@dataclass(frozen=True)
class Postings:
    terms: pa.Array | PackedTerms
    starts: Array  # where each term's rows begin, and where the last one's end
    rows: Array

    @classmethod
    def of(cls, terms: pa.Array, term_of_row: Array, rows: Array) -> "Postings":
        """Group rows by term, keeping their order. `terms` may repeat, and some may have no row."""
        encoded = terms.dictionary_encode()
        codes = numbers(encoded.indices, np.int32)[term_of_row]
        order = numbers(pc.sort_indices(encoded.dictionary), np.int64)
        counts = np.bincount(codes, minlength=len(order))[order]
        rank = np.argsort(order)
        grouped = np.sort(rank[codes] << 32 | np.arange(len(codes)))  # quicker than a stable argsort
        return cls(
            terms=encoded.dictionary.take(order[counts > 0]),
            starts=np.append(0, np.cumsum(counts[counts > 0])).astype("<i4"),
            rows=rows.take(grouped & 0xFFFFFFFF),
        )

    @classmethod
    def joined(cls, parts: Sequence["Postings"], rows: Array, kept: Array) -> "Postings":
        """Join parts, given all their rows renumbered and which of them to keep."""
        counts = np.concatenate([np.diff(part.starts) for part in parts])
        term_of_row = np.repeat(np.arange(len(counts)), counts)
        return cls.of(pa.concat_arrays([part.all_terms() for part in parts]), term_of_row[kept], rows[kept])

    @classmethod
    def read(
        cls, arrays: Mapping[str, pa.Array], name: str, dtype: np.typing.DTypeLike | None = None
    ) -> "Postings":
        """With no `dtype`, the rows are unsigned numbers of the width that they were written in."""
        rows = arrays[f"{name}.rows"]
        is_packed = f"{name}.terms" not in arrays
        return cls(
            PackedTerms.read(arrays, name) if is_packed else arrays[f"{name}.terms"],
            numbers(arrays[f"{name}.starts"], "<i4"),
            numbers(rows, dtype or f"<u{rows.type.byte_width}"),
        )

    def arrays(self, name: str) -> dict[str, pa.Array]:
        terms = (
            self.terms.arrays(name) if isinstance(self.terms, PackedTerms) else {f"{name}.terms": self.terms}
        )
        return terms | {f"{name}.starts": opaque(self.starts), f"{name}.rows": opaque(self.rows)}

    def all_terms(self) -> pa.Array:
        return (
            self.terms.take(np.arange(len(self.terms))) if isinstance(self.terms, PackedTerms) else self.terms
        )

    def span(self, prefix: str) -> range:
        """The numbers of the terms that begin so."""
        return self._sorted.span(prefix)

    @cached_property
    def _sorted(self) -> PackedTerms | SortedTexts:
        return self.terms if isinstance(self.terms, PackedTerms) else SortedTexts(self.terms)
