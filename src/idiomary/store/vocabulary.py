"""The words that one segment uses, for completing and correcting what is typed. Case is ignored."""

from functools import cached_property
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from idiomary.sast.graph import Array
from idiomary.store.arrays import indices, numbers
from idiomary.store.sorted_texts import SortedTexts

# By byte, a bit for each letter. All other characters share one.
_BITS = np.array([1 << (ascii_lowercase.find(chr(byte)) + 1) for byte in range(256)], np.uint32)
_ROUNDING = 1e-6


class Vocabulary:
    def __init__(self, words: pa.Array) -> None:
        """They may repeat."""
        self.words = words

    def starting(self, start: str) -> Array:
        """The numbers of the words that begin so."""
        ordered, order = self._sorted
        span = ordered.span(start.lower())
        return order[span.start : span.stop]

    def near(self, word: str, share: float) -> pa.Array:
        """All that edits of at most this share of the longer one's characters could make of a word, and more.

        Each letter that only one of the two has takes an edit, and so does a difference in length.
        """
        (letters, lengths), (own, length) = self._shapes, _shapes(pa.array([word.lower()], pa.string()))
        longer = lengths - length
        dropped = np.bitwise_count(own & ~letters) + np.maximum(longer, 0)
        added = np.bitwise_count(letters & ~own) - np.minimum(longer, 0)
        is_near = np.maximum(dropped, added) <= share * np.maximum(lengths, length) + _ROUNDING
        return self.words.take(indices(np.flatnonzero(is_near)))

    @cached_property
    def _sorted(self) -> tuple[SortedTexts, Array]:
        order = pc.sort_indices(folded := pc.utf8_lower(self.words))
        return SortedTexts(folded.take(order)), numbers(order, np.int64)

    @cached_property
    def _shapes(self) -> tuple[Array, Array]:
        return _shapes(pc.utf8_lower(self.words))


def _shapes(words: pa.Array) -> tuple[Array, Array]:
    """Which letters each has, and its length."""
    _, offsets, data = words.buffers()
    bounds, lengths = (
        np.frombuffer(offsets, np.int32, len(words) + 1),
        numbers(pc.utf8_length(words), np.int32),
    )
    bits = np.append(_BITS[np.frombuffer(data or b"", np.uint8, bounds[-1])], np.uint32(0))
    return np.where(lengths > 0, np.bitwise_or.reduceat(bits, bounds[:-1]), 0), lengths
