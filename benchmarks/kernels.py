"""The comparison kernels side by side with eager torch, on one core or on one GPU.

    python -m benchmarks.kernels [--device cpu|cuda]

Rates are comparisons of one query with one target a second, the best of several runs, and include sending
queries and fetching answers. A CPU is timed by the process's CPU time. Eager torch is given float tensors
that are already on the device, in whichever size of batch suits it best.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor

from idiomary.errors import IdiomaryError
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import open_device

QUERIES = (1, 8, 32, 256)
THRESHOLD = 1000
FILES = 4000
EAGER_BATCHES = {"cpu": (1 << 11, 1 << 14, 1 << 18), "cuda": (1 << 18, 1 << 22)}  # in pairs


def energy(queries: Tensor, targets: Tensor) -> Tensor:
    """The formula, stated plainly."""
    return (queries[:, None] - targets[None]).clamp(min=0).square().sum(dim=2)


def eager(queries: Tensor, targets: Tensor, pairs: int) -> Tensor:
    parts = targets.split(pairs // len(queries))
    return torch.cat([energy(queries, part) <= THRESHOLD for part in parts], dim=1).cpu()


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
    clock = time.process_time if options.device == "cpu" else time.perf_counter

    def rate(pairs: int, work: Callable[[], object]) -> float:
        seconds = []
        for _ in range(options.repeats + 1):  # the first may compile
            start = clock()
            work()
            seconds.append(clock() - start)
        return pairs / min(seconds) / 1e6

    random = np.random.default_rng(0)
    vectors = random.integers(0, 256, (options.targets, DIMENSIONS), np.uint8)
    lots = random.integers(0, 1 << 32, len(vectors), np.uint32)
    targets, visible = device.load(vectors, lots, np.arange(len(vectors)) % FILES), np.ones(FILES, np.bool_)
    floats = partial(torch.tensor, dtype=torch.float32, device=options.device)
    batches = EAGER_BATCHES[options.device]

    print(f"{options.device}, {len(vectors):,} targets of {DIMENSIONS} dimensions, M comparisons/s")
    print(f"{'queries':>8}{'eager':>10}{'within':>10}{'ratio':>8}{'nearest':>10}{'ratio':>8}")
    for count in QUERIES:
        queries = random.integers(0, 256, (count, DIMENSIONS), np.uint8)
        rows = np.arange(min(len(vectors), (1 << 26) // count))  # answers of at most 64 MB
        few = floats(vectors[: 8 * max(batches) // count])  # eager torch would take minutes over them all
        baseline = max(rate(count * len(few), partial(eager, floats(queries), few, size)) for size in batches)
        rates = (
            rate(count * len(rows), partial(device.within, queries, targets, rows, THRESHOLD)),
            rate(count * len(vectors), partial(device.nearest, queries, targets, visible, 10, 1)),
        )
        print(f"{count:>8}{baseline:>10,.1f}" + "".join(f"{r:>10,.0f}{r / baseline:>7.0f}x" for r in rates))
    if options.device == "cpu":
        print(f"Merely reading the targets: {rate(len(vectors), vectors.max):,.0f} M/s")


if __name__ == "__main__":
    main()
