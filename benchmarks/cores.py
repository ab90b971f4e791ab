"""How much more does one server answer for many clients than for one?

    python -m benchmarks.cores CORPUS --index INDEX

It starts a searcher on loopback and warms it up under load. Then one client and many take turns to search
for the same APIs. The exit status is 1 if the many get under 0.85 of one's throughput for each core.
Clients and server share the machine's cores, so run it on a quiet one.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import loky
import psutil

import idiomary
from benchmarks.timing.workload import draw_workload
from idiomary.serving.settings import positive
from tests.services.launching import Service

_SHARE_OF_A_CORE = 0.85
_WARM_UPS = 4  # passes once all workers are ready, so that each process has met most queries


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    parser.add_argument("--index", type=Path, required=True, help="its index, which is only read")
    parser.add_argument("--queries", type=positive, default=300)
    parser.add_argument("--clients", type=positive, default=4 * loky.cpu_count())
    parser.add_argument("--turns", type=positive, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    cores, queries = loky.cpu_count(), draw_workload(options.corpus, options.queries, options.seed).spare
    print(f"{cores} cores, load average {os.getloadavg()[0]:.1f}")
    with Service("searcher", index=options.index) as server:
        client, root = idiomary.connect(server.address), psutil.Process(server.process.pid)

        def cpu_seconds() -> float:
            return sum(sum(each.cpu_times()[:2]) for each in (root, *root.children()))

        def search_all(clients: int) -> tuple[float, float]:
            """The seconds that it takes, and the server's CPU seconds."""
            start, used = time.perf_counter(), cpu_seconds()
            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(client.search, queries))
            return time.perf_counter() - start, cpu_seconds() - used

        search_all(options.clients)
        while server.metric("idiomary_workers") < len(root.children()):
            search_all(options.clients)
        for clients in [options.clients] * _WARM_UPS + [1]:
            search_all(clients)
        turns = [(search_all(1), search_all(options.clients)) for _ in range(options.turns)]
        print(f"{server.metric('idiomary_workers'):.0f} workers beside the server's own process")

    rates, count = [], len(queries) * options.turns
    for clients, times in zip((1, options.clients), zip(*turns, strict=True), strict=True):
        seconds, used = map(sum, zip(*times, strict=True))
        rates.append(count / seconds)
        print(
            f"{clients:3} clients: {rates[-1]:.1f} searches a second, {1000 * used / count:.1f} CPU ms each"
        )
    ratio, target = rates[1] / rates[0], _SHARE_OF_A_CORE * cores
    print(f"{ratio:.2f}x one client's throughput; the target is {target:.2f}x")
    return 0 if ratio >= target else 1


if __name__ == "__main__":
    raise SystemExit(main())
