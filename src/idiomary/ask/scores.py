"""Sum scores by key, and pick the best."""

import numpy as np

from idiomary.sast.graph import Array
from idiomary.store.arrays import positions


def best(scores: Array, lots: Array, count: int) -> Array:
    """The positions of the highest scores, in order. Lots break ties, so that storage order never does."""
    found = np.arange(len(scores))
    if len(scores) > count:
        found = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return found[np.lexsort((lots[found], -scores[found]))[:count]]


class Tally:
    """The sum of the amounts of each key."""

    def __init__(self, keys: Array, amounts: Array) -> None:
        self.keys, numbers = np.unique(keys, return_inverse=True)
        self.sums = np.bincount(numbers, amounts, len(self.keys) + 1)

    def __getitem__(self, keys: Array) -> Array:
        return np.asarray(self.sums[positions(self.keys, keys)], float)
