"""The comparison on an NVIDIA GPU: each Triton program sums a tile of queries x targets in its registers.

Sums are kept in 32-bit floats, which GPUs multiply fastest. They stay below 2**24, so they are exact.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor

from idiomary.errors import IdiomaryError, InvalidRequest
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import Device
from idiomary.sast.graph import Array

TILE_QUERIES, TILE_TARGETS = 64, 128
_MAX_PAIRS = 1 << 28  # in one launch: enough to fill any GPU, and offsets still fit 32 bits
_MAX_QUERIES = 1 << 12
_BYTES_PER_PAIR = 32  # a key, its copy among the best so far, and room for selecting
_BYTES_PER_ROW = 32


class Cuda(Device):
    def __init__(self, place: torch.device, free_bytes: Callable[[], int]) -> None:
        self._place, self._free_bytes = place, free_bytes

    @classmethod
    def open(cls) -> "Cuda":
        if not torch.cuda.is_available():
            reason = "finds no GPU" if torch.version.cuda else "was built without CUDA"
            raise InvalidRequest(f"cannot use the cuda device: torch {reason}; use the cpu device instead")
        return cls(torch.device("cuda", torch.cuda.current_device()), _free_bytes)

    def _load(self, vectors: Array) -> Tensor:
        if vectors.nbytes > (free := self._free_bytes()):
            raise IdiomaryError(
                f"the embeddings need {vectors.nbytes:,} bytes and the GPU has {free:,} free; "
                "use a larger GPU or the cpu device"
            )
        return self._send(vectors.view(np.int32))

    def _within(self, queries: Array, targets: Tensor, rows: Array, threshold: int) -> Array:
        found = np.empty((len(queries), len(rows)), np.bool_)
        query_batches, row_batches = self._batches(len(queries), len(rows), kept=0)
        for part in row_batches:
            chosen = self._send(rows[part])
            for batch in query_batches:
                marks = self._launch(within, torch.bool, queries[batch], targets, chosen, threshold)
                torch.from_numpy(found[batch, part]).copy_(marks)
        return found

    def _nearest(
        self, queries: Array, targets: Tensor, eligible: Array, lots: Array, limit: int, slack: int
    ) -> tuple[Array, Array]:
        keys, rows = np.empty((2, len(queries), limit), np.int64)
        query_batches, row_batches = self._batches(len(queries), len(targets), kept=limit)
        for batch in query_batches:
            best = places = self._send(keys[batch, :0])
            for part in row_batches:
                chosen = self._send(eligible[part]).nonzero().flatten()
                if not len(chosen):
                    continue
                drawn = self._send(lots[part].view(np.int32))[chosen]
                chosen += part.start
                scored = self._launch(ranked, torch.int64, queries[batch], targets, chosen, drawn, slack)
                new, columns = _lowest(scored, limit)
                best, order = _lowest(torch.cat([best, new], 1), limit)
                places = torch.cat([places, chosen[columns]], 1).gather(1, order)
            keys[batch], rows[batch] = best.cpu().numpy(), places.cpu().numpy()
        return keys.view(np.uint64), rows

    def _batches(self, queries: int, rows: int, kept: int) -> tuple[list[slice], list[slice]]:
        """Slices of queries and of rows. Any pair of them fits in memory, with `kept` results a query."""
        budget = min(self._free_bytes() // 2, _MAX_PAIRS * _BYTES_PER_PAIR)
        height = max(1, min(queries, _MAX_QUERIES, budget // (2 * _BYTES_PER_PAIR * (TILE_TARGETS + kept))))
        tiles = max(1, budget // 2 // (height * _BYTES_PER_PAIR + _BYTES_PER_ROW) // TILE_TARGETS)
        return _slices(queries, height), _slices(rows, tiles * TILE_TARGETS)

    def _launch(
        self, kernel: Any, dtype: torch.dtype, queries: Array, targets: Tensor, rows: Tensor, *options: Any
    ) -> Tensor:
        """The output is padded to whole tiles, so that kernels store wide words and need no masks."""
        height = min(TILE_QUERIES, triton.next_power_of_2(len(queries)))
        grid = triton.cdiv(len(rows), TILE_TARGETS), triton.cdiv(len(queries), height)
        columns = np.zeros((DIMENSIONS, grid[1] * height), np.float32)
        columns[:, : len(queries)] = queries.T
        out = torch.empty((grid[1] * height, grid[0] * TILE_TARGETS), dtype=dtype, device=self._place)
        kernel[grid](
            out,
            self._send(columns),
            targets,
            rows,
            len(rows),
            *options,
            DIMENSIONS // 4,
            height,
            TILE_TARGETS,
        )
        return out[: len(queries), : len(rows)]

    def _send(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self._place)


def _free_bytes() -> int:
    """Counting what torch holds in reserve, which the driver reports as taken."""
    return torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved() - torch.cuda.memory_allocated()


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _lowest(keys: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    return keys.topk(min(limit, keys.shape[1]), largest=False)


@triton.jit  # type: ignore[untyped-decorator]
def _tile(
    queries: tl.tensor,
    targets: tl.tensor,
    rows: tl.tensor,
    count: tl.tensor,
    WORDS: tl.constexpr,
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
) -> tuple[tl.tensor, ...]:
    """This program's energies, its targets' sums and positions in `rows`, and its offsets in the output."""
    down = tl.program_id(1) * HEIGHT + tl.arange(0, HEIGHT)
    across = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    positions = tl.minimum(across, count - 1)
    vectors = targets + tl.load(rows + positions) * WORDS
    stride = tl.num_programs(1) * HEIGHT
    energies, sums = tl.full((HEIGHT, WIDTH), 0, tl.float32), tl.full((WIDTH,), 0, tl.int32)
    for word in range(WORDS):
        packed = tl.load(vectors + word)
        for byte in tl.static_range(4):
            target = (packed >> 8 * byte) & 0xFF
            query = tl.load(queries + (4 * word + byte) * stride + down)
            excess = tl.maximum(query[:, None] - target.to(tl.float32)[None, :], 0.0)
            energies = tl.fma(excess, excess, energies)
            sums += target
    offsets = down[:, None] * (tl.num_programs(0) * WIDTH) + across[None, :]
    return energies.to(tl.int32), sums, positions, offsets


@triton.jit(do_not_specialize=["count", "threshold"])  # type: ignore[untyped-decorator]
def within(
    out: tl.tensor,
    queries: tl.tensor,
    targets: tl.tensor,
    rows: tl.tensor,
    count: tl.tensor,
    threshold: tl.tensor,
    WORDS: tl.constexpr,
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    energies, _, _, offsets = _tile(queries, targets, rows, count, WORDS, HEIGHT, WIDTH)
    tl.store(out + offsets, energies <= threshold)


@triton.jit(do_not_specialize=["count", "slack"])  # type: ignore[untyped-decorator]
def ranked(
    out: tl.tensor,
    queries: tl.tensor,
    targets: tl.tensor,
    rows: tl.tensor,
    count: tl.tensor,
    lots: tl.tensor,
    slack: tl.tensor,
    WORDS: tl.constexpr,
    HEIGHT: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    energies, sums, positions, offsets = _tile(queries, targets, rows, count, WORDS, HEIGHT, WIDTH)
    lot = tl.load(lots + positions).to(tl.uint32, bitcast=True).to(tl.int64)
    tl.store(out + offsets, (energies + slack * sums[None, :]).to(tl.int64) << 32 | lot[None, :])
