"""What do the services cost beside the embedded engine, and how do they scale?

    overhead   what gRPC adds to a search in the all-in-one process, against `rg -n`
    cluster    a search by a cluster's searcher, through OpenSearch, against `rg -n`
    batching   one matcher's time for each of many one-query scans, with batching against without
    replicas   the time for each of many larger scans, on two one-thread matchers against one
    mine       `mine` on two Ray workers against one

The cluster part starts OpenSearch as the tests do; see scripts/install_servers.sh. The index is made if it
does not exist. Targets are for two cores: on a bigger machine, run under `taskset -c 0,1`.

    python -m benchmarks.services --large CORPUS --index DIR
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import idiomary
from benchmarks.timing.figures import show_ratio
from benchmarks.timing.peers import list_lines
from benchmarks.timing.workload import Workload, draw_workload
from benchmarks.usage.corpus import repositories
from idiomary.engine.interface import Queries
from idiomary.idioms.guided.matcher import vectors_of
from idiomary.rpc.channels import Peer
from idiomary.serving.backends.remote_matcher import RemoteMatcher
from idiomary.store.opening import open_index
from tests import servers
from tests.services.launching import Service, replicas

PARTS = ("overhead", "cluster", "batching", "replicas", "mine")
ROUNDS = 3  # the two sides of a ratio take turns, so that drift in the machine's speed falls on both
LOAD_SECONDS = 1.5
RG_RUNS = 9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large", type=Path, required=True, help="a folder of repositories")
    parser.add_argument("--index", type=Path, required=True, help="its index: reused, or built and kept")
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable (default: all)")
    parser.add_argument("--queries", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts, index, corpus = options.part or PARTS, options.index, options.large

    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    if not index.exists():
        idiomary.open(index).index(repositories(corpus))
    if not idiomary.open(index).status().model:
        parser.error("the index has no embeddings; `idiomary embed` adds them")
    if {"overhead", "cluster"} & set(parts):
        workload = draw_workload(corpus, options.queries, options.seed)
    if "overhead" in parts:
        with Service(index=index) as server:
            (local, remote), rg = _searches(
                [idiomary.open(index), idiomary.connect(server.address)], corpus, workload
            )
        show_ratio("all-in-one, median added / rg", np.median(remote - local), rg, "ms", limit=0.03)
        print(f"  medians: {np.median(local):.1f} ms embedded, {np.median(remote):.1f} ms over gRPC")
    if "cluster" in parts:
        with _cluster(index) as client:
            (times,), rg = _searches([client], corpus, workload)
        show_ratio("cluster, median / rg", np.median(times), rg, "ms", limit=1)
        print(f"  p99: {np.percentile(times, 99):.0f} ms")
    if "batching" in parts:
        with Service("matcher", index=index) as batched, Service("matcher", index=index, batch=1) as plain:
            sides = [partial(_scans, index, each.address, queries=1, callers=32) for each in (batched, plain)]
            _compare("scan, batched / unbatched", *sides, "ms", speed_up=2)
    if "replicas" in parts:
        with Service("matcher", index=index, batch=1) as one, Service("matcher", index=index, batch=1) as two:
            sides = [
                partial(_scans, index, each, queries=16, callers=6)
                for each in (replicas(one, two), one.address)
            ]
            _compare("scan, two matchers / one", *sides, "ms", speed_up=1.6)
    if "mine" in parts:
        searcher = partial(Service, "searcher", index=index, ray="local", timeout_seconds=600)
        with searcher(ray_workers=2) as two, searcher(ray_workers=1) as one:
            miners = [idiomary.connect(each.address).mine for each in (two, one)]
            if miners[0]() != miners[1]():
                raise SystemExit("two Ray workers mine other idioms than one")
            sides = [partial(_seconds, mine) for mine in miners]
            _compare("mine, two Ray workers / one", *sides, "s", speed_up=1.6)


@contextmanager
def _cluster(index: Path) -> Iterator[Queries]:
    from idiomary.store.elasticsearch import ElasticsearchCatalog

    with ExitStack() as running:
        url = running.enter_context(contextmanager(servers.opensearch.__wrapped__)())
        open_index(index, catalog=ElasticsearchCatalog(url)).snapshot().fill_catalog()
        start = partial(Service, index=index, service_token=os.urandom(16).hex())
        embedder, *matchers = (
            running.enter_context(start(name)) for name in ("embedder", "matcher", "matcher")
        )
        searcher = start(
            "searcher", elasticsearch=url, embedder=embedder.address, matcher=replicas(*matchers)
        )
        yield idiomary.connect(running.enter_context(searcher).address)


def _searches(engines: list[Queries], corpus: Path, workload: Workload) -> tuple[np.ndarray, float]:
    """Engines x queries, and `rg`'s median, in milliseconds. Only a query's first run counts."""

    list_lines(corpus, "len")  # brings the files into the page cache
    for query in workload.warm_up:
        for engine in engines:
            engine.search(query)
    distinct, times, listings = list(dict.fromkeys(workload.single)), {}, []
    for number, query in enumerate(distinct):
        times[query] = [_seconds(partial(engine.search, query)) for engine in engines]
        if number % max(len(distinct) // RG_RUNS, 1) == 0:
            listings.append(list_lines(corpus, query[0]))
    return 1000 * np.array([times[query] for query in workload.single]).T, 1000 * median(listings)


def _scans(index: Path, address: str, *, queries: int, callers: int) -> float:
    """Milliseconds for each scan of the whole corpus, while all callers keep asking."""
    corpus, matcher = idiomary.open(index).corpus(), RemoteMatcher(Peer(address))
    vectors = vectors_of(corpus.segments[0])
    matcher.nearest(corpus, vectors[:1], 1, 0)
    start = time.perf_counter()

    def keep_asking(seed: int) -> int:
        random, count = np.random.default_rng(seed), 0
        while time.perf_counter() < start + LOAD_SECONDS:
            matcher.nearest(corpus, vectors[random.integers(len(vectors), size=queries)], 16, 16)
            count += 1
        return count

    with ThreadPoolExecutor(callers) as pool:
        count = sum(pool.map(keep_asking, range(callers)))
    return 1000 * (time.perf_counter() - start) / count


def _compare(
    label: str, faster: Callable[[], float], slower: Callable[[], float], unit: str, *, speed_up: float
) -> None:
    _, *rounds = [(faster(), slower()) for _ in range(1 + ROUNDS)]  # the first warms both up
    fast, slow = np.median(rounds, axis=0)
    show_ratio(label, fast, slow, unit, limit=1 / speed_up)
    print(f"  {slow / fast:.2f} times as fast")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    main()
