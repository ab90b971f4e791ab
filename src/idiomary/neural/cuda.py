"""The comparison on an NVIDIA GPU: each Triton program sums a tile of queries x targets in its registers.

Bytes become 32-bit floats in steps of 1/256. A subtraction then clamps its own result, so a dimension costs
two instructions, and sums have under 24 significant bits, so they are exact.

A scan writes only each tile's lowest key. A query's n lowest keys lie in its n lowest tiles, and only those
are scored again in full.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from idiomary.errors import IdiomaryError, InvalidRequest
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import NO_KEY, Device, Targets
from idiomary.sast.graph import Array

TILE_QUERIES, TILE_TARGETS = 16, 256
_MAX_QUERIES = 1 << 12  # in one launch
_BYTES_PER_KEY = 32  # with room for selecting among them
_WORDS, _NO_KEY = tl.constexpr(DIMENSIONS // 4), tl.constexpr(NO_KEY)


class Cuda(Device):
    def __init__(self, place: torch.device, free_bytes: Callable[[], int]) -> None:
        self._place, self._free_bytes = place, free_bytes
        self._budget = 0  # Bytes for one launch. Asking the driver each time would take longer than a scan.

    @classmethod
    def open(cls) -> "Cuda":
        if not torch.cuda.is_available():
            reason = "finds no GPU" if torch.version.cuda else "was built without CUDA"
            raise InvalidRequest(f"cannot use the cuda device: torch {reason}; use the cpu device instead")
        return cls(torch.device("cuda", torch.cuda.current_device()), _free_bytes)

    def _load(self, *columns: Array) -> tuple[Tensor, ...]:
        if (needed := sum(each.nbytes for each in columns)) > (free := self._free_bytes()):
            raise IdiomaryError(
                f"the embeddings need {needed:,} bytes and the GPU has {free:,} free; "
                "use a larger GPU or the cpu device"
            )
        self._budget = (free - needed) // 2
        return tuple(self._send(each.view(np.int32)) for each in columns)

    def _within(self, queries: Array, targets: Targets, rows: Array, threshold: int) -> Array:
        tiles, chosen = triton.cdiv(len(rows), TILE_TARGETS), self._send(rows)
        # Pinned memory is filled at the bus's full speed, and torch reuses it.
        found = torch.empty((len(queries), len(rows)), dtype=torch.bool, pin_memory=chosen.is_cuda)
        for batch, columns in self._batches(queries, len(rows)):
            marks = torch.empty_like(found[batch], device=self._place)
            _launch(within, tiles, marks, columns, targets.vectors, chosen, len(rows), threshold)
            found[batch] = marks
        return found.numpy()

    def _nearest(
        self, queries: Array, targets: Targets, visible: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        tiles = triton.cdiv(targets.size, TILE_TARGETS)
        kept = min(limit, tiles)
        scan = targets.vectors, targets.random_keys, targets.files, self._send(visible), targets.size, slack
        keys, rows = np.empty((2, len(queries), limit), np.int64)
        for batch, columns in self._batches(queries, _BYTES_PER_KEY * (tiles + kept * TILE_TARGETS)):
            minima = columns.new_empty((len(keys[batch]), tiles), dtype=torch.int64)
            _launch(lowest, tiles, minima, columns, *scan)
            chosen = minima.topk(kept, largest=False, sorted=False).indices
            scored = minima.new_empty((len(minima), kept * TILE_TARGETS))
            _launch(ranked, kept, scored, columns, chosen, *scan, height=1)
            best, places = scored.topk(limit, largest=False)
            places = chosen.gather(1, places // TILE_TARGETS) * TILE_TARGETS + places % TILE_TARGETS
            keys[batch], rows[batch] = torch.stack([best, places]).cpu().numpy()
        return keys.view(np.uint64), rows

    def _batches(self, queries: Array, bytes_each: int) -> Iterator[tuple[slice, Tensor]]:
        """As many queries at a time as fit in memory, each a column, and padded to whole tiles."""
        size = max(1, min(_MAX_QUERIES, self._budget // bytes_each))
        for start in range(0, len(queries), size):
            batch = slice(start, start + size)
            padded = np.pad(queries[batch], [(0, -len(queries[batch]) % TILE_QUERIES), (0, 0)])
            yield batch, self._send(np.divide(padded.T, 256, dtype=np.float32, order="C"))

    def _send(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self._place)


def _free_bytes() -> int:
    """Counting what torch holds in reserve, which the driver reports as taken."""
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()


def _launch(kernel: Any, tiles: int, out: Tensor, queries: Tensor, *arguments: Any, height: int = 0) -> None:
    """`out` has a row for each query."""
    height = height or min(TILE_QUERIES, triton.next_power_of_2(len(out)))
    grid = tiles, triton.cdiv(len(out), height)
    warps = 4 if height == 1 else 2  # On an H100, a lone query gains from threads and many from registers.
    kernel[grid](out, len(out), queries, queries.stride(0), *arguments, height, TILE_TARGETS, num_warps=warps)


@triton.jit  # type: ignore[untyped-decorator]
def _energies(
    queries: tl.tensor, stride: tl.tensor, vectors: tl.tensor, rows: tl.tensor, HEIGHT: tl.constexpr
) -> tuple[tl.tensor, ...]:
    """The energies of this program's queries at some rows, the rows' sums, and the queries' numbers."""
    down = tl.program_id(1) * HEIGHT + tl.arange(0, HEIGHT)
    energies, sums = tl.full((HEIGHT, rows.shape[0]), 0, tl.float32), tl.full(rows.shape, 0, tl.float32)
    for word in range(_WORDS):
        packed = tl.load(vectors + rows * _WORDS + word)
        for byte in tl.static_range(4):
            target = ((packed >> 8 * byte) & 0xFF).to(tl.float32) * (1 / 256)
            query = tl.load(queries + (4 * word + byte) * stride + down)
            excess = tl.minimum(tl.maximum(query[:, None] - target[None, :], 0.0), 1.0)
            energies = tl.fma(excess, excess, energies)
            sums += target
    return (energies * 65536).to(tl.int32), (sums * 256).to(tl.int32), down.to(tl.int64)[:, None]


