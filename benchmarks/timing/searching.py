"""Times searches against `rg -n` merely listing one call's lines in the corpus's Python files.

A warm search is timed on its first run only, in a process warmed by other queries, so no cache of answers can
help. The runs of `rg` are spread among the searches, so that drift in the machine's speed falls on both.
"""

import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.processes import IDIOMARY, run
from benchmarks.timing.workload import HEAVIEST, Workload
from benchmarks.usage.queries import Apis

RG_RUNS = 9
ONE_SHOT_RUNS = 7
SLOWEST_SHOWN = 5


def measure_warm_search(engine: Any, corpus: Path, workload: Workload, method: str | None) -> None:
    list_lines(corpus, "len")  # Brings the files into the page cache.
    for query in workload.warm_up:
        engine.search(list(query), method=method)
    _measure("one API", engine, corpus, workload.single, method)
    _measure("several APIs", engine, corpus, workload.multi, method)


def measure_one_shot(index: Path, workload: Workload, method: str | None) -> None:
    options = ["--index", str(index), "--json", *(["--method", method] if method else [])]

    def seconds(query: Apis) -> float:
        return run(IDIOMARY, "search", *query, *options, accept=(0, 1)).seconds

    # Not counted: the very first search after installing compiles kernels, which are then kept on disk.
    print(f"first command: {seconds(HEAVIEST[0]):.2f} s")
    times = [seconds(query) for query in dict.fromkeys([*workload.single[:ONE_SHOT_RUNS], *HEAVIEST])]
    show("one-shot search, median", median(times), "s", limit=1.5)
    show("one-shot search, slowest", max(times), "s", limit=1.5)


def _measure(label: str, engine: Any, corpus: Path, queries: list[Apis], method: str | None) -> None:
    distinct = list(dict.fromkeys(queries))
    milliseconds: dict[Apis, float] = {}
    listings, unanswered = [], 0
    for number, query in enumerate(distinct):
        start = time.perf_counter()
        answer = engine.search(list(query), method=method)
        milliseconds[query] = (time.perf_counter() - start) * 1000
        unanswered += not answer.idioms
        if number % max(len(distinct) // RG_RUNS, 1) == 0:
            listings.append(list_lines(corpus, query[0]) * 1000)

    middle, p99 = np.percentile([milliseconds[query] for query in queries], [50, 99])
    median_limit, p99_limit = (10, 10) if method == "neural" else (0.2, 1)
    show_ratio(f"{label}, median / rg", middle, median(listings), "ms", limit=median_limit)
    show_ratio(f"{label}, p99 / rg", p99, median(listings), "ms", limit=p99_limit)
    # An empty answer is quick, so many of them would flatter the figures.
    print(f"  {len(queries)} queries, {len(distinct)} distinct, {unanswered} of those with no example")
    slowest = sorted(distinct, key=milliseconds.__getitem__, reverse=True)[:SLOWEST_SHOWN]
    for query in dict.fromkeys(slowest + [query for query in HEAVIEST if query in milliseconds]):
        print(f"  {milliseconds[query]:8.1f} ms  {' '.join(query)}")


def list_lines(corpus: Path, api: str) -> float:
    text = api.rpartition(".")[2] + "("
    return run("rg", "--no-config", "-n", "-F", "-g", "*.py", "-e", text, corpus, accept=(0, 1)).seconds
