"""The comparison on a CPU, in plain loops that LLVM vectorises across the dimensions of an embedding."""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import NO_KEY, Device, Targets
from idiomary.sast.graph import Array

# Scattered targets are first copied together, so that their reads from memory overlap. That more than
# halves the time for ten queries. A block of this many takes 128 KB, and so stays in the cache.
_BLOCK = 2048


class Cpu(Device):
    def _load(self, *columns: Array) -> tuple[Array, ...]:
        return tuple(map(_frozen, columns))

    def _within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array:
        found, queries = np.empty((len(queries), len(rows)), np.bool_), _frozen(queries)
        for start in range(0, len(rows), _BLOCK):
            block = targets.vectors.take(rows[start : start + _BLOCK], axis=0)
            _within(queries, _frozen(block), threshold, found, start)
        return found

    def _nearest(
        self, queries: Array, targets: Targets, visible: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        keys, rows = np.full((len(queries), limit), NO_KEY, np.uint64), np.zeros((len(queries), limit), int)
        columns = targets.vectors, targets.random_keys, targets.files, _frozen(visible)
        _nearest(_frozen(queries), *columns, slack, keys, rows)
        order = np.lexsort((rows, keys))
        return np.take_along_axis(keys, order, 1), np.take_along_axis(rows, order, 1)


def _frozen(array: Array) -> Array:
    """Numba would compile a kernel once for writable arrays and again for mapped ones."""
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view


@kernel
def _within(queries: Array, block: Array, threshold: int, found: Array, start: int) -> None:
    for query in range(len(queries)):
        answers = found[query, start:]
        for row in range(len(block)):
            answers[row] = _energy(queries, query, block, row) <= threshold


@kernel
def _nearest(
    queries: Array,
    targets: Array,
    random_keys: Array,
    files: Array,
    visible: Array,
    slack: int,
    keys: Array,
    rows: Array,
) -> None:
    """Each query's `keys` and `rows` are a heap, with the worst key on top."""
    for row in range(len(targets)):
        if not visible[files[row]]:
            continue
        penalty = slack * _sum(targets, row)
        for query in range(len(queries)):
            key = np.uint64((_energy(queries, query, targets, row) + penalty) << 32 | random_keys[row])
            if key < keys[query, 0]:
                _replace_top(keys[query], rows[query], key, row)


@subroutine
def _energy(queries: Array, query: int, targets: Array, row: int) -> int:
    # Numba widens every result to 64 bits. Narrowing each again lets LLVM use 16-bit multiply-adds.
    total = np.int32(0)
    for dimension in range(DIMENSIONS):
        difference = np.int16(np.int16(queries[query, dimension]) - np.int16(targets[row, dimension]))
        excess = np.int32(max(difference, np.int16(0)))
        total = np.int32(total + excess * excess)
    return wide(total)


@subroutine
def _sum(targets: Array, row: int) -> int:
    total = np.int32(0)
    for dimension in range(DIMENSIONS):
        total = np.int32(total + targets[row, dimension])
    return wide(total)


@subroutine
def _replace_top(keys: Array, rows: Array, key: np.uint64, row: int) -> None:
    hole = 0
    while 2 * hole + 1 < len(keys):
        child = 2 * hole + 1
        if child + 1 < len(keys) and keys[child + 1] > keys[child]:
            child += 1
        if keys[child] <= key:
            break
        keys[hole], rows[hole], hole = keys[child], rows[child], child
    keys[hole], rows[hole] = key, row
