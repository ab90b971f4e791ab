"""The comparison on a CPU.

Targets are read once, a block at a time, and transposed into tiles in which each 32-bit lane belongs to one
target and holds two of its dimensions. One saturating subtraction and one multiply-add then advance sixteen
energies, and nothing is ever summed across lanes. LLVM's vectoriser does not find that layout, so the inner
steps are written in its portable vector IR. They share this file with the kernels because Numba renews its
cache only when a kernel's own file changes.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from idiomary.compiled import kernel, step, wide
from idiomary.neural.comparison import NO_KEY, Device, Targets
from idiomary.sast.graph import Array

_LANES = 16  # of 32 bits in the widest register; LLVM splits vectors for narrower ones
_STRIP = 32  # dimensions transposed at once, so vectors must have a multiple of this
_BLOCK = 64  # targets
_AHEAD = 128  # how many targets early each is fetched from memory; 16 is a third slower
_CACHE_LINE = 64
_SPAN = 1 << 13  # rows listed at once
_ROOM = _SPAN + _AHEAD  # past a list's end lie stale but valid rows, so that no read needs a check
_GROUP = 4  # queries that share each load from a tile
_I16, _I32, _I64 = map(ir.IntType, (16, 32, 64))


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
        for start in range(0, count, _BLOCK):
            _compare(queries, targets, chosen[start:], tile, energies)
            for query in range(len(queries)):
                for lane in range(min(_BLOCK, count - start)):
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
        for start in range(0, count, _BLOCK):
            _compare(queries, targets, chosen[start:], tile, energies)
            if slack:
                _penalise(tile, len(tile), slack, penalties)
            for query in range(len(queries)):
                worst = np.int32(keys[query, 0] >> np.uint64(32))
                if not _any_within(energies, query, penalties, worst):
                    continue
                for lane in range(min(_BLOCK, count - start)):
                    score, row = energies[query, lane] + penalties[lane], chosen[start + lane]
                    key = np.uint64(score << 32 | lots[row])
                    if key < keys[query, 0]:
                        _replace_top(keys[query], rows[query], key, row)


@kernel
def _scratch(height: int) -> Array:
    """Rows of a block's width that start on cache lines, since a load across two costs double."""
    room = np.empty(height * _BLOCK + _LANES, np.int32)
    skip = -np.int64(room.ctypes.data) // 4 % _LANES
    return room[skip : skip + height * _BLOCK].reshape(height, _BLOCK)


@step
def _choose(files: Array, visible: Array, first: int, chosen: Array) -> int:
    count = np.uint64(0)
    for row in range(first, min(first + _SPAN, len(files))):
        chosen[count] = row
        count += np.uint64(visible[np.uint32(files[np.uint64(row)])])  # no branch to mispredict
    return wide(count)


@step
def _compare(queries: Array, targets: Array, rows: Array, tile: Array, energies: Array) -> None:
    """The energies of the first block of `rows`."""
    for lane in range(0, _BLOCK, _LANES):
        _transpose(targets, rows, lane, tile)
    grouped = len(queries) - len(queries) % _GROUP
    for query in range(0, grouped, _GROUP):
        _group_energies(queries, query, tile, energies)
    for query in range(grouped, len(queries)):
        _single_energies(queries, query, tile, energies)


@step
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


