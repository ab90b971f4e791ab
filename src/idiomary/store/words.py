"""A word is the last name of something that is used. Every query starts from the uses of some words."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import concatenate, indices, marks, numbers, rows, spans, take
from idiomary.store.links import RUN, Links, Reach, api_of, stem_of
from idiomary.store.segment import Segment
from idiomary.store.terms import PackedTerms

Sites = list[Array]  # for each segment, rows of its site table in node order

_NONE, _NO_TEXTS = np.empty(0, int), pa.nulls(0, pa.string())


class Piece(NamedTuple):
    """One word's runs in some links of one segment."""

    position: int
    links: Links
    runs: slice
    apis: slice
    counts: Array  # the visible sites of each run; 0 if it is to be left out


class WordUses:
    """All uses of one word. A *term* is the number of a run of them, and two terms may be alike."""

    def __init__(
        self, word: str, pieces: Sequence[Piece], segments: Sequence[Segment], owners: Sequence[Array]
    ) -> None:
        """The pieces are in the order of their segments. `owners` is negative for hidden files."""
        self.word, self._pieces, self._segments, self._owners = word, pieces, segments, owners
        runs = concatenate([np.empty(0, RUN), *(each.links.runs[each.runs] for each in pieces)])
        counts = np.concatenate([_NONE, *(each.counts for each in pieces)])
        used = np.flatnonzero(counts)
        self._runs, self.counts = take(runs, used), counts[used]
        self.kinds: Array = self._runs["kind"]
        positions = np.array([each.position for each in pieces], int)
        self._positions = positions.repeat([len(each.counts) for each in pieces])[used]
        # Each term's APIs are *entries*, which lie in the order of the terms.
        self._is_used_entry = None if len(used) == len(runs) else np.repeat(counts > 0, runs["apis"])
        self._first_entries = np.append(0, np.cumsum(self._runs["apis"], dtype=int))

    @property
    def every(self) -> Array:
        return np.arange(len(self.counts))

    def count(self, terms: Array) -> int:
        return int(self.counts[terms].sum())

    def reached(self, reach: Reach, among: Array | None = None) -> Array:
        """The terms that reach their API in this way."""
        if among is None:
            return np.flatnonzero(self._runs["reach"] & reach.value)
        return among.compress(self._runs["reach"][among] & reach.value)

    def unresolved(self, among: Array) -> Array:
        return among.compress(self._runs["apis"][among] == 0)

    def of(self, api: str) -> Array:
        """The terms that are uses of one API. What resolves to nothing is still found as it is written."""
        if not len(self.counts):
            return _NONE
        entries = np.flatnonzero(
            marks(pc.equal(self._stems, pa.scalar(stem_of(api, self.word), pa.string())))
        )
        found = self._first_entries.searchsorted(entries, "right") - 1
        others = self.unresolved(self.every if "()" in api else self.reached(Reach.DIRECT))
        return np.sort(np.append(found, self.written_as(api, others))) if len(others) else found

    def written_as(self, reference: str, among: Array) -> Array:
        return among[marks(pc.equal(self.references(among), reference))]

    def starting(self, library: str) -> Array:
        """The terms whose references begin with this name of a library, a module or a class."""
        return np.flatnonzero(marks(pc.starts_with(self._texts(PackedTerms.owners, self.every), library)))

    def nearest(self, terms: Array) -> pa.Array:
        """The first API of each of some resolved terms."""
        return pc.replace_substring(
            self._stems.take(indices(self._first_entries[terms])), " ", "." + self.word
        )

    def on_variable(self, name: str) -> Array:
        return np.flatnonzero(marks(pc.equal(self._receivers, " " + name))) if len(self.counts) else _NONE

    def apis(self, terms: Array) -> list[tuple[str, ...]]:
        """What each term is a use of, the nearest first; nothing if its receiver is unknown."""
        entries, _ = rows(self._first_entries, terms)
        names = [api_of(stem, self.word) for stem in self._stems.take(indices(entries)).to_pylist()]
        ends = np.cumsum(self._runs["apis"][terms], dtype=int).tolist()
        return [tuple(names[first:end]) for first, end in pairwise([0, *ends])]

    def references(self, terms: Array) -> pa.Array:
        """How some ascending terms reached their API."""
        return self._texts(PackedTerms.references, terms)

    def receivers(self, terms: Array) -> pa.Array:
        """The variables that they are members of."""
        return pc.utf8_ltrim(self._texts(PackedTerms.receivers, terms), " ")

    def tally(self, texts: pa.Array, terms: Array) -> Counter[str]:
        """Add up the uses of some terms by a text that each has."""
        encoded = texts.dictionary_encode()
        totals = np.bincount(numbers(encoded.indices, np.int32), self.counts[terms]).astype(int)
        return Counter(dict(zip(encoded.dictionary.to_pylist(), totals.tolist(), strict=True)))

    def by_api(self, terms: Array, ending: str = "") -> Counter[str]:
        """The uses of each API among some terms, or of those whose names end so."""
        entries, causes = rows(self._first_entries, terms)
        stems = self._stems.take(indices(entries))
        if ending:
            is_chosen = pc.ends_with(stems, stem_of(ending, self.word))
            stems, causes = stems.filter(is_chosen), causes[marks(is_chosen)]
        totals = self.tally(stems, terms[causes])
        return Counter({api_of(stem, self.word): total for stem, total in totals.items()})

    def select(self, terms: Array) -> Sites:
        """The sites of some ascending terms."""
        sites: Sites = [_NONE] * len(self._segments)
        runs = take(self._runs, terms)
        found, _ = spans(runs["row"], runs["count"])
        ends = np.append(0, np.cumsum(runs["count"]))
        hidden = np.append(0, np.cumsum(runs["count"] - self.counts[terms]))
        for position, first, end in self._by_segment(terms):
            segment, chosen = self._segments[position], found[ends[first] : ends[end]]
            if hidden[end] > hidden[first]:
                chosen = chosen[self._owners[position][segment.site_files[chosen]] >= 0]
            sites[position] = chosen[segment.sites["node"][chosen].argsort(kind="stable")]
        return sites

    @cached_property
    def _stems(self) -> pa.Array:
        parts = (each.links.stems.take(indices(each.links.apis[each.apis])) for each in self._pieces)
        stems = pa.concat_arrays([_NO_TEXTS, *parts])
        return (
            stems if self._is_used_entry is None else stems.take(indices(np.flatnonzero(self._is_used_entry)))
        )

    @cached_property
    def _receivers(self) -> pa.Array:
        return self._texts(PackedTerms.receivers, self.every)

    def _texts(self, read: Callable[[PackedTerms, Array], pa.Array], terms: Array) -> pa.Array:
        parts, first_rows = [_NO_TEXTS], self._runs["row"][terms]
        for position, first, end in self._by_segment(terms):
            segment = self._segments[position]
            parts.append(
                read(segment.terms, segment.uses.starts.searchsorted(first_rows[first:end], "right") - 1)
            )
        return pa.concat_arrays(parts)

    def _by_segment(self, terms: Array) -> Iterator[tuple[int, int, int]]:
        """Each segment's position, and where its terms begin and end among some ascending ones."""
        bounds = self._positions[terms].searchsorted(np.arange(len(self._segments) + 1)).tolist()
        return ((position, *each) for position, each in enumerate(pairwise(bounds)) if each[0] < each[1])
