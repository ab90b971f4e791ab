"""The comparison kernels side by side with eager torch, on one core or on one GPU.

    python -m benchmarks.kernels [--device cpu|cuda]

Rates are comparisons of one query with one target a second, and include sending queries and fetching answers.
The first table scans every target. The second has the shapes that queries send: `search` holds about ten
patterns against the scattered sites of one API, and `like` ranks a few thousand sites for a call or two.

Contenders take turns, so that a busy machine slows them alike, and each one's median counts. A CPU is timed
by the thread's CPU time. Eager torch is given float tensors that are already on the device, in whichever size
of batch suits it best.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

import numpy as np
import torch
from torch import Tensor

from idiomary.errors import IdiomaryError
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import Device, Targets, open_device
from idiomary.sast.graph import Array

QUERIES = (1, 8, 32, 256)
# The kernel, and the numbers of queries and of sites.
SHAPES = (
    ("within", 10, 2_000),
    ("within", 10, 20_000),
    ("within", 10, 200_000),
    ("nearest", 1, 3_000),
    ("nearest", 4, 3_000),
)
THRESHOLD = 1000
FILES = 4000
EAGER_BATCHES = {"cpu": (1 << 11, 1 << 14, 1 << 18), "cuda": (1 << 18, 1 << 22)}  # in pairs

Work = Callable[[], object]


def energy(queries: Tensor, targets: Tensor) -> Tensor:
    """The formula, stated plainly."""
    return (queries[:, None] - targets[None]).clamp(min=0).square().sum(dim=2)


def eager(queries: Tensor, targets: Tensor, pairs: int) -> Tensor:
    parts = targets.split(pairs // len(queries))
    return torch.cat([energy(queries, part) <= THRESHOLD for part in parts], dim=1).cpu()


def seconds(works: Sequence[Work], repeats: int, clock: Callable[[], float]) -> Array:
    times = np.empty((1 + repeats, len(works)))  # the first round may compile
    for turn, number in np.ndindex(times.shape):
        start = clock()
        works[number]()
        times[turn, number] = clock() - start
    return np.median(times[1:], axis=0)


def load(device: Device, vectors: Array) -> Targets:
    random_keys = np.random.default_rng(1).integers(0, 1 << 32, len(vectors), np.uint32)
    return device.load(vectors, random_keys, np.arange(len(vectors)) % FILES)


def request(device: Device, vectors: Array, kernel: str, count: int, sites: int, repeats: int) -> Work:
    """One request of that shape. `within` gets other rows each time, so that they come from memory."""
    random = np.random.default_rng()
    queries = random.integers(0, 256, (count, DIMENSIONS), np.uint8)
    if kernel == "nearest":
        return partial(device.nearest, queries, load(device, vectors[:sites]), np.ones(FILES, bool), 128, 2)
    targets = load(device, vectors)
    rows = cycle(np.sort(random.integers(0, len(vectors), (1 + repeats, sites))))
    return lambda: device.within(queries, targets, next(rows), THRESHOLD)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cpu", choices=list(EAGER_BATCHES))
    parser.add_argument("--targets", type=int, default=7_000_000, help="by default, the paper's scale")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    try:
        device = open_device(options.device)
    except IdiomaryError as error:
        sys.exit(str(error))
    torch.set_num_threads(1)
    clock = time.thread_time if options.device == "cpu" else time.perf_counter
    timed = partial(seconds, repeats=options.repeats, clock=clock)

    random = np.random.default_rng(0)
    vectors = random.integers(0, 256, (options.targets, DIMENSIONS), np.uint8)
    targets, visible = load(device, vectors), np.ones(FILES, np.bool_)
    floats = partial(torch.tensor, dtype=torch.float32, device=options.device)
    batches = EAGER_BATCHES[options.device]

    print(f"{options.device}, {len(vectors):,} targets of {DIMENSIONS} dimensions, M comparisons/s")
    print(f"{'queries':>8}{'eager':>10}{'within':>10}{'ratio':>8}{'nearest':>10}{'ratio':>8}")
    for count in QUERIES:
        queries = random.integers(0, 256, (count, DIMENSIONS), np.uint8)
        rows = np.arange(min(len(vectors), (1 << 26) // count))  # answers of at most 64 MB
        few = floats(vectors[: 8 * max(batches) // count])  # eager torch would take minutes over them all
        within, nearest, *baselines = timed(
            [
                partial(device.within, queries, targets, rows, THRESHOLD),
                partial(device.nearest, queries, targets, visible, 10, 1),
                *(partial(eager, floats(queries), few, size) for size in batches),
            ]
        )
        baseline = count * len(few) / min(baselines) / 1e6
        rates = count * len(rows) / within / 1e6, count * len(vectors) / nearest / 1e6
        print(f"{count:>8}{baseline:>10,.1f}" + "".join(f"{r:>10,.0f}{r / baseline:>7.0f}x" for r in rates))
    if options.device == "cpu":
        print(f"Merely reading the targets: {len(vectors) / timed([vectors.max])[0] / 1e6:,.0f} M/s")

    print(f"\n{'kernel':>8}{'queries':>10}{'sites':>10}{'ms':>8}")
    times = timed([request(device, vectors, *shape, options.repeats) for shape in SHAPES])
    for (kernel, count, sites), each in zip(SHAPES, times, strict=True):
        print(f"{kernel:>8}{count:>10}{sites:>10,}{each * 1e3:>8.2f}")


if __name__ == "__main__":
    main()
