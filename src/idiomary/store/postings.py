"""Sorted terms, each with its rows. A term is a hash, or a word and further fields separated by spaces."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import numbers, opaque


@dataclass(frozen=True)
class Postings:
    terms: pa.Array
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
            starts=np.append(0, np.cumsum(counts[counts > 0])),
            rows=rows.take(grouped & 0xFFFFFFFF),
        )

    @classmethod
    def joined(cls, parts: Sequence["Postings"], rows: Array, kept: Array) -> "Postings":
        """Join parts, given all their rows renumbered and which of them to keep."""
        counts = np.concatenate([np.diff(part.starts) for part in parts])
        term_of_row = np.repeat(np.arange(len(counts)), counts)
        return cls.of(pa.concat_arrays([part.terms for part in parts]), term_of_row[kept], rows[kept])

    @classmethod
    def read(cls, arrays: Mapping[str, pa.Array], name: str, dtype: np.typing.DTypeLike) -> "Postings":
        starts, rows = numbers(arrays[f"{name}.starts"], "<i8"), numbers(arrays[f"{name}.rows"], dtype)
        return cls(arrays[f"{name}.terms"], starts, rows)

    def arrays(self, name: str) -> dict[str, pa.Array]:
        parts = {"terms": self.terms, "starts": opaque(self.starts), "rows": opaque(self.rows)}
        return {f"{name}.{part}": array for part, array in parts.items()}

    def span(self, prefix: str) -> range:
        """The numbers of the terms that begin so."""
        every, encoded = range(len(self.terms)), prefix.encode(errors="surrogatepass")
        first = bisect_left(every, encoded, key=self._term)
        return range(first, bisect_left(every, encoded + b"\xff", first, key=self._term))

    @cached_property
    def _term(self) -> Callable[[int], bytes]:
        """Reads Arrow's buffers directly, which is six times quicker than making a scalar."""
        _, offsets, data = self.terms.buffers()
        ends, text = memoryview(offsets).cast("i")[self.terms.offset :], memoryview(data or b"")
        return lambda term: text[ends[term] : ends[term + 1]].tobytes()

    def __getstate__(self) -> dict[str, object]:
        return {"terms": self.terms, "starts": self.starts, "rows": self.rows}
