"""The table of features by interfaces, with what lies behind its cells."""

import textwrap
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.timing.figures import number
from benchmarks.timing.interfaces import QUERIES, Timing

ENOUGH_FOR_P99 = 100
SLOWEST_SHOWN = 3
ABSENT = "-"

Cell = list[Timing]


class Row(NamedTuple):
    peer: str
    peer_ms: float
    cells: dict[str, Cell]  # By column.


Table = dict[str, Row]  # By feature.


def median_ms(cell: Cell) -> float:
    return 1000 * median(timing.seconds for timing in cell)


def tail_ms(cell: Cell) -> float:
    """The p99, or the slowest of a few."""
    return 1000 * np.percentile(
        [timing.seconds for timing in cell], 99 if len(cell) >= ENOUGH_FOR_P99 else 100
    )


def show_table(table: Table, columns: Sequence[str]) -> None:
    print(f"\nMilliseconds: median / p99 (the slowest, of under {ENOUGH_FOR_P99} samples), and median / peer")
    lines = [["feature", "peer", *columns]]
    for feature, row in table.items():
        cells = (_figures(row.cells[column], row) if column in row.cells else ABSENT for column in columns)
        lines.append([feature, f"{row.peer} {number(row.peer_ms)}", *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(" | ".join(map(str.ljust, line, widths)).rstrip())
    print()


def show_slowest(table: Table) -> None:
    """Of each row's fullest cell. An empty answer is quick, so many of them would flatter the figures."""
    for feature, row in table.items():
        distinct = {column: set(cell) for column, cell in row.cells.items()}
        fullest = max(distinct, key=lambda column: len(distinct[column]))
        slowest = sorted(distinct[fullest], key=lambda timing: -timing.seconds)[:SLOWEST_SHOWN]
        if slowest[0].request.call not in QUERIES:
            continue
        empty = (
            f"{name} {sum(each.empty for each in cell)} of {len(cell)}" for name, cell in distinct.items()
        )
        print(f"{feature}, empty answers: {', '.join(empty)}")
        for request, seconds, _ in slowest:
            if subject := textwrap.shorten(" ".join([*request.flags, *request.words]), 90):
                print(f"  {1000 * seconds:8.1f} ms  {fullest}  {subject}")
    print()


def _figures(cell: Cell, row: Row) -> str:
    ratio = median_ms(cell) / row.peer_ms
    return f"{number(median_ms(cell))} / {number(tail_ms(cell))}  {number(ratio)}x"
