"""Times queries against `rg -n` and `csearch -n`.

A request is timed on its first run only, in a process warmed by other requests, so no cache of answers can
help. The interfaces take turns at each request, and the runs of the peers are spread among them, so that
drift in the machine's speed falls on all alike.
"""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import cycle
from math import ceil
from pathlib import Path
from statistics import median
from typing import TypeVar

from benchmarks.timing.features import Feature
from benchmarks.timing.interfaces import Interface, Request, Timer
from benchmarks.timing.peers import list_indexed_lines, list_lines
from benchmarks.timing.table import Row, Table
from benchmarks.timing.workload import Apis, Workload

RG_RUNS, CSEARCH_RUNS = 7, 41

Item = TypeVar("Item")


def time_queries(
    corpus: Path,
    features: Mapping[str, Feature],
    columns: Mapping[str, tuple[Interface, Path]],
    listed: list[Apis],
    beside: Callable[[Request], object] = bool,
) -> Table:
    """Each column is an interface to an index. `rg` looks for `listed`, and `beside` follows each request."""
    listings, names, rows = [], cycle(listed), {}
    rg_every = ceil(sum(len(feature.requests) for feature in features.values()) / RG_RUNS)
    with ExitStack() as running:
        timers: dict[str, Timer] = {
            column: cache(running.enter_context(interface.open(index)))
            for column, (interface, index) in columns.items()
        }
        turn = 0
        for name, feature in features.items():
            start = time.perf_counter()
            shares = {column: _share(interface, feature) for column, (interface, _) in columns.items()}
            shares = {column: share for column, share in shares.items() if share.requests}
            for column, share in shares.items():
                for request in share.warm_up:
                    timers[column](request)
            for request in feature.requests:
                # Whoever goes first finds the processor's caches cold.
                for column in reversed(shares) if turn % 2 else shares:
                    if request in shares[column].requests:
                        timers[column](request)
                beside(request)
                if turn % rg_every == 0:
                    listings.append(_warm(list_lines, corpus, next(names)[0]))
                turn += 1
            rows[name] = {
                column: list(map(timers[column], share.requests)) for column, share in shares.items()
            }
            print(f"timed {name} in {time.perf_counter() - start:.1f} s", file=sys.stderr, flush=True)
    return {name: Row("rg", 1000 * median(listings), cells) for name, cells in rows.items() if cells}


class IndexedGrep:
    """Times `csearch` on an even share of some searches, as each comes by."""

    def __init__(self, index: Path, workload: Workload, searches: list[Request]) -> None:
        self._index, self._written = index, workload.written
        self.requests = _spread([each for each in searches if each.subject in self._written], CSEARCH_RUNS)
        self.seconds: dict[Request, float] = {}

    def __call__(self, request: Request) -> None:
        if request in self.requests and request not in self.seconds:
            self.seconds[request] = _warm(list_indexed_lines, self._index, self._written[request.subject])


def _warm(peer: Callable[[Path, str], float], place: Path, name: str) -> float:
    """The quicker of two runs. On a large corpus, the first may find its files gone from the page cache."""
    return min(peer(place, name) for _ in range(2))


def _share(interface: Interface, feature: Feature) -> Feature:
    requests = list(filter(interface.takes, feature.requests))
    if interface.is_warm:
        return Feature(requests, list(filter(interface.takes, feature.warm_up)))
    warm_up = feature.warm_up[:1] if feature.commands > 1 else []  # A first run may compile and keep kernels.
    return Feature(_spread(list(dict.fromkeys(requests)), feature.commands), warm_up)


def _spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most so many, evenly spaced from the first."""
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]
