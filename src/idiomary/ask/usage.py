"""The usage prior: how widely each library's names are called."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from idiomary.ask.components import library_of, word_of
from idiomary.ask.scores import Tally
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions
from idiomary.store.postings import Postings

# The reranker learned from about this many. More count as if they were merged into this many: among
# thousands of small repositories, popularity would otherwise outweigh the question's words.
_MAX_REPOSITORIES = 15


class Usage:
    """Use in many repositories counts for more than much use in one: breadth sums their square roots."""

    def __init__(self, parts: Sequence[Postings], owners: Sequence[Array]) -> None:
        self._parts, self._owners = parts, owners
        self._keys = [part.rows["key"][part.starts[:-1]] for part in parts]
        keys, numbers = np.unique(np.concatenate(self._keys), return_inverse=True)
        repositories = np.concatenate(
            [owner[part.rows["file"]] for part, owner in zip(parts, owners, strict=True)]
        )
        numbers = np.repeat(numbers, np.concatenate([np.diff(part.starts) for part in parts]))
        pairs, files = np.unique((numbers << 32 | repositories)[repositories >= 0], return_counts=True)
        callees = pairs >> 32
        shares = np.minimum(_MAX_REPOSITORIES / np.bincount(callees)[callees], 1)
        self.repositories = Tally(keys[callees], shares)
        self.breadth = Tally(keys[callees], np.sqrt(files * shares))
        called, breadth = self.breadth.keys, self.breadth.sums[:-1]
        self.word_breadth = Tally(word_of(called), breadth)
        self.library_breadth = Tally(library_of(called), breadth)
        self.library_reach = Tally(library_of(called), self.repositories.sums[:-1] - 1)

    def undefined(self, defined: Array) -> tuple[pa.Array, Array, Array]:
        """The callees that lack these sorted keys: names, keys, and whether a call names each in full."""
        names, keys, directs = [], [], []
        missing = self.breadth.keys[positions(defined, self.breadth.keys) < 0]
        for part, owner, own in zip(self._parts, self._owners, self._keys, strict=True):
            visible = owner[part.rows["file"]] >= 0
            called = np.logical_or.reduceat(visible, part.starts[:-1])
            chosen = np.flatnonzero(called & (positions(missing, own) >= 0))
            names.append(part.terms.take(chosen))
            keys.append(own[chosen])
            directs.append(np.logical_or.reduceat(visible & part.rows["direct"], part.starts[:-1])[chosen])
        distinct, first, numbers = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
        return (
            pa.concat_arrays(names).take(first),
            distinct,
            np.bincount(numbers, np.concatenate(directs)) > 0,
        )
