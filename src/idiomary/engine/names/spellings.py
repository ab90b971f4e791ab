"""Count uses by how they are written, from the segments' sorted terms.

These rough counts choose what to offer, since counting every name exactly costs more than a keystroke may.
Terms are chosen by the numbers of their pieces, and only the chosen ones are put together as text.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.sast.references import root
from idiomary.store.arrays import marks, numbers, rows, run_starts
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment

Tally = list[tuple[str, int]]  # names with their uses, most used first

_TABLE_BYTES = 2000  # besides its columns


class _Counted(NamedTuple):
    names: pa.Array  # which may repeat
    uses: Array


class _Part(NamedTuple):
    """One segment, and which of its files are visible."""

    segment: Segment
    owner: Array
    stamp: object

    def in_package(self, package: str) -> Array:
        packages = self.segment.packages
        span = packages.span(package + " ")
        return packages.rows[packages.starts[span.start] : packages.starts[span.stop]]

    def references(self, terms: Array) -> _Counted:
        return _Counted(self.segment.terms.references(terms), self._uses(terms))

    def words(self, terms: Array) -> _Counted:
        """Those of one word must lie together."""
        firsts = run_starts(self.segment.terms.codes[0][terms])
        return _Counted(self.segment.terms.words(terms[firsts]), np.add.reduceat(self._uses(terms), firsts))

    def _uses(self, terms: Array) -> Array:
        starts = self.segment.uses.starts
        if (self.owner >= 0).all():
            return np.asarray(starts[terms + 1] - starts[terms])
        sites, of_term = rows(starts, terms)
        return np.bincount(of_term[self.owner[self.segment.site_files[sites]] >= 0], minlength=len(terms))


class Spellings:
    """Each method gives the `limit` most used names that go on from `start`, in any case."""

    def __init__(self, corpus: Corpus) -> None:
        parts = map(_Part, corpus.segments, corpus.owners, corpus.stamps.of_files)
        self._parts, self._kept = [part for part in parts if (part.owner >= 0).any()], corpus.memory.tables

    def functions(self, start: str, limit: int) -> Tally:
        found = (
            part.references(part.segment.terms.functions(terms)) for part, terms in self._starting(start)
        )
        return _most(found, limit)

    def methods(self, start: str, limit: int) -> Tally:
        found = (part.words(part.segment.terms.members(terms)) for part, terms in self._starting(start))
        return _under("", _most(found, limit))

    def on_variable(self, variable: str, start: str, limit: int) -> Tally:
        found = (
            part.words(part.segment.terms.on_receiver(variable, terms))
            for part, terms in self._starting(start)
        )
        return _under(variable, _most(found, limit))

    def in_module(self, module: str, start: str, limit: int) -> Tally:
        """However deep."""
        tables = (self._functions_of(part, root(module)) for part in self._parts)
        return _most(tables, limit, f"{module}.{start}")

    def in_class(self, name: str, start: str, limit: int) -> Tally:
        found = (
            part.words(part.segment.terms.of_owner(name, terms))
            for part in self._parts
            if len(terms := part.in_package(root(name)))
        )
        return _under(name, _most(found, limit, start))

    def _starting(self, start: str) -> Iterator[tuple[_Part, Array]]:
        return ((part, terms) for part in self._parts if len(terms := part.segment.terms.starting(start)))

    def _functions_of(self, part: _Part, package: str) -> _Counted:
        """Each segment's are kept apart, so that an update costs only the segments that it changes."""
        table: _Counted | None = self._kept.get(key := (_Counted, part.stamp, package))
        if table is None:
            table = part.references(part.segment.terms.functions(part.in_package(package)))
            self._kept.put(key, table, _TABLE_BYTES + table.names.nbytes + table.uses.nbytes)
        return table


def _most(parts: Iterable[_Counted], limit: int, start: str = "") -> Tally:
    if not (found := [part for part in parts if len(part.uses)]):
        return []
    names, uses = (
        pa.concat_arrays([part.names for part in found]),
        np.concatenate([part.uses for part in found]),
    )
    chosen = uses > 0
    if start:
        beginnings = pc.utf8_lower(pc.utf8_slice_codeunits(names, 0, len(start)))
        chosen &= marks(pc.equal(beginnings, start.lower()))
    if not chosen.any():  # before version 26, Arrow cannot select from an empty table
        return []
    encoded = names.filter(chosen).dictionary_encode()
    totals = np.bincount(numbers(encoded.indices, np.int32), uses[chosen]).astype(int)
    table = pa.table({"name": encoded.dictionary, "uses": totals})
    best = pc.select_k_unstable(table, limit, [("uses", "descending"), ("name", "ascending")])
    return list(zip(*table.take(best).to_pydict().values(), strict=True))


def _under(owner: str, tally: Tally) -> Tally:
    return [(f"{owner}.{name}", count) for name, count in tally]
