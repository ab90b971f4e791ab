"""How much faster `mine` runs on two Ray workers than on one. It needs two idle cores.

python -m benchmarks.ray_scaling INDEX
"""

import argparse
import statistics
import time

from idiomary.engine.answers import MineResponse
from idiomary.engine.embedded import Engine
from idiomary.engine.ray_executor import RayExecutor


def measure(index: str, workers: int, k: int, runs: int) -> tuple[float, MineResponse]:
    with RayExecutor(workers=workers) as executor:
        engine = Engine(index, executor=executor)
        answer = engine.mine(k=k)  # workers start, load their kernels and open the index
        seconds = []
        for _ in range(runs):
            start = time.perf_counter()
            engine.mine(k=k)
            seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("-k", type=int, default=20, help="idioms to mine")
    parser.add_argument("--runs", type=int, default=5, help="timed runs, of which the median counts")
    options = parser.parse_args()
    (one, first), (two, second) = (measure(options.index, n, options.k, options.runs) for n in (1, 2))
    if first != second:
        raise SystemExit("the answers differ")
    print(f"one worker {one:.2f} s, two workers {two:.2f} s: {one / two:.2f}x")


if __name__ == "__main__":
    main()
