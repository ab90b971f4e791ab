"""Count uses by how they are written, from the segments' sorted terms.

These rough counts choose what to offer, since resolving every name costs more than a keystroke may. One
reading of the terms serves all keystrokes that share a package (`np.`) or the first two letters of a name.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array, UseKind
from idiomary.sast.references import SUPER, root
from idiomary.store.arrays import marks, numbers, rows
from idiomary.store.corpus import Corpus
from idiomary.store.memory import Cache
from idiomary.store.segment import Segment
from idiomary.store.terms import PackedTerms

Tally = list[tuple[str, int]]  # names with their uses, most used first


class _Terms(NamedTuple):
    words: pa.Array
    references: pa.Array
    uses: Array  # those that are visible
    is_function: Array  # whether it is reached through names alone
    is_member: Array


_NO_TEXTS, _NO_MARKS = pa.array([], pa.string()), np.empty(0, bool)
_NO_TERMS = _Terms(_NO_TEXTS, _NO_TEXTS, np.empty(0, int), _NO_MARKS, _NO_MARKS)
_TABLE_BYTES = 2000  # besides its columns


class Spellings:
    """Each method gives the `limit` most used names that go on from `start`, in any case."""

    def __init__(self, corpus: Corpus) -> None:
        parts = zip(corpus.segments, corpus.owners, corpus.stamps.of_files, strict=True)
        recall = partial(_recall, corpus.memory.tables, [part for part in parts if (part[1] >= 0).any()])
        self._starting, self._in_package = partial(recall, _starting), partial(recall, _in_package)

    def functions(self, start: str, limit: int) -> Tally:
        terms = self._starting(start[:2])
        return _most(terms.references, terms.uses, limit, _begin(terms.words, start) & terms.is_function)

    def methods(self, start: str, limit: int) -> Tally:
        terms = self._starting(start[:2])
        return _under("", _most(terms.words, terms.uses, limit, _begin(terms.words, start) & terms.is_member))

    def on_variable(self, variable: str, start: str, limit: int) -> Tally:
        terms = self._starting(start[:2], variable)
        return _under(variable, _most(terms.words, terms.uses, limit, _begin(terms.words, start)))

    def in_module(self, module: str, start: str, limit: int) -> Tally:
        """However deep."""
        terms = self._in_package(root(module))
        chosen = _begin(terms.references, f"{module}.{start}") & terms.is_function
        return _most(terms.references, terms.uses, limit, chosen)

    def in_class(self, name: str, start: str, limit: int) -> Tally:
        terms = self._in_package(root(name))
        chosen = np.zeros(len(terms.uses), bool)
        for owner in (name, name + "()"):
            chosen |= marks(pc.equal(terms.references, pc.binary_join_element_wise(owner, terms.words, ".")))
        return _under(name, _most(terms.words, terms.uses, limit, chosen & _begin(terms.words, start)))


def _starting(segment: Segment, start: str, receiver: str = "") -> Array:
    prefixes = {
        f"{kind:d} " + "".join(letters)
        for kind in UseKind
        for letters in product(*({c.lower(), c.upper()} for c in start))
    }
    chosen = np.zeros(len(terms := cast(PackedTerms, segment.uses.terms)), bool)
    for span in map(terms.span, prefixes):
        chosen[span.start : span.stop] = True
    return np.flatnonzero(chosen & terms.on_receiver(receiver) if receiver else chosen)


def _in_package(segment: Segment, package: str) -> Array:
    packages = segment.packages
    span = packages.span(package + " ")
    return packages.rows[packages.starts[span.start] : packages.starts[span.stop]]


def _recall(
    kept: Cache, parts: Sequence[tuple[Segment, Array, Hashable]], choose: Callable[..., Array], *wanted: str
) -> _Terms:
    """Each segment's are kept apart, so that an update costs only the segments that it changes."""
    found = [_NO_TERMS]
    for segment, owner, stamp in parts:
        if not (terms := kept.get(key := (stamp, choose, wanted))):
            terms = _read(segment, owner, choose(segment, *wanted))
            kept.put(key, terms, _TABLE_BYTES + sum(column.nbytes for column in terms))
        found.append(terms)
    words, references, *columns = zip(*found, strict=True)
    return _Terms(pa.chunked_array(words), pa.chunked_array(references), *map(np.concatenate, columns))


def _read(segment: Segment, owner: Array, terms: Array) -> _Terms:
    if not len(terms):
        return _NO_TERMS
    starts = segment.uses.starts
    uses = starts[terms + 1] - starts[terms]
    if (owner < 0).any():
        sites, of_term = rows(starts, terms)
        uses = np.bincount(of_term[owner[segment.site_files[sites]] >= 0], minlength=len(terms))
    fields = pc.split_pattern(segment.uses.terms.take(terms[uses > 0]), " ")
    words, references, receivers = (pc.list_element(fields, field) for field in range(1, 4))
    is_member = marks(pc.match_substring(references, "(")) | _is_empty(references)
    # Most definitions in subclasses override nothing, and only resolving them would tell which do.
    is_override = marks(pc.match_substring(references, SUPER))
    is_function = ~is_member & _is_empty(receivers)
    return _Terms(words, references, uses[uses > 0], is_function, is_member & ~is_override)


def _most(names: pa.Array, uses: Array, limit: int, chosen: Array) -> Tally:
    if not chosen.any():  # before version 26, Arrow cannot select from an empty table
        return []
    encoded = names.filter(chosen).combine_chunks().dictionary_encode()
    totals = np.bincount(numbers(encoded.indices, np.int32), uses[chosen]).astype(int)
    table = pa.table({"name": encoded.dictionary, "uses": totals})
    best = pc.select_k_unstable(table, limit, [("uses", "descending"), ("name", "ascending")])
    return list(zip(*table.take(best).to_pydict().values(), strict=True))


def _under(owner: str, tally: Tally) -> Tally:
    return [(f"{owner}.{name}", count) for name, count in tally]


def _begin(texts: pa.Array, start: str) -> Array:
    return marks(pc.starts_with(pc.utf8_lower(texts), start.lower()))


def _is_empty(texts: pa.Array) -> Array:
    return np.asarray(pc.binary_length(texts).to_numpy() == 0)
