"""A word is the last name of something that is used. Every query starts from the uses of some words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array, UseKind
from idiomary.sast.resolution import Resolver
from idiomary.store.arrays import indices, numbers
from idiomary.store.memory import Cache
from idiomary.store.modules import Imports
from idiomary.store.segment import Segment
from idiomary.store.snapshot import Snapshot

Sites = list[Array]  # for each segment, rows of its site table in node order

_NONE = np.empty(0, int)
_COLUMNS = ("kinds", "references", "receivers", "counts", "meanings")  # which have an entry for each term
_SEGMENT_BYTES, _TERM_BYTES, _SITE_BYTES = 100, 200, 12


@dataclass(frozen=True)
class WordUses:
    """All uses of one word, and the terms under which they were written. Two terms may be alike."""

    kinds: list[int]  # for each term, the kind of use
    references: list[str]  # how the thing was reached
    receivers: list[str]  # the variable that it is a member of
    counts: list[int]  # and how often
    sites: Sites
    term_of_site: list[Array]
    meanings: list[str]  # each reference as it is meant where it was written; see `roots`
    imports: Imports

    def apis(self, term: int, resolver: Resolver) -> tuple[str, ...]:
        """What a term is a use of; nothing if its receiver is unknown."""
        written, meaning = self.references[term], self.meanings[term]
        found = self.imports.apis(meaning) if self.imports.roots.contested else resolver.apis(meaning)
        if not found or written == meaning:
            return found
        # Typed with no file around it, a name that leads elsewhere in each root stands for all of those.
        owner, _, word = written.rpartition(".")
        typed = f"{owner.removesuffix('()')}.{word}"
        is_ambiguous = typed not in found and "()" not in typed and resolver.apis(written)[:1] == (typed,)
        return (*found, typed) if is_ambiguous else found

    def select(self, terms: Collection[int]) -> Sites:
        wanted = np.zeros(len(self.counts), bool)
        wanted[list(terms)] = True
        return [rows[wanted[term]] for rows, term in zip(self.sites, self.term_of_site, strict=True)]


def recall_word(
    kept: Cache, snapshot: Snapshot, owners: Sequence[Array], imports: Imports, word: str
) -> WordUses:
    """As `read_word`, but segments are not read again if the word was last read from the same ones."""
    key, stamps = (word, imports.roots.conventions), imports.stamps.of_uses
    if earlier := kept.get(key):
        uses, earlier_stamps = WordUses(**earlier[0], imports=imports), earlier[1]
        if earlier_stamps == stamps:
            return uses
        positions = {stamp: position for position, stamp in enumerate(earlier_stamps)}
        reused = list(map(positions.get, stamps))
        unread = [owner if each is None else _NONE for owner, each in zip(owners, reused, strict=True)]
        uses = _joined(uses, reused, read_word(snapshot, unread, imports, word))
    else:
        uses = read_word(snapshot, owners, imports, word)
    fields = {name: value for name, value in vars(uses).items() if name != "imports"}
    size = _SEGMENT_BYTES * len(stamps) + _TERM_BYTES * len(uses.counts) + _SITE_BYTES * sum(uses.counts)
    kept.put(key, (fields, stamps), size)
    return uses


def _joined(earlier: WordUses, reused: list[int | None], fresh: WordUses) -> WordUses:
    """For each segment, `reused` gives its position in `earlier`, or None if its uses are in `fresh`."""
    gone = [earlier.term_of_site[each] for each in set(range(len(earlier.sites))).difference(reused)]
    term_of_site, columns = earlier.term_of_site, vars(earlier)
    if any(map(len, gone)):
        counts = earlier.counts - np.bincount(np.concatenate(gone), minlength=len(earlier.counts))
        renumbering, is_left = np.cumsum(counts > 0, dtype=np.int32) - 1, (counts > 0).tolist()
        term_of_site = [renumbering[terms] if len(terms) else terms for terms in term_of_site]
        columns = columns | {"counts": counts.tolist()}
        columns = {name: list(compress(columns[name], is_left)) for name in _COLUMNS}
    first = len(columns["counts"])
    return replace(
        fresh,
        **{name: columns[name] + vars(fresh)[name] for name in _COLUMNS},
        sites=[
            rows if old is None else earlier.sites[old] for rows, old in zip(fresh.sites, reused, strict=True)
        ],
        term_of_site=[
            terms + first if old is None else term_of_site[old]
            for terms, old in zip(fresh.term_of_site, reused, strict=True)
        ],
    )


def read_word(snapshot: Snapshot, owners: Sequence[Array], imports: Imports, word: str) -> WordUses:
    """`owners` is negative for each segment's hidden files. Terms that only they use are left out."""
    entries = list(zip(snapshot.manifest.segments, owners, strict=True))
    holders = snapshot.holding(word, [entry.name for entry, owner in entries if owner.max(initial=-1) >= 0])
    terms, sites, written, count = [pa.nulls(0, pa.string())], [], [], 0
    for entry, segment, owner in zip(snapshot.manifest.segments, snapshot.segments, owners, strict=True):
        if entry.name not in holders:
            sites.append(_NONE)
            written.append(_NONE)
            continue
        rows, numbered, chosen = [_NONE], [_NONE], [_NONE]
        for span in filter(None, (segment.uses.span(f"{kind:d} {word} ") for kind in UseKind)):
            starts = segment.uses.starts[span.start : span.stop + 1]
            kept = np.flatnonzero(owner[segment.site_files[starts[0] : starts[-1]]] >= 0)
            rows.append(kept + starts[0])
            numbered.append(np.repeat(np.arange(count, count + len(span)), np.diff(starts))[kept])
            chosen.append(np.arange(span.start, span.stop))
            count += len(span)
        terms.append(segment.uses.terms.take(np.concatenate(chosen)))
        found = np.concatenate(rows)
        order = np.argsort(segment.sites["node"][found], kind="stable")
        sites.append(found[order])
        written.append(np.concatenate(numbered)[order])
    totals = np.bincount(np.concatenate([_NONE, *written]), minlength=count)
    used = np.flatnonzero(totals)
    distinct = pa.concat_arrays(terms).take(indices(used)).dictionary_encode()
    number = np.zeros(count, np.int32)
    number[used] = numbers(distinct.indices, np.int32)
    fields = pc.split_pattern(distinct.dictionary, " ").flatten().to_pylist()
    counts = np.bincount(number[used], totals[used]).astype(int).tolist()
    kinds = list(map(int, fields[::4]))
    references, numbered = fields[2::4], [number[each] for each in written]
    uses = WordUses(kinds, references, fields[3::4], counts, sites, numbered, references, imports)
    return _split_by_root(uses, snapshot.segments)


