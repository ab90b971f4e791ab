"""The comparison on a CPU. Targets are read once, a block at a time, and transposed into tiles."""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.neural import simd
from idiomary.neural.comparison import NO_KEY, Device, Targets
from idiomary.neural.simd import AHEAD, BLOCK, GROUP, LANES
from idiomary.sast.graph import Array

_SPAN = 1 << 13  # rows listed at once
_ROOM = _SPAN + AHEAD  # past a list's end lie stale but valid rows, so that no read needs a check


class Cpu(Device):
    def _load(self, *columns: Array) -> tuple[Array, ...]:
        return tuple(map(_frozen, columns))

    def _within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array:
        found = np.empty((len(queries), len(rows)), np.bool_)
        _within(_paired(queries), targets.vectors, _frozen(rows), threshold, found)
        return found

    def _nearest(
        self, queries: Array, targets: Targets, visible: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        keys, rows = np.full((len(queries), limit), NO_KEY, np.uint64), np.zeros((len(queries), limit), int)
        columns = targets.vectors, targets.lots, targets.files, _frozen(visible)
        _nearest(_paired(queries), *columns, slack, keys, rows)
        order = np.lexsort((rows, keys))
        return np.take_along_axis(keys, order, 1), np.take_along_axis(rows, order, 1)


def _frozen(array: Array) -> Array:
    """Numba would compile a kernel once for writable arrays and again for mapped ones."""
    view = array.view(np.ndarray)
    view.flags.writeable = False
    return view


def _paired(queries: Array) -> Array:
    """Dimensions in a tile's order: of each four, the even two in one lane and the odd two in the next."""
    fours = queries.reshape(len(queries), -1, 2, 2).swapaxes(2, 3)
    return fours.astype(np.uint16, order="C").reshape(len(queries), -1).view(np.uint32)


@kernel
def _within(queries: Array, targets: Array, rows: Array, threshold: int, found: Array) -> None:
    tile, energies = _scratch(queries.shape[1]), _scratch(len(queries))
    chosen = np.zeros(_ROOM, np.int64)
    for first in range(0, len(rows), _SPAN):
        count = min(_SPAN, len(rows) - first)
        for place in range(count):
            chosen[place] = rows[np.uint64(first + place)]
        for start in range(0, count, BLOCK):
            _compare(queries, targets, chosen[start:], tile, energies)
            for query in range(len(queries)):
                for lane in range(min(BLOCK, count - start)):
                    found[query, np.uint64(first + start + lane)] = energies[query, lane] <= np.int32(
                        threshold
                    )


@kernel
def _nearest(
    queries: Array,
    targets: Array,
    lots: Array,
    files: Array,
    visible: Array,
    slack: int,
    keys: Array,
    rows: Array,
) -> None:
    """Each query's `keys` and `rows` are a heap, with the worst key on top."""
    tile, energies, penalties = _scratch(queries.shape[1]), _scratch(len(queries)), _scratch(1)[0]
    penalties[:] = 0
    chosen = np.zeros(_ROOM, np.int64)
    for first in range(0, len(targets), _SPAN):
        count = _choose(files, visible, first, chosen)
        for start in range(0, count, BLOCK):
            _compare(queries, targets, chosen[start:], tile, energies)
            if slack:
                simd.penalise(tile, len(tile), slack, penalties)
            for query in range(len(queries)):
                worst = np.int32(keys[query, 0] >> np.uint64(32))
                if not simd.any_within(energies, query, penalties, worst):
                    continue
                for lane in range(min(BLOCK, count - start)):
                    score, row = energies[query, lane] + penalties[lane], chosen[start + lane]
                    key = np.uint64(score << 32 | lots[row])
                    if key < keys[query, 0]:
                        _replace_top(keys[query], rows[query], key, row)


@kernel
def _scratch(height: int) -> Array:
    """Rows of a block's width that start on cache lines, since a load across two costs double."""
    room = np.empty(height * BLOCK + LANES, np.int32)
    skip = -np.int64(room.ctypes.data) // 4 % LANES
    return room[skip : skip + height * BLOCK].reshape(height, BLOCK)


@subroutine
def _choose(files: Array, visible: Array, first: int, chosen: Array) -> int:
    count = np.uint64(0)
    for row in range(first, min(first + _SPAN, len(files))):
        chosen[count] = row
        count += np.uint64(visible[np.uint32(files[np.uint64(row)])])  # no branch to mispredict
    return wide(count)


@subroutine
def _compare(queries: Array, targets: Array, rows: Array, tile: Array, energies: Array) -> None:
    """The energies of the first block of `rows`."""
    for lane in range(0, BLOCK, LANES):
        simd.transpose(targets, rows, lane, tile)
    grouped = len(queries) - len(queries) % GROUP
    for query in range(0, grouped, GROUP):
        simd.group_energies(queries, query, tile, energies)
    for query in range(grouped, len(queries)):
        simd.single_energies(queries, query, tile, energies)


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
