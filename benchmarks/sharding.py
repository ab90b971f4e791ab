"""Does a sharded index answer as a whole one, how much of it does each process read, and how fast?

It starts a Ray cluster of several nodes on this machine, and a searcher whose index is shared out over them.
A segment's share is given two ways:

    fetched   the files that a process holds, which it would copy from a bucket. A searcher's are its tables
    touched   the pages of them that it has read, as the kernel counts them, after queries of every kind

An owner's figures are for the segments that it owns; those that it holds as the spare are given beside them.
The target for time is for two cores: on a bigger machine, run under `taskset -c 0,1`.

    python -m benchmarks.sharding --large CORPUS --index DIR
"""

import argparse
import os
import time
from collections.abc import Collection
from contextlib import ExitStack
from operator import methodcaller
from pathlib import Path

import numpy as np
import psutil

import idiomary
from benchmarks.timing.figures import show_ratio
from benchmarks.timing.workload import Workload, draw_workload
from idiomary.engine.interface import Queries
from idiomary.engine.requests import ReviewedFile
from idiomary.store.sharding.placement import deal
from tests.cluster.nodes import ray_nodes
from tests.services.launching import Service, replicas
from tests.services.workload import QUERIES, SNIPPET

MAX_SHARE = 0.35
OTHER_QUERIES = [
    *(QUERIES[name] for name in ("search neural", "show", "like", "mine", "ask", "context", "complete")),
    *(QUERIES[name] for name in ("profile", "uses filtered")),
    methodcaller("review", [ReviewedFile("new.py", f"{SNIPPET}file = open(text)\nfile.read()\n")]),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--large", type=Path, required=True, help="a folder of repositories")
    parser.add_argument("--index", type=Path, required=True, help="its index")
    parser.add_argument("--owners", type=int, default=4)
    parser.add_argument("--matchers", type=int, default=0, help="with none, the owners compare embeddings")
    parser.add_argument("--queries", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    index = options.index.absolute()

    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    workload = draw_workload(options.large, options.queries, options.seed)
    with ExitStack() as running:

        def start(name: str, **flags: object) -> Service:
            return running.enter_context(Service(name, index=index, segments="shared", **flags))

        nodes = running.enter_context(ray_nodes(options.owners))
        matchers = [start("matcher") for _ in range(options.matchers)]
        flags = {"ray": nodes.address, "matcher": replicas(*matchers) if matchers else None}
        searcher = start("searcher", env=nodes.environment, timeout_seconds=600, **flags)
        engines: list[Queries] = [idiomary.connect(searcher.address), idiomary.open(index)]
        _compare(engines, workload)
        if searcher.metric("idiomary_owners") != options.owners or searcher.metric("idiomary_own_segments"):
            raise SystemExit(f"the searcher did without some owner:\n{''.join(searcher.lines[-20:])}")

        sizes = {path.stem: path.stat().st_size for path in (index / "segments").iterdir()}
        names = searcher.events("owners changed")[-1]["owners"]
        manifest = idiomary.open(index).corpus().snapshot.manifest
        total = sum(sizes[name] for name in manifest.files)
        dealt = deal({entry.name: sizes[entry.name] for entry in manifest.segments}, names)
        _show_share("searcher", psutil.Process(searcher.process.pid), total)
        for owner in nodes.owners():
            node = next(each for each in names if f"--node_id={each}" in " ".join(owner.parent().cmdline()))
            spares = [segment for segment, ranking in dealt.items() if ranking[0] != node]
            _show_share("owner", owner, total, spares)
        for matcher in matchers:
            _show_share("matcher", psutil.Process(matcher.process.pid), total)


def _compare(engines: list[Queries], workload: Workload) -> None:
    """The engines take turns, and only a query's first run counts."""

    def timed(query: methodcaller) -> list[float]:
        answers, milliseconds = [], []
        for engine in engines:
            start = time.perf_counter()
            answers.append(query(engine))
            milliseconds.append(1000 * (time.perf_counter() - start))
        if answers[0] != answers[1]:
            raise SystemExit(f"the answers to {query} differ")
        return milliseconds

    for apis in workload.warm_up:
        timed(methodcaller("search", apis))
    times = {apis: timed(methodcaller("search", apis)) for apis in dict.fromkeys(workload.single)}
    cluster, embedded = np.array([times[apis] for apis in workload.single]).T
    show_ratio("search, cluster / embedded", np.median(cluster), np.median(embedded), "ms", limit=2)
    print(f"  p99: {np.percentile(cluster, 99):.0f} ms against {np.percentile(embedded, 99):.0f} ms")
    for query in OTHER_QUERIES:
        print("  {:.0f} ms against {:.0f} ms for the first {}".format(*timed(query), str(query)[21:70]))
    print(f"all {len(times) + len(OTHER_QUERIES)} answers are equal")


def _show_share(role: str, process: psutil.Process, total: int, spares: Collection[str] = ()) -> None:
    """Copies and tables have lost their names, and lie in the temporary folder."""
    maps = [
        each
        for each in process.memory_maps()
        if each.path.endswith(".arrow") or Path(each.path).name.startswith("idiomary-")
    ]
    own = [each for each in maps if Path(each.path).stem not in spares]
    fetched, touched = sum(each.size for each in own) / total, sum(each.rss for each in own) / total
    verdict = "met" if fetched <= MAX_SHARE else "MISSED"
    spare = sum(each.size for each in maps) / total - fetched
    print(f"{role:9} fetched {fetched:.3f}, touched {touched:.3f}; as a spare {spare:.3f}: {verdict}")


if __name__ == "__main__":
    main()