@triton.jit  # type: ignore[untyped-decorator]
def _keys(
    queries: tl.tensor, stride: tl.tensor, vectors: tl.tensor, random_keys: tl.tensor, files: tl.tensor,
    visible: tl.tensor, count: tl.tensor, slack: tl.tensor, across: tl.tensor, HEIGHT: tl.constexpr,
) -> tuple[tl.tensor, ...]:  # fmt: skip
    rows = tl.minimum(across, count - 1).to(tl.int64)
    energies, sums, down = _energies(queries, stride, vectors, rows, HEIGHT)
    random_key = tl.load(random_keys + rows).to(tl.uint32, bitcast=True).to(tl.int64)
    keys = (energies + slack * sums[None, :]).to(tl.int64) << 32 | random_key[None, :]
    eligible = tl.load(visible + tl.load(files + rows)) & (across < count)
    return tl.where(eligible[None, :], keys, _NO_KEY), down


@triton.jit(do_not_specialize=["height", "count", "threshold"])  # type: ignore[untyped-decorator]
def within(
    out: tl.tensor, height: tl.tensor, queries: tl.tensor, stride: tl.tensor, vectors: tl.tensor,
    rows: tl.tensor, count: tl.tensor, threshold: tl.tensor, HEIGHT: tl.constexpr, WIDTH: tl.constexpr,
) -> None:  # fmt: skip
    across = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    chosen = tl.load(rows + tl.minimum(across, count - 1))
    energies, _, down = _energies(queries, stride, vectors, chosen, HEIGHT)
    inside = (down < height) & (across < count)[None, :]
    tl.store(out + down * count + across[None, :], energies <= threshold, inside)


@triton.jit(do_not_specialize=["height", "count", "slack"])  # type: ignore[untyped-decorator]
def lowest(
    out: tl.tensor, height: tl.tensor, queries: tl.tensor, stride: tl.tensor, vectors: tl.tensor,
    random_keys: tl.tensor, files: tl.tensor, visible: tl.tensor, count: tl.tensor, slack: tl.tensor,
    HEIGHT: tl.constexpr, WIDTH: tl.constexpr,
) -> None:  # fmt: skip
    """For each query, each tile's lowest key."""
    across = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    keys, down = _keys(queries, stride, vectors, random_keys, files, visible, count, slack, across, HEIGHT)
    minima = tl.reduce(keys, 1, _lower, keep_dims=True)
    tl.store(out + down * tl.num_programs(0) + tl.program_id(0), minima, down < height)


@triton.jit  # type: ignore[untyped-decorator]
def _lower(first: tl.tensor, second: tl.tensor) -> tl.tensor:
    return tl.minimum(first, second)


@triton.jit(do_not_specialize=["height", "count", "slack"])  # type: ignore[untyped-decorator]
def ranked(
    out: tl.tensor, height: tl.tensor, queries: tl.tensor, stride: tl.tensor, tiles: tl.tensor,
    vectors: tl.tensor, random_keys: tl.tensor, files: tl.tensor, visible: tl.tensor, count: tl.tensor,
    slack: tl.tensor, HEIGHT: tl.constexpr, WIDTH: tl.constexpr,
) -> None:  # fmt: skip
    """For each query, every key in some tiles of its own."""
    place = tl.program_id(1).to(tl.int64) * tl.num_programs(0) + tl.program_id(0)
    across = tl.load(tiles + place) * WIDTH + tl.arange(0, WIDTH)
    keys, _ = _keys(queries, stride, vectors, random_keys, files, visible, count, slack, across, HEIGHT)
    tl.store(out + place * WIDTH + tl.arange(0, WIDTH)[None, :], keys)
