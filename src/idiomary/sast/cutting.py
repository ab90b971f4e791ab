"""The outline of an excerpt: its statements in source order, nested as they were, with every gap marked.

A block stands for its header, and a definition goes by the root of its unit. Which statements go together is
decided before, in `idioms.examples.statements`; a language prints them.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Graph
from idiomary.sast.labels import label_id

_MATCH = label_id(labels.MATCH)
_MAX_SCANNED = 64  # statements; a longer body is taken to have a clause after it


class Row(NamedTuple):
    depth: int
    statement: int | None  # None where code is left out


def outline(graph: Graph, statements: Set[int]) -> list[Row]:
    inside: dict[int | None, list[int]] = defaultdict(list)
    for statement in sorted(statements, key=graph.span):
        holder = graph.parent(graph.in_body(statement))
        inside[holder if holder in statements else None].append(statement)

    def body(shown: list[int], expected: int | None, depth: int, *, is_whole: bool) -> Iterator[Row]:
        """`expected` comes next in the source. A whole body marks a gap at its end too."""
        is_gap = False
        for statement in shown:
            if is_gap or graph.in_body(statement) != expected:
                yield Row(depth, None)
            yield from block(statement, depth)
            expected, is_gap = graph.next_sibling(graph.in_body(statement)), lacks_clause(statement)
        if is_whole and (
            is_gap or not shown or (expected is not None and graph.slot(expected) == slots.BODY)
        ):
            yield Row(depth, None)

    def block(statement: int, depth: int) -> Iterator[Row]:
        yield Row(depth, statement)
        if graph.kind(statement) in (kinds.BLOCK, kinds.UNIT):
            is_match = graph.label(statement) == _MATCH  # its body is its clauses
            if not is_match:
                shown = [each for each in inside[statement] if graph.slot(each) == slots.BODY]
                yield from body(shown, _first_after_header(graph, statement), depth + 1, is_whole=True)
            for clause in inside[statement]:
                if graph.slot(clause) == slots.CLAUSE:
                    yield from block(clause, depth + 1 if is_match else depth)

    def lacks_clause(statement: int) -> bool:
        if graph.kind(statement) != kinds.BLOCK or not inside[statement]:
            return False
        following = graph.next_sibling(graph.in_body(inside[statement][-1]))
        for _ in range(_MAX_SCANNED):
            if following is None or graph.slot(following) == slots.CLAUSE:
                break
            following = graph.next_sibling(following)
        return following is not None

    rows = list(body(inside[None], graph.in_body(inside[None][0]), 0, is_whole=False))
    # One gap stands for the rest of every block that ends there.
    pairs = zip([rows[0], *rows], rows, strict=False)
    return [row for before, row in pairs if row.statement is not None or before.statement is not None]


def _first_after_header(graph: Graph, block: int) -> int | None:
    child = graph.first_child(block)
    while child is not None and graph.slot(child) > slots.CLAUSE:
        child = graph.next_sibling(child)
    return child
