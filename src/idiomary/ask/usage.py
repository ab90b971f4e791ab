"""The usage prior: how widely each library's names are used."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.ask.components import library_keys, word_keys
from idiomary.ask.scores import KeyedSums
from idiomary.sast.graph import Array
from idiomary.store.arrays import few_distinct, marks, positions, run_starts
from idiomary.store.glossary import Callee
from idiomary.store.memory import Cache
from idiomary.store.postings import Postings

# The reranker was trained on about this many repositories. When more use an API, they count as if merged
# into this many. Among thousands of small ones, popularity would otherwise outweigh the question's words.
_MAX_REPOSITORIES = 15
_PRECISION = 2.0**26
_CALLED, _IN_FULL = np.uint8(1), np.uint8(2)  # by some file, and not just referred to


class Usage:
    """An API's breadth is the sum, over repositories, of the square root of the number of files that use it.

    So use in many repositories counts for more than much use in one.
    """

    def __init__(
        self,
        parts: Sequence[Postings],
        owners: Sequence[Array],
        stamps: Sequence[int],
        kept: Cache,
        key: Hashable,
    ) -> None:
        """`stamps` has one for each repository. Those that were tallied before are not read again."""
        self._parts, self._owners = parts, owners
        self._tally = tally = _recall(parts, owners, stamps, kept, (_Tally, key))
        self._starts = starts = run_starts(tally.keys)
        called, callers = tally.keys[starts], np.diff(starts, append=len(tally.keys))
        shares = np.minimum(_MAX_REPOSITORIES / callers, 1)
        # Rounded, these add up exactly, and so to the same in any order of repositories.
        roots = np.rint(np.sqrt(tally.files * np.repeat(shares, callers)) * _PRECISION) / _PRECISION
        breadth = np.add.reduceat(roots, starts)
        repositories = np.minimum(callers, _MAX_REPOSITORIES)
        self.repositories = KeyedSums.of_distinct(called, repositories)
        self.breadth = KeyedSums.of_distinct(called, breadth)
        firsts = run_starts(words := word_keys(called))
        self.word_breadth = KeyedSums.of_distinct(words[firsts], np.add.reduceat(breadth, firsts))
        libraries, numbers = few_distinct(library_keys(called))
        self.library_breadth = KeyedSums.of_distinct(libraries, np.bincount(numbers, breadth))
        self.library_reach = KeyedSums.of_distinct(libraries, np.bincount(numbers, repositories - 1))

    def undefined(self, defined: Array) -> tuple[Array, Array]:
        """The sorted keys that are not in the sorted `defined`, apart from those only referred to.

        The second result says whether some call names each in full.
        """
        keys, ways = self.breadth.keys, np.bitwise_or.reduceat(self._tally.ways, self._starts)
        missing = np.flatnonzero((ways & _CALLED > 0) & (positions(defined, keys) < 0))
        return keys[missing], ways[missing] & _IN_FULL > 0

    def names(self, keys: Array) -> pa.Array:
        """Those of some sorted keys."""
        parts = [part for part, owner in zip(self._parts, self._owners, strict=True) if (owner >= 0).any()]
        named = [part.rows["key"][part.starts[:-1]] for part in parts]
        # By hashing, since the keys of a part are in the order of their names.
        places = pc.index_in(pa.array(np.concatenate(named)), pa.array(keys))
        rows = np.empty(len(keys), int)
        rows[places.drop_null().to_numpy()] = np.flatnonzero(marks(places.is_valid()))
        order = np.argsort(rows)
        starts = np.cumsum([0, *map(len, named)])
        own = np.split(rows[order], rows[order].searchsorted(starts[1:-1]))
        names = [part.terms.take(each - start) for part, each, start in zip(parts, own, starts, strict=False)]
        return pa.concat_arrays(names).take(np.argsort(order))


class _Tally(NamedTuple):
    """A row for each callee and each repository that uses it, in the order of the keys."""

    keys: Array
    repositories: Array
    files: Array  # how many
    ways: Array  # `_CALLED` and `_IN_FULL`

    def take(self, rows: Array) -> "_Tally":
        return _Tally(*(column[rows] for column in self))


def _recall(
    parts: Sequence[Postings], owners: Sequence[Array], stamps: Sequence[int], kept: Cache, key: Hashable
) -> _Tally:
    earlier, earlier_stamps = kept.get(key) or (None, [])
    numbers = {stamp: number for number, stamp in enumerate(stamps) if stamp}
    renumbering = np.array([numbers.get(stamp, -1) for stamp in earlier_stamps], np.int32)
    tally = _read(parts, [np.where(np.isin(owner, renumbering), -1, owner) for owner in owners])
    if earlier:
        repositories = renumbering[earlier.repositories]
        left = earlier._replace(repositories=repositories).take(repositories >= 0)
        places = left.keys.searchsorted(tally.keys)
        tally = _Tally(*(np.insert(old, places, new) for old, new in zip(left, tally, strict=True)))
    if not earlier or 2 * len(tally.keys) > len(earlier.keys):  # a narrow scope is quick to read anyway
        kept.put(key, (tally, stamps), sum(column.nbytes for column in tally))
    return tally


def _read(parts: Sequence[Postings], owners: Sequence[Array]) -> _Tally:
    found = [_Tally(*(np.empty(0, kind) for kind in (np.uint64, np.int32, np.int32, np.uint8)))]
    for part, owner in zip(parts, owners, strict=True):
        if (owner >= 0).any():
            repositories, flags = owner[part.rows["file"]], part.rows["flags"]
            ways = np.where(flags & np.uint8(Callee.REFERRED), np.uint8(0), _CALLED)
            ways[flags == Callee.DIRECT] |= _IN_FULL
            rows = _Tally(part.rows["key"], repositories, np.ones(len(ways), np.int32), ways)
            found.append(_grouped(rows.take(repositories >= 0) if (owner < 0).any() else rows))
    whole = _Tally(*map(np.concatenate, zip(*found, strict=True)))
    return _grouped(whole.take(np.argsort(whole.keys)))


def _grouped(rows: _Tally) -> _Tally:
    """Join the rows of each callee and repository. Those of one callee must lie together."""
    pairs = np.cumsum(np.diff(rows.keys, prepend=np.uint64(0)) != 0) << 32 | rows.repositories
    order = np.argsort(pairs, kind="stable")  # which is quick, as they are nearly in order
    firsts = order[starts := run_starts(pairs[order])]
    files = np.add.reduceat(rows.files[order], starts, dtype=np.int32)
    ways = np.bitwise_or.reduceat(rows.ways[order], starts)
    return _Tally(rows.keys[firsts], rows.repositories[firsts], files, ways)
