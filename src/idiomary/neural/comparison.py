"""Compare many queries with many targets by their energy, `E(q, t) = sum(max(0, q - t) ** 2)`."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np

from idiomary.errors import InvalidRequest, needs_extra
from idiomary.neural import DIMENSIONS
from idiomary.sast.graph import Array

Targets: TypeAlias = Any  # what a device's `load` gave; only that device can read it

MAX_SLACK = 1 << 15  # keeps a score below 2**31, so that a key fits the signed integers of a GPU


class Device(ABC):
    """Every device gives the same answers. Arguments are checked here, because kernels check nothing."""

    def load(self, vectors: Array) -> Targets:
        return self._load(_checked(vectors))

    def within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array:
        """For each query and each of `rows`, whether the energy is at most `threshold`."""
        queries, rows = _checked(queries), np.ascontiguousarray(rows, np.int64)
        if not len(queries) or not len(rows):
            return np.zeros((len(queries), len(rows)), np.bool_)
        if rows.view(np.uint64).max() >= len(targets):  # unsigned, so that negative rows fail too
            raise IndexError(f"a row lies outside the {len(targets)} targets")
        return self._within(queries, targets, rows, min(max(int(threshold), -1), DIMENSIONS * 255**2))

    def nearest(
        self, queries: Array, targets: Targets, eligible: Array, lots: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        """For each query, the `limit` lowest keys of eligible targets, ascending, and their rows.

        A key is `(E + slack * sum(t)) << 32 | lot`. Slack favours targets that hold little besides the query,
        and lots settle ties without regard to the order of storage. Only wholly equal keys come in any order.
        """
        queries = _checked(queries)
        eligible, lots = np.ascontiguousarray(eligible, np.bool_), np.ascontiguousarray(lots, np.uint32)
        if not eligible.shape == lots.shape == (len(targets),):
            raise ValueError("`eligible` and `lots` must have one entry for each target")
        if limit < 0 or not 0 <= slack <= MAX_SLACK:
            raise ValueError(f"`limit` must not be negative, and `slack` must be from 0 to {MAX_SLACK}")
        shape = len(queries), min(limit, int(np.count_nonzero(eligible)))
        if 0 in shape:
            return np.zeros(shape, np.uint64), np.zeros(shape, np.int64)
        return self._nearest(queries, targets, eligible, lots, shape[1], int(slack))

    @abstractmethod
    def _load(self, vectors: Array) -> Targets: ...

    @abstractmethod
    def _within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array: ...

    @abstractmethod
    def _nearest(
        self, queries: Array, targets: Targets, eligible: Array, lots: Array, limit: int, slack: int
    ) -> tuple[Array, Array]: ...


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
