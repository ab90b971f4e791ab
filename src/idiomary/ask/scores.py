"""Sum scores by key, and pick the best."""

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.arrays import positions


def best(scores: Array, tiebreaks: Array, count: int) -> Array:
    """The positions of the highest scores, in order. Ties never depend on the order of storage."""
    found = np.arange(len(scores))
    if len(scores) > count:
        found = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return found[np.lexsort((tiebreaks[found], -scores[found]))[:count]]


class KeyedSums:
    """The sum of the amounts of each key. `sums` ends with a zero, which unknown keys look up."""

    def __init__(self, keys: Array, amounts: Array) -> None:
        self.keys, numbers = np.unique(keys, return_inverse=True)
        self.sums = np.bincount(numbers, amounts, len(self.keys) + 1)

    @classmethod
    def of_distinct(cls, keys: Array, sums: Array) -> "KeyedSums":
        """The keys must be sorted."""
        made = cls(keys[:0], sums[:0])
        made.keys, made.sums = keys, np.append(sums, 0.0)
        return made

    def __getitem__(self, keys: Array) -> Array:
        return np.asarray(self.sums[positions(self.keys, keys)], float)
