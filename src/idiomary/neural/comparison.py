"""Compare many queries with many targets by their energy, `E(q, t) = sum(max(0, q - t) ** 2)`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from idiomary.errors import InvalidRequest, needs_extra
from idiomary.neural import DIMENSIONS
from idiomary.sast.graph import Array

MAX_SLACK = 1 << 15  # This keeps a score below 2**31, so that a key fits the signed integers of a GPU.
NO_KEY = 2**63 - 1  # This is above every real key.


@dataclass(frozen=True)
class Targets:
    """Only the device that loaded these can read their columns."""

    size: int
    vectors: Any
    random_keys: Any
    files: Any

    @cached_property
    def file_count(self) -> int:
        if self.size and self.files.min() < 0:
            raise ValueError("a file's number must not be negative")
        return int(self.files.max()) + 1 if self.size else 0


class Device(ABC):
    """Every device gives the same answers. Arguments are checked here, because kernels check nothing."""

    def load(self, vectors: Array, random_keys: Array, files: Array) -> Targets:
        """Each target has a file's number, and a random key that breaks ties in any order of storage."""
        random_keys = np.ascontiguousarray(random_keys, np.uint32)
        files = np.ascontiguousarray(files, np.int32)
        if not random_keys.shape == files.shape == (len(_checked(vectors)),):
            raise ValueError("`random_keys` and `files` must have one entry for each target")
        return Targets(len(vectors), *self._load(_checked(vectors), random_keys, files))

    def within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array:
        """For each query and each of `rows`, whether the energy is at most `threshold`."""
        queries, rows = _checked(queries), np.ascontiguousarray(rows, np.int64)
        if not len(queries) or not len(rows):
            return np.zeros((len(queries), len(rows)), np.bool_)
        if rows.view(np.uint64).max() >= targets.size:  # As unsigned numbers, negative rows fail too.
            raise IndexError(f"a row lies outside the {targets.size} targets")
        return self._within(queries, targets, rows, min(max(int(threshold), -1), DIMENSIONS * 255**2))

    def nearest(
        self, queries: Array, targets: Targets, visible: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        """For each query, the `limit` lowest keys of the targets in visible files, ascending, and their rows.

        A key is `(E + slack * sum(t)) << 32 | random_key`. Slack favours targets that hold little
        besides the query. Only wholly equal keys come in any order.
        """
        queries, visible = _checked(queries), np.ascontiguousarray(visible, np.bool_)
        if len(visible) < targets.file_count:
            raise ValueError("`visible` must have an entry for each file")
        if limit < 0 or not 0 <= slack <= MAX_SLACK:
            raise ValueError(f"`limit` must not be negative, and `slack` must be from 0 to {MAX_SLACK}")
        shape = len(queries), min(limit, targets.size) if visible.any() else 0
        if 0 in shape:
            return np.zeros(shape, np.uint64), np.zeros(shape, np.int64)
        keys, rows = self._nearest(queries, targets, visible, shape[1], int(slack))
        found = np.count_nonzero(keys[0] < NO_KEY)
        return keys[:, :found], rows[:, :found]

    @abstractmethod
    def _load(self, *columns: Array) -> tuple[Any, ...]: ...

    @abstractmethod
    def _within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array: ...

    @abstractmethod
    def _nearest(
        self, queries: Array, targets: Targets, visible: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        """Rows that cannot be filled end in `NO_KEY`."""


def open_device(name: str) -> Device:
    if name == "cpu":
        from idiomary.neural.cpu import Cpu

        return Cpu()
    if name != "cuda":
        raise InvalidRequest(f"there is no device {name!r}: choose cpu or cuda")
    with needs_extra("torch"):
        from idiomary.neural.cuda import Cuda
    return Cuda.open()


def _checked(vectors: Array) -> Array:
    if vectors.dtype != np.uint8 or vectors.shape[1:] != (DIMENSIONS,):
        raise ValueError(f"vectors must be uint8[n, {DIMENSIONS}], not {vectors.dtype}{list(vectors.shape)}")
    return np.require(vectors, requirements="C")
