"""The CPU kernels' inner steps, in LLVM's portable vector IR, since its vectoriser does not find them.

In a tile, each 32-bit lane belongs to one target and holds two of its dimensions. One saturating subtraction
and one multiply-add then advance sixteen energies, and nothing is ever summed across lanes.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from idiomary.compiled import write_prefetch

LANES = 16  # of 32 bits in the widest register; LLVM splits vectors for narrower ones
_STRIP = 32  # dimensions transposed at once, so vectors must have a multiple of this
BLOCK = 64  # targets
AHEAD = 128  # how many targets early each is fetched from memory; 16 is a third slower
_CACHE_LINE = 64
GROUP = 4  # queries that share each load from a tile
_I16, _I32, _I64 = map(ir.IntType, (16, 32, 64))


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
def transpose(code: _Builder, targets: Any, rows: Any, first: Any, tile: Any) -> None:
    """Fill sixteen of a tile's columns, and start fetching the targets that follow."""

    def addresses(dimension: Any, ahead: int) -> list[Any]:
        positions = (code.ir.add(first, _I64(ahead + lane)) for lane in range(LANES))
        return [code.address(targets, code.ir.load(code.address(rows, at)), dimension) for at in positions]

    with cgutils.for_range_slice(code.ir, _I64(0), code.size(targets, 1), _I64(_CACHE_LINE)) as (line, _):
        for address in addresses(line, AHEAD):
            write_prefetch(code.ir, address)
    with cgutils.for_range_slice(code.ir, _I64(0), code.size(targets, 1), _I64(_STRIP)) as (dimension, _):
        strips = [code.load(address, _STRIP // 4) for address in addresses(dimension, 0)]
        vectors = [code.pick(strips[row], strips[row + 1], range(LANES)) for row in range(0, LANES, 2)]
        riffle, half = [lane + side for lane in range(LANES) for side in (0, LANES)], len(vectors) // 2
        for _ in range(4):  # each perfect shuffle moves one bit of a row's number into the column's
            vectors = [
                code.pick(upper, lower, lanes)
                for upper, lower in zip(vectors[:half], vectors[half:], strict=True)
                for lanes in (riffle[:LANES], riffle[LANES:])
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
        zeros, lanes = ir.VectorType(_I32, LANES)(None), range(0, BLOCK, LANES)
        totals = [[cgutils.alloca_once_value(code.ir, zeros) for _ in lanes] for _ in numbers]
        with cgutils.for_range(code.ir, code.size(tile, 0)) as loop:
            targets = [code.halves(code.load(code.address(tile, loop.index, lane), LANES)) for lane in lanes]
            for number, sums in zip(numbers, totals, strict=True):
                query = code.halves(
                    code.spread(code.ir.load(code.address(queries, number, loop.index)), LANES)
                )
                for target, total in zip(targets, sums, strict=True):
                    excess = code.call(f"llvm.usub.sat.v{2 * LANES}i16", query.type, query, target)
                    code.ir.store(code.ir.add(code.ir.load(total), code.dot(excess, excess)), total)
        for number, sums in zip(numbers, totals, strict=True):
            for lane, total in zip(lanes, sums, strict=True):
                code.store(code.ir.load(total), code.address(energies, number, lane))

    return write


group_energies, single_energies = _energies(GROUP), _energies(1)


@_vector_step(types.boolean)
def any_within(code: _Builder, energies: Any, query: Any, penalties: Any, worst: Any) -> Any:
    scores = code.ir.add(*(code.load(at, BLOCK) for at in (code.address(energies, query, 0), penalties.data)))
    close = code.ir.icmp_signed("<=", scores, code.spread(worst, BLOCK))
    return code.call(f"llvm.vector.reduce.or.v{BLOCK}i1", ir.IntType(1), close)


@_vector_step()
def penalise(code: _Builder, tile: Any, height: Any, slack: Any, penalties: Any) -> None:
    total = cgutils.alloca_once_value(code.ir, ir.VectorType(_I32, BLOCK)(None))
    with cgutils.for_range(code.ir, height) as loop:
        code.ir.store(
            code.ir.add(code.ir.load(total), code.load(code.address(tile, loop.index, 0), BLOCK)), total
        )
    halves = code.halves(code.ir.load(total))  # too small for one half to carry into the other
    sums = code.dot(halves, halves.type(1))
    code.store(code.ir.mul(sums, code.spread(code.ir.trunc(slack, _I32), BLOCK)), penalties.data)
