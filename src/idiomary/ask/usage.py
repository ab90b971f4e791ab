"""The usage prior: how widely each library's names are used."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from idiomary.ask.components import library_keys, word_keys
from idiomary.ask.scores import KeyedSums
from idiomary.sast.graph import Array
from idiomary.store.arrays import positions
from idiomary.store.glossary import Callee
from idiomary.store.postings import Postings

# The reranker was trained on about this many repositories. When more use an API, they count as if merged
# into this many. Among thousands of small ones, popularity would otherwise outweigh the question's words.
_MAX_REPOSITORIES = 15


class Usage:
    """An API's breadth is the sum, over repositories, of the square root of the number of files that use it.

    So use in many repositories counts for more than much use in one.
    """

    def __init__(self, parts: Sequence[Postings], owners: Sequence[Array]) -> None:
        self._parts, self._owners = parts, owners
        listed = np.concatenate([part.rows["key"][part.starts[:-1]] for part in parts])
        self._keys, self._firsts, self._numbers = np.unique(listed, return_index=True, return_inverse=True)
        keys, numbers = self._keys, self._numbers
        repositories = np.concatenate(
            [owner[part.rows["file"]] for part, owner in zip(parts, owners, strict=True)]
        )
        numbers = np.repeat(numbers, np.concatenate([np.diff(part.starts) for part in parts]))
        pairs, files = np.unique((numbers << 32 | repositories)[repositories >= 0], return_counts=True)
        callees = pairs >> 32
        shares = np.minimum(_MAX_REPOSITORIES / np.bincount(callees)[callees], 1)
        self.repositories = KeyedSums(keys[callees], shares)
        self.breadth = KeyedSums(keys[callees], np.sqrt(files * shares))
        called, breadth = self.breadth.keys, self.breadth.sums[:-1]
        self.word_breadth = KeyedSums(word_keys(called), breadth)
        self.library_breadth = KeyedSums(library_keys(called), breadth)
        self.library_reach = KeyedSums(library_keys(called), self.repositories.sums[:-1] - 1)

    def undefined(self, defined: Array) -> tuple[pa.Array, Array, Array]:
        """The callees whose keys are not in the sorted `defined`, apart from those only referred to.

        Returns their names, their keys, and whether some call names each in full.
        """
        is_called = self._in_some_file(lambda flags: flags & np.uint8(Callee.REFERRED) == 0)
        is_direct = self._in_some_file(lambda flags: flags == Callee.DIRECT)
        missing = np.flatnonzero(is_called & (positions(defined, self._keys) < 0))
        names = pa.chunked_array([part.terms for part in self._parts]).take(self._firsts[missing])
        return names.combine_chunks(), self._keys[missing], is_direct[missing]

    def _in_some_file(self, holds: Callable[[Array], Array]) -> Array:
        """For each key, whether something holds of its flags in any visible file."""
        found = [
            np.logical_or.reduceat(
                (owner[part.rows["file"]] >= 0) & holds(part.rows["flags"]), part.starts[:-1]
            )
            for part, owner in zip(self._parts, self._owners, strict=True)
        ]
        return np.bincount(self._numbers, np.concatenate(found), len(self._keys)) > 0
