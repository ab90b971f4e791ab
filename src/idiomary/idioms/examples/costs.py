"""What an example costs its reader, judged from the graph before any source is read.

A plain line of 40 characters with one undefined name costs about one. The figures were settled by reading
examples, and checked by blind readings; each says what readers marked down.
"""

from typing import NamedTuple

from idiomary.compiled import subroutine, wide
from idiomary.idioms.examples import statements
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_LINE_LENGTH = 70  # without white space
_SHORT_NAME = 2
_LOCAL, _LONG_LITERAL = label_id(labels.LOCAL), label_id(labels.LONG_LITERAL)


class Costs(NamedTuple):
    line: float = 0.3
    character: float = 0.008
    overflow: float = 0.008  # for each character past a line's end
    own_characters: float = 0.5  # the part of those two that the API's own arguments are spared
    call: float = 0.25  # of anything else, which the reader must understand too
    operator: float = 0.08
    long_literal: float = 0.15
    undefined_name: float = 0.2
    short_name: float = 0.1  # says nothing of what it holds
    branch: float = 0.3  # a block's condition is seldom about the API
    gap: float = 0.4
    loose_exit: float = 0.35  # cannot be pasted just anywhere


@subroutine
def cost_of(nodes: Array, chosen: Array, anchor: int, costs: Costs) -> float:
    cost, outermost = 0.0, wide(NONE)
    for index in range(1, chosen[0] + 1):
        statement = chosen[index]
        cost += _cost_of_text(nodes, statement, anchor, costs) + _cost_of_parts(
            nodes, chosen, statement, costs
        )
        following = statements.next_after(nodes, statement)
        is_gap = statements.is_in_body(nodes, following) and not statements.has(chosen, following)
        if not statements.has(chosen, statements.holder_of(nodes, statement)):
            # At the top level, only what lies between two statements is a gap.
            is_gap = outermost != NONE and not _follows_any(nodes, chosen, statement)
            outermost = statement
        if is_gap:
            cost += costs.gap
        if statements.is_block(nodes, statement):
            first = statements.first_in(nodes, statement)
            if first == NONE or not statements.has(chosen, first):
                cost += costs.gap
            if nodes[statement]["kind"] == kinds.BLOCK:
                cost += costs.branch
        elif statements.is_exit(nodes, statement) and not _is_enclosed(nodes, chosen, statement):
            cost += costs.loose_exit
    return cost


@subroutine
def _follows_any(nodes: Array, chosen: Array, statement: int) -> bool:
    """Whether a statement is next to one that was chosen before it."""
    following = statements.next_after(nodes, statement)
    for index in range(1, chosen[0] + 1):
        if chosen[index] == statement:
            break
        if chosen[index] == following or statements.next_after(nodes, chosen[index]) == statement:
            return True
    return False


@subroutine
def _is_enclosed(nodes: Array, chosen: Array, statement: int) -> bool:
    return statements.has(chosen, statements.holder_of(nodes, statement))


@subroutine
def _cost_of_text(nodes: Array, statement: int, anchor: int, costs: Costs) -> float:
    length = float(nodes[statement]["length"])
    if statement <= anchor < statements.end_of(nodes, statement):
        length -= costs.own_characters * nodes[anchor]["length"]
    return costs.line + costs.character * length + costs.overflow * max(length - _LINE_LENGTH, 0)


@subroutine
def _cost_of_parts(nodes: Array, chosen: Array, statement: int, costs: Costs) -> float:
    cost, in_function = 0.0, statements.has(chosen, statements.unit_of(nodes, statement))
    for index in range(statement, statements.end_of(nodes, statement)):
        node = nodes[index]
        if node["kind"] == kinds.CALL:
            cost += costs.call
        elif node["kind"] == kinds.OPERATOR or node["kind"] == kinds.SUBSCRIPT:
            cost += costs.operator
        elif node["label"] == _LONG_LITERAL:
            cost += costs.long_literal
        elif node["kind"] == kinds.BINDING and node["length"] <= _SHORT_NAME:
            cost += costs.short_name
        elif node["label"] == _LOCAL and node["slot"] != slots.TARGET:
            binding = links.follow(nodes, index, wide(links.DEFINITION), wide(NONE))
            is_shown = (
                in_function if binding == NONE else statements.has(chosen, links.statement_of(nodes, binding))
            )
            if not is_shown:
                cost += costs.undefined_name + (costs.short_name if node["length"] <= _SHORT_NAME else 0)
    return cost
