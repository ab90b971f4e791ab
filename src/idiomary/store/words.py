"""A word is the last name of something that is called. Every query starts from the calls of some words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import numbers
from idiomary.store.snapshot import Snapshot

Sites = list[Array]  # for each segment, rows of its site table in node order

_NONE = np.empty(0, int)


@dataclass(frozen=True)
class Word:
    """All calls of one word, and the terms under which they were written."""

    references: list[str]  # for each term, how the callee was reached
    receivers: list[str]  # the variable that it was called on
    counts: list[int]  # and how often
    sites: Sites
    term_of_site: list[Array]

    def select(self, terms: Collection[int]) -> Sites:
        wanted = np.zeros(len(self.counts), bool)
        wanted[list(terms)] = True
        return [rows[wanted[term]] for rows, term in zip(self.sites, self.term_of_site, strict=True)]


def read_word(snapshot: Snapshot, owners: Sequence[Array], word: str) -> Word:
    """`owners` is negative for each segment's hidden files. Terms that only they use are left out."""
    holders = snapshot.holding(word) if snapshot.segments else set()
    terms, sites, written, count = [pa.nulls(0, pa.string())], [], [], 0
    for entry, segment, owner in zip(snapshot.manifest.segments, snapshot.segments, owners, strict=True):
        if entry.name not in holders:
            sites.append(_NONE)
            written.append(_NONE)
            continue
        span = segment.calls.span(word + " ")
        starts = segment.calls.starts[span.start : span.stop + 1]
        rows = slice(starts[0], starts[-1])
        kept = np.flatnonzero(owner[segment.site_files[rows]] >= 0)
        kept = kept[np.argsort(segment.sites["node"][rows][kept])]
        sites.append(kept + starts[0])
        written.append(np.repeat(np.arange(count, count + len(span)), np.diff(starts))[kept])
        terms.append(segment.calls.terms[span.start : span.stop])
        count += len(span)
    calls = np.bincount(np.concatenate([_NONE, *written]), minlength=count)
    used = np.flatnonzero(calls)
    distinct = pa.concat_arrays(terms).take(used).dictionary_encode()
    number = np.zeros(count, np.int32)
    number[used] = numbers(distinct.indices, np.int32)
    fields = pc.split_pattern(distinct.dictionary, " ").flatten().to_pylist()
    counts = np.bincount(number[used], calls[used]).astype(int).tolist()
    return Word(fields[1::3], fields[2::3], counts, sites, [number[each] for each in written])
