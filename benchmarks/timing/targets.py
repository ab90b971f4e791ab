"""Holds what was measured against the targets. A figure whose target is for another scale is only shown."""

from dataclasses import dataclass, field
from statistics import median

from benchmarks.timing.figures import show, show_ratio
from benchmarks.timing.indexing import Indexing
from benchmarks.timing.table import Cell, Table, median_ms, tail_ms
from benchmarks.timing.workload import HEAVIEST

# From this many functions on, the default search's median has this target. Below, `rg` is mostly start-up.
SEARCH_LIMITS = {1_000_000: 0.15, 300_000: 0.2}
MEMORY_GIGABYTES = 4
SCALING_LIMIT = 1.3


@dataclass
class Measured:
    name: str
    functions: int
    source_megabytes: float
    indexing: Indexing | None
    table: Table = field(default_factory=dict)
    ast_grep_seconds: float | None = None
    rerun_seconds: float | None = None

    def cell(self, feature: str, interface: str) -> Cell:
        """Empty if it was not measured."""
        return self.table[feature].cells.get(interface, []) if feature in self.table else []


def show_targets(measured: Measured) -> None:
    if measured.indexing:
        _show_indexing(measured, measured.indexing)
    _show_warm_queries(measured)
    for feature, label, figure, limit in (
        ("search", "median", median_ms, 1.5),
        ("search", "slowest", tail_ms, 1.5),
        ("ask", "median", median_ms, 2),
    ):
        if cell := measured.cell(feature, "CLI"):
            show(f"one-shot {feature}, {label}", figure(cell) / 1000, "s", limit=limit)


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
            show_ratio(
                f"{label} / compileall", built.seconds, indexing.compileall_seconds, "s", limit=time_limit
            )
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


def _show_warm_queries(measured: Measured) -> None:
    search_limit = next((limit for size, limit in SEARCH_LIMITS.items() if measured.functions >= size), None)

    def against_rg(label: str, feature: str, milliseconds: float, limit: float | None) -> None:
        rg = measured.table[feature].peer_ms
        show_ratio(f"{label} / rg", milliseconds, rg, "ms", limit=limit if search_limit else None)

    for feature, label, figure, limit in (
        ("search", "median", median_ms, search_limit),
        ("search", "tail", tail_ms, 1),
        ("search-several", "median", median_ms, search_limit),
        ("search-several", "tail", tail_ms, 1),
        ("search-neural", "median", median_ms, 10),
        ("search-neural", "tail", tail_ms, 10),
        ("ask", "median", median_ms, 0.5),
        ("context", "median", median_ms, 0.5),
    ):
        if cell := measured.cell(feature, "Python"):
            against_rg(f"warm {feature}, {label}", feature, figure(cell), limit)
    local, remote = (measured.cell("search", interface) for interface in ("Python", "gRPC"))
    if local and remote:
        added = median(far.seconds - near.seconds for near, far in zip(local, remote, strict=True))
        against_rg("what gRPC adds to a search", "search", 1000 * added, 0.03)
    if measured.ast_grep_seconds:
        for column, cell in measured.table["search"].cells.items():
            (seconds,) = {timing.seconds for timing in cell if timing.request.subject == HEAVIEST[0]}
            show_ratio(
                f"search {HEAVIEST[0][0]}, {column} / ast-grep", seconds, measured.ast_grep_seconds, "s"
            )
