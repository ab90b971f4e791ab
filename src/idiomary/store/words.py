"""A word is the last name of something that is used. Every query starts from the uses of some words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array, UseKind
from idiomary.sast.resolution import Resolver
from idiomary.store.arrays import numbers
from idiomary.store.snapshot import Snapshot

Sites = list[Array]  # for each segment, rows of its site table in node order

_NONE = np.empty(0, int)


@dataclass(frozen=True)
class WordUses:
    """All uses of one word, and the terms under which they were written."""

    kinds: list[int]  # for each term, the kind of use
    references: list[str]  # how the thing was reached
    receivers: list[str]  # the variable that it is a member of
    counts: list[int]  # and how often
    sites: Sites
    term_of_site: list[Array]

    def apis(self, term: int, resolver: Resolver) -> tuple[str, ...]:
        """What a term is a use of; nothing if its receiver is unknown."""
        return resolver.apis(self.references[term])

    def select(self, terms: Collection[int]) -> Sites:
        wanted = np.zeros(len(self.counts), bool)
        wanted[list(terms)] = True
        return [rows[wanted[term]] for rows, term in zip(self.sites, self.term_of_site, strict=True)]


def read_word(snapshot: Snapshot, owners: Sequence[Array], word: str) -> WordUses:
    """`owners` is negative for each segment's hidden files. Terms that only they use are left out."""
    holders = snapshot.holding(word) if snapshot.segments else set()
    terms, sites, written, count = [pa.nulls(0, pa.string())], [], [], 0
    for entry, segment, owner in zip(snapshot.manifest.segments, snapshot.segments, owners, strict=True):
        if entry.name not in holders:
            sites.append(_NONE)
            written.append(_NONE)
            continue
        rows, numbered = [_NONE], [_NONE]
        for span in filter(None, (segment.uses.span(f"{kind:d} {word} ") for kind in UseKind)):
            starts = segment.uses.starts[span.start : span.stop + 1]
            kept = np.flatnonzero(owner[segment.site_files[starts[0] : starts[-1]]] >= 0)
            rows.append(kept + starts[0])
            numbered.append(np.repeat(np.arange(count, count + len(span)), np.diff(starts))[kept])
            terms.append(segment.uses.terms[span.start : span.stop])
            count += len(span)
        found = np.concatenate(rows)
        order = np.argsort(segment.sites["node"][found], kind="stable")
        sites.append(found[order])
        written.append(np.concatenate(numbered)[order])
    totals = np.bincount(np.concatenate([_NONE, *written]), minlength=count)
    used = np.flatnonzero(totals)
    distinct = pa.concat_arrays(terms).take(used).dictionary_encode()
    number = np.zeros(count, np.int32)
    number[used] = numbers(distinct.indices, np.int32)
    fields = pc.split_pattern(distinct.dictionary, " ").flatten().to_pylist()
    counts = np.bincount(number[used], totals[used]).astype(int).tolist()
    kinds = list(map(int, fields[::4]))
    return WordUses(kinds, fields[2::4], fields[3::4], counts, sites, [number[each] for each in written])
