"""Find many short words at once, in any case.

Every three bytes of the text are hashed into a table that is small enough to stay in the processor's cache,
and the few places that pass are checked on four. That is several times as quick as a regular expression of
alternatives, or as a search for each word.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_SIEVE_BITS, _TABLE_BITS = 15, 16
_LOWER_CASE = np.uint32(0x20202020)
_HASH_OF_FOUR = np.uint32(0x9E3779B1)
_HASH_OF_THREE = np.uint32(0x3779B100)  # the fourth byte overflows and is lost


class Scanner:
    """Looks for groups of stems, each of three characters or more."""

    def __init__(self, *groups: Iterable[str]) -> None:
        self._groups = groups

    def scan(self, text: str) -> list[list[int]]:
        """For each group, every place where one of its stems starts, and a few places where none does."""
        sieve, table = self._tables
        windows = _windows(text + " ")
        # Wrapping is quicker than checking bounds.
        (places,) = sieve.take(_hashed(windows, _HASH_OF_THREE, _SIEVE_BITS), mode="wrap").nonzero()
        marks = table.take(_hashed(windows[places], _HASH_OF_FOUR, _TABLE_BITS))
        found: list[list[int]] = [[] for _ in self._groups]
        (hits,) = marks.nonzero()
        for place, mark in zip(places[hits].tolist(), marks[hits].tolist(), strict=True):
            for group, each in enumerate(found):
                if mark >> group & 1:
                    each.append(place)
        return found

    @cached_property
    def _tables(self) -> tuple[NDArray[np.bool_], NDArray[np.uint8]]:
        sieve, table = np.zeros(1 << _SIEVE_BITS, np.bool_), np.zeros(1 << _TABLE_BITS, np.uint8)
        for group, stems in enumerate(self._groups):
            starts = {(stem + chr(following))[:4] for stem in stems for following in range(128)}
            windows = _windows("".join(starts))[::4]
            sieve[_hashed(windows, _HASH_OF_THREE, _SIEVE_BITS)] = True
            table[_hashed(windows, _HASH_OF_FOUR, _TABLE_BITS)] |= 1 << group
        return sieve, table


def _windows(text: str) -> NDArray[np.uint32]:
    """The four characters that start at each place, as one number."""
    data = text.encode("ascii", "replace")
    return np.ndarray(max(len(data) - 3, 0), "<u4", data, strides=(1,))


def _hashed(windows: NDArray[np.uint32], multiplier: np.uint32, bits: int) -> NDArray[np.uint32]:
    hashes = windows.copy()
    hashes |= _LOWER_CASE
    hashes *= multiplier
    hashes >>= 32 - bits
    return hashes
