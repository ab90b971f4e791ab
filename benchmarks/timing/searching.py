"""Times queries against `rg -n` merely listing one call's lines in the corpus's Python files.

A request is timed on its first run only, in a process warmed by other requests, so no cache of answers can
help. The interfaces take turns at each request, and the runs of `rg` are spread among them, so that drift in
the machine's speed falls on all alike.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import cycle
from math import ceil, sqrt
from pathlib import Path
from statistics import median

from benchmarks.timing.features import Feature
from benchmarks.timing.interfaces import Interface
from benchmarks.timing.processes import run
from benchmarks.timing.table import Row, Table
from benchmarks.timing.workload import Apis

RG_RUNS = 9


def time_queries(
    corpus: Path,
    features: Mapping[str, Feature],
    columns: Mapping[str, tuple[Interface, Path]],
    listed: list[Apis],
) -> Table:
    """Each column is an interface to an index. `rg` looks for the names in `listed`."""
    list_lines(corpus, "len")  # Brings the files into the page cache.
    listings, names, rows = [], cycle(listed), {}
    rg_every = ceil(sum(len(feature.requests) for feature in features.values()) / RG_RUNS)
    with ExitStack() as running:
        timers = {
            column: cache(running.enter_context(interface.open(index)))
            for column, (interface, index) in columns.items()
        }
        turn = 0
        for name, feature in features.items():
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
                if turn % rg_every == 0:
                    listings.append(list_lines(corpus, next(names)[0]))
                turn += 1
            rows[name] = {
                column: list(map(timers[column], share.requests)) for column, share in shares.items()
            }
    return {name: Row("rg", 1000 * median(listings), cells) for name, cells in rows.items() if cells}


def _share(interface: Interface, feature: Feature) -> Feature:
    """A command takes a second, so it gets few requests. Its first run may compile and keep kernels."""
    requests = list(filter(interface.takes, feature.requests))
    if interface.is_warm:
        return Feature(requests, feature.warm_up)
    distinct = list(dict.fromkeys(requests))
    return Feature(distinct[: ceil(sqrt(len(distinct) / 3))], feature.warm_up[:1])


def list_lines(corpus: Path, api: str, suffixes: Sequence[str] = (".py",)) -> float:
    globs = [f"--glob=*{suffix}" for suffix in suffixes]
    text = api.rpartition(".")[2] + "("
    return run("rg", "--no-config", "-n", "-F", *globs, "-e", text, corpus, accept=(0, 1)).seconds


def match_calls(corpus: Path, function: str) -> float:
    """The seconds that ast-grep needs to list a function's calls."""
    return run(
        "ast-grep", "run", "--lang=python", f"--pattern={function}($$$)", corpus, accept=(0, 1)
    ).seconds
