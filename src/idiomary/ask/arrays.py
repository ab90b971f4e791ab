"""The few array operations that sparse tables need."""

import numpy as np

from idiomary.sast.graph import Array


def positions(sorted_keys: Array, keys: Array) -> Array:
    """Where each key lies, or -1. A table with one spare row at its end can be indexed by the result."""
    if not len(sorted_keys):
        return np.full(keys.shape, -1)
    found = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[found] == keys, found, -1)


def spans(starts: Array, lengths: Array) -> tuple[Array, Array]:
    """Every position in some ranges, and which range each is in."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (starts - np.cumsum(lengths) + lengths)[owners], owners


def rows(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """`spans` for some rows of a table whose row `n` begins at `starts[n]`. Row -1 is empty."""
    return spans(starts[chosen], np.where(chosen < 0, 0, starts[chosen + 1] - starts[chosen]))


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