class _Builder:
    """Writes vector IR over Numba's contiguous arrays."""

    def __init__(self, builder: Any) -> None:
        self.ir = builder

    def address(self, array: Any, *index: Any) -> Any:
        *rows, offset = (_I64(each) if isinstance(each, int) else each for each in index)
        for row in rows:
            offset = self.ir.add(offset, self.ir.mul(row, self.size(array, 1)))
        return self.ir.gep(array.data, [offset])

    def size(self, array: Any, axis: int) -> Any:
        return self.ir.extract_value(array.shape, axis)

    def load(self, address: Any, count: int) -> Any:
        return self.ir.load(self.ir.bitcast(address, ir.VectorType(_I32, count).as_pointer()), align=1)

    def store(self, vector: Any, address: Any) -> None:
        self.ir.store(vector, self.ir.bitcast(address, vector.type.as_pointer()), align=1)

    def pick(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        return self.ir.shuffle_vector(first, second, ir.VectorType(_I32, len(lanes))(list(lanes)))

    def spread(self, value: Any, count: int) -> Any:
        single = self.ir.insert_element(ir.VectorType(value.type, 1)(None), value, _I32(0))
        return self.pick(single, single, [0] * count)

    def halves(self, vector: Any) -> Any:
        return self.ir.bitcast(vector, ir.VectorType(_I16, 2 * vector.type.count))

    def dot(self, first: Any, second: Any) -> Any:
        """Products of 16-bit halves, summed within each lane, in a form that becomes one x86 instruction."""
        count = first.type.count
        products = self.ir.mul(*(self.ir.sext(each, ir.VectorType(_I32, count)) for each in (first, second)))
        return self.ir.add(*(self.pick(products, products, range(odd, count, 2)) for odd in (0, 1)))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        return self.ir.call(cgutils.get_or_insert_function(self.ir.module, signature, name), arguments)


def _vector_step(result: Any = types.void) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function that writes IR callable from kernels, with four arguments."""

    def decorate(write: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = (
                context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            )
            return write(_Builder(builder), *arguments)

        def declare(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
            return result(first, second, third, fourth), generate

        return cast(Callable[..., Any], intrinsic(declare))

    return decorate


@_vector_step()
def _transpose(code: _Builder, targets: Any, rows: Any, first: Any, tile: Any) -> None:
    """Fill sixteen of a tile's columns, and start fetching the targets that follow."""

    def addresses(dimension: Any, ahead: int) -> list[Any]:
        positions = (code.ir.add(first, _I64(ahead + lane)) for lane in range(_LANES))
        return [code.address(targets, code.ir.load(code.address(rows, at)), dimension) for at in positions]

    with cgutils.for_range_slice(code.ir, _I64(0), code.size(targets, 1), _I64(_CACHE_LINE)) as (line, _):
        for address in addresses(line, _AHEAD):
            code.call("llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))
    with cgutils.for_range_slice(code.ir, _I64(0), code.size(targets, 1), _I64(_STRIP)) as (dimension, _):
        strips = [code.load(address, _STRIP // 4) for address in addresses(dimension, 0)]
        vectors = [code.pick(strips[row], strips[row + 1], range(_LANES)) for row in range(0, _LANES, 2)]
        riffle, half = [lane + side for lane in range(_LANES) for side in (0, _LANES)], len(vectors) // 2
        for _ in range(4):  # each perfect shuffle moves one bit of a row's number into the column's
            vectors = [
                code.pick(upper, lower, lanes)
                for upper, lower in zip(vectors[:half], vectors[half:], strict=True)
                for lanes in (riffle[:_LANES], riffle[_LANES:])
            ]
        top = code.ir.lshr(dimension, _I64(1))
        for number, vector in enumerate(map(code.halves, vectors)):
            even, odd = code.ir.and_(vector, vector.type(0xFF)), code.ir.lshr(vector, vector.type(8))
            for pair, values in enumerate((even, odd), 2 * number):
                code.store(values, code.address(tile, code.ir.add(top, _I64(pair)), first))


def _energies(group: int) -> Callable[..., Any]:
    @_vector_step()
    def write(code: _Builder, queries: Any, first: Any, tile: Any, energies: Any) -> None:
        numbers = [code.ir.add(first, _I64(offset)) for offset in range(group)]
        zeros, lanes = ir.VectorType(_I32, _LANES)(None), range(0, _BLOCK, _LANES)
        totals = [[cgutils.alloca_once_value(code.ir, zeros) for _ in lanes] for _ in numbers]
        with cgutils.for_range(code.ir, code.size(tile, 0)) as loop:
            targets = [code.halves(code.load(code.address(tile, loop.index, lane), _LANES)) for lane in lanes]
            for number, sums in zip(numbers, totals, strict=True):
                query = code.halves(
                    code.spread(code.ir.load(code.address(queries, number, loop.index)), _LANES)
                )
                for target, total in zip(targets, sums, strict=True):
                    excess = code.call(f"llvm.usub.sat.v{2 * _LANES}i16", query.type, query, target)
                    code.ir.store(code.ir.add(code.ir.load(total), code.dot(excess, excess)), total)
        for number, sums in zip(numbers, totals, strict=True):
            for lane, total in zip(lanes, sums, strict=True):
                code.store(code.ir.load(total), code.address(energies, number, lane))

    return write


_group_energies, _single_energies = _energies(_GROUP), _energies(1)


@_vector_step(types.boolean)
def _any_within(code: _Builder, energies: Any, query: Any, penalties: Any, worst: Any) -> Any:
    scores = code.ir.add(
        *(code.load(at, _BLOCK) for at in (code.address(energies, query, 0), penalties.data))
    )
    close = code.ir.icmp_signed("<=", scores, code.spread(worst, _BLOCK))
    return code.call(f"llvm.vector.reduce.or.v{_BLOCK}i1", ir.IntType(1), close)


@_vector_step()
def _penalise(code: _Builder, tile: Any, height: Any, slack: Any, penalties: Any) -> None:
    total = cgutils.alloca_once_value(code.ir, ir.VectorType(_I32, _BLOCK)(None))
    with cgutils.for_range(code.ir, height) as loop:
        code.ir.store(
            code.ir.add(code.ir.load(total), code.load(code.address(tile, loop.index, 0), _BLOCK)), total
        )
    halves = code.halves(code.ir.load(total))  # too small for one half to carry into the other
    sums = code.dot(halves, halves.type(1))
    code.store(code.ir.mul(sums, code.spread(code.ir.trunc(slack, _I32), _BLOCK)), penalties.data)
