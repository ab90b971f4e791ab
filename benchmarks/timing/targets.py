"""Holds what was measured against the targets. A figure whose target is for another scale is only shown."""

from dataclasses import dataclass, field
from statistics import median

from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.indexing import Indexing
from benchmarks.timing.searching import IndexedGrep
from benchmarks.timing.table import Cell, Table, median_ms, tail_ms

# The targets of queries hold from this many functions on. On a small corpus, the peers are mostly start-up.
FULL_SCALE = 3_000_000
# A feature, an interface, a figure, and its most in times `rg -n`.
QUERY_TARGETS = (
    ("search", "Python", "median", 0.04),
    ("search", "Python", "p99", 0.5),
    ("search-get", "Python", "slowest", 0.5),
    ("search-several", "Python", "median", 0.15),
    ("search-several", "Python", "slowest", 1),
    ("search-neural", "Python", "slowest", 10),
    ("ask", "Python", "median", 0.5),
    ("context", "Python", "median", 0.5),
    ("review", "Python", "median", 1),
    ("mine", "Python", "median", 1),
    ("search", "CLI", "median", 1),
    ("ask", "CLI", "median", 1),
)
CSEARCH_LIMIT, GRPC_LIMIT = 0.5, 0.03
MEMORY_GIGABYTES = 3
SCALING_LIMIT = 1.3


@dataclass
class Measured:
    name: str
    functions: int
    source_megabytes: float
    indexing: Indexing | None
    table: Table = field(default_factory=dict)
    csearch: IndexedGrep | None = None
    ast_grep_seconds: float | None = None
    rerun_seconds: float | None = None

    def cell(self, feature: str, interface: str) -> Cell:
        """Empty if it was not measured."""
        return self.table[feature].cells.get(interface, []) if feature in self.table else []


def show_targets(measured: Measured) -> None:
    if measured.indexing:
        _show_indexing(measured, measured.indexing)
    _show_queries(measured)


def show_scaling(first: Measured, last: Measured) -> None:
    print(f"\n== {last.name} / {first.name}")
    show_ratio("functions", last.functions, first.functions, "")
    if first.indexing and last.indexing:
        per_function = (1e6 * each.indexing.full.seconds / each.functions for each in (last, first))
        show_ratio("indexing time per function", *per_function, "us", limit=SCALING_LIMIT)
        per_megabyte = (1e3 * each.indexing.full.seconds / each.source_megabytes for each in (last, first))
        show_ratio("indexing time per MB", *per_megabyte, "ms")
    if all(cells := [each.cell("search-rare", "CLI") for each in (last, first)]):
        show_ratio(
            "start-up: one-shot search for a rare name", *map(median_ms, cells), "ms", limit=SCALING_LIMIT
        )
    for feature in last.table:
        if all(cells := [each.cell(feature, "Python") for each in (last, first)]):
            show_ratio(f"{feature}, Python", *map(median_ms, cells), "ms")


def _show_indexing(measured: Measured, indexing: Indexing) -> None:
    for label, built, time_limit, size_limit in (
        ("index, no embeddings", indexing.bare, 2.5, 2),
        ("index", indexing.full, 4, 2.5),
    ):
        if built:
            if peer := indexing.compileall_seconds:
                show_ratio(f"{label} / compileall", built.seconds, peer, "s", limit=time_limit)
            else:
                show(label, built.seconds, "s")
            show_ratio(
                f"size of {label} / source",
                built.megabytes,
                measured.source_megabytes,
                "MB",
                limit=size_limit,
            )
    show("peak memory, anonymous", indexing.full.anonymous_gigabytes, "GB", limit=MEMORY_GIGABYTES)
    show("peak memory, resident", indexing.full.resident_gigabytes, "GB", limit=MEMORY_GIGABYTES)
    if measured.rerun_seconds:
        show_ratio(
            "one-file update / full index", measured.rerun_seconds, indexing.full.seconds, "s", limit=0.1
        )


def _show_queries(measured: Measured) -> None:
    def against(label: str, milliseconds: float, peer_ms: float, limit: float) -> None:
        show_ratio(
            label, milliseconds, peer_ms, "ms", limit=limit if measured.functions >= FULL_SCALE else None
        )

    for feature, interface, figure, limit in QUERY_TARGETS:
        if cell := measured.cell(feature, interface):
            label = f"{'one-shot' if interface == 'CLI' else 'warm'} {feature}, {figure} / rg"
            milliseconds = median_ms(cell) if figure == "median" else tail_ms(cell)
            against(label, milliseconds, measured.table[feature].peer_ms, limit)
    local, remote = (measured.cell("search", interface) for interface in ("Python", "gRPC"))
    if local and (csearch := measured.csearch) and csearch.requests:
        ours = {timing.request: timing.seconds for timing in local}
        medians = (1000 * median(map(times.get, csearch.requests)) for times in (ours, csearch.seconds))
        against(f"warm search, median of {len(csearch.requests)} / csearch", *medians, CSEARCH_LIMIT)
    if local and remote:
        added = median(far.seconds - near.seconds for near, far in zip(local, remote, strict=True))
        against("what gRPC adds to a search / rg", 1000 * added, measured.table["search"].peer_ms, GRPC_LIMIT)
    if local and measured.ast_grep_seconds:
        show_ratio("warm search, p99 / ast-grep", tail_ms(local) / 1000, measured.ast_grep_seconds, "s")