def _split_by_root(uses: WordUses, segments: Sequence[Segment]) -> WordUses:
    """Make several terms of one whose reference means different things in different files."""
    roots = uses.imports.roots
    varies = np.array(list(map(roots.is_relative, uses.references)), bool)
    if not varies.any():
        return uses
    fixed = np.flatnonzero(~varies).tolist()
    meanings = {(term, uses.references[term]): number for number, term in enumerate(fixed)}
    renumbering, term_of_site = np.cumsum(~varies) - 1, []
    for segment, rows, terms in zip(segments, uses.sites, uses.term_of_site, strict=True):
        term_of_site.append(renumbering[terms])
        if len(chosen := np.flatnonzero(varies[terms])):
            files, terms = segment.site_files[rows[chosen]], terms[chosen]
            pairs = segment.files["folder"][files] ^ terms.astype(np.uint64)
            _, firsts, pair_of_site = np.unique(pairs, return_index=True, return_inverse=True)
            numbered = [
                meanings.setdefault((term, roots.reach(uses.references[term], segment, file)), len(meanings))
                for term, file in zip(terms[firsts].tolist(), files[firsts].tolist(), strict=True)
            ]
            term_of_site[-1][chosen] = np.take(numbered, pair_of_site)
    return replace(
        uses,
        kinds=[uses.kinds[term] for term, _ in meanings],
        receivers=[uses.receivers[term] for term, _ in meanings],
        counts=np.bincount(np.concatenate(term_of_site)).tolist(),
        term_of_site=term_of_site,
        references=[uses.references[term] for term, _ in meanings],
        meanings=[meaning for _, meaning in meanings],
    )
