"""What an example costs its reader, judged from the graph before any source is read.

A plain line with one call and two undefined names costs about two. The figures were settled by reading
examples, and checked by blind readings; each says what readers marked down.
"""

from typing import NamedTuple

from idiomary.compiled import subroutine, wide
from idiomary.idioms.examples import statements, structure
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_LINE_LENGTH = 70  # without white space
_SHORT_NAME = 3
_LOCAL, _LONG_LITERAL = label_id(labels.LOCAL), label_id(labels.LONG_LITERAL)
_FUNCTION, _CLASS, _WITH = map(label_id, (labels.FUNCTION, labels.CLASS, labels.WITH))
_MAX_WRAPPING = 16
_AT_A_GLANCE = 8  # statements
_STATEMENTS = (kinds.STATEMENT, kinds.BLOCK, kinds.UNIT)
_DECLARING = (kinds.STATEMENT, kinds.BLOCK)
_OPERATIONS = (kinds.OPERATOR, kinds.SUBSCRIPT, kinds.ATTRIBUTE)


class Costs(NamedTuple):
    line: float = 0.2
    character: float = 0.007
    overflow: float = 0.008  # for each character past a line's end
    own_arguments: float = 0.5  # the part of those two that the API's own arguments pay
    signature: float = 0.5  # the part that a definition's header pays, since readers skim it
    call: float = 0.6  # of anything else, which the reader must understand too
    operator: float = 0.3  # or a subscript, or an attribute
    wrapping: float = 0.2  # for each expression round the API, apart from an assignment
    annotation: float = 4.0  # names the API without showing anything of it
    long_literal: float = 0.1
    undefined_name: float = 0.5
    short_name: float = 0.18  # says nothing of what it holds
    branch: float = 0.7  # a block's condition is seldom about the API
    gap: float = 1.0
    open_end: float = 0.3  # of a block whose last statements are left out
    unfinished: float = 2.0  # the same, of a function in a story that is about definitions
    error_check: float = 0.25  # the part of its cost that one pays, since readers expect it and skim it
    error_checked: float = 1.8  # is repaid if the use's own error is
    callback: float = 0.35  # the part that a statement pays in a closure of the use's own statement
    callback_shown: float = 1.5  # is repaid for each, since it shows what a mere name would not
    unfinished_callback: float = 3.5  # for each gap in one
    declaration: float = 4.0  # as `annotation`, for the type of a variable
    no_body: float = 0.0  # of a function that is only declared
    enclosing_class: float = 0.0  # that is shown only because it holds several parts of a story
    crowding: float = 0.0  # for each statement past those that a reader takes in at once
    loose_exit: float = 0.4  # cannot be pasted just anywhere; twice this if nothing says when it is taken


# Declared types and error handling make the same story longer here.
COSTS_WITH_BRACES = Costs(
    character=0.005,
    overflow=0.005,
    call=0.5,
    operator=0.2,
    wrapping=0.15,
    annotation=3.0,
    declaration=1.5,
    no_body=3.0,
    short_name=0.05,
    branch=0.5,
    enclosing_class=2.5,
    crowding=0.6,
    gap=1.3,
    open_end=0.9,
)


@subroutine
def cost_of(nodes: Array, chosen: Array, anchor: int, costs: Costs) -> float:
    cost = _cost_of_position(nodes, anchor, costs) - costs.gap  # the first statement follows none
    lines, home = chosen[0], links.statement_of(nodes, anchor)
    check = home if structure.is_error_check(nodes, home) else structure.next_after(nodes, home)
    if structure.is_error_check(nodes, check) and statements.has(chosen, check):
        cost -= costs.error_checked
    for index in range(1, chosen[0] + 1):
        statement = chosen[index]
        own = _cost_of_statement(nodes, chosen, statement, anchor, costs)
        if _is_routine(nodes, statement, anchor):
            own, lines = own * costs.error_check, lines - 1
        elif _is_callback(nodes, structure.function_of(nodes, statement), anchor):
            own *= costs.callback
            if structure.is_inline(nodes, statement) and nodes[statement]["label"] != _CLASS:
                own -= costs.callback_shown if structure.first_in(nodes, statement) != NONE else 0.0
        cost += own
        cost += _cost_of_gaps(nodes, chosen, statement, anchor, costs)
    return cost + costs.crowding * max(lines - _AT_A_GLANCE, 0)


@subroutine
def _is_callback(nodes: Array, function: int, anchor: int) -> bool:
    """Whether a function is written out in the use's own statement."""
    if not structure.is_inline(nodes, function):
        return False
    holder = structure.holder_of(nodes, function)
    if nodes[holder]["label"] == _CLASS:
        holder = structure.holder_of(nodes, holder)
    return holder == links.statement_of(nodes, anchor)


@subroutine
def _is_subject(nodes: Array, class_: int, anchor: int) -> bool:
    """Whether a class is what the use defines, or a part of an expression."""
    is_overriding = nodes[anchor]["kind"] == kinds.UNIT
    return is_overriding or class_ == links.statement_of(nodes, anchor) or structure.is_inline(nodes, class_)


@subroutine
def _is_routine(nodes: Array, statement: int, anchor: int) -> bool:
    """Whether a statement checks an error or handles it, and is not the use's own."""
    is_check = structure.is_error_check(nodes, statement) and nodes[statement + 1]["kind"] != kinds.STATEMENT
    is_handling = structure.is_error_check(nodes, structure.holder_of(nodes, statement))
    return (is_check or is_handling) and statement != links.statement_of(nodes, anchor)


@subroutine
def _cost_of_statement(nodes: Array, chosen: Array, statement: int, anchor: int, costs: Costs) -> float:
    if structure.is_closure(nodes, statement):  # its header is part of another statement
        return 0.0
    cost = _cost_of_text(nodes, statement, anchor, costs) + _cost_of_parts(nodes, chosen, statement, costs)
    if nodes[statement]["label"] == _FUNCTION and structure.first_in(nodes, statement) == NONE:
        return cost + costs.no_body
    if nodes[statement]["label"] == _CLASS and not _is_subject(nodes, statement, anchor):
        return cost + costs.enclosing_class
    if nodes[statement]["kind"] == kinds.BLOCK:
        is_plain = nodes[statement]["label"] == _WITH or structure.is_error_check(nodes, statement)
        return cost if is_plain else cost + costs.branch
    if structure.is_exit(nodes, statement) and not statements.has(
        chosen, structure.function_of(nodes, statement)
    ):
        is_enclosed = statements.has(chosen, structure.holder_of(nodes, statement))
        cost += costs.loose_exit if is_enclosed else 2 * costs.loose_exit
    return cost


@subroutine
def _cost_of_gaps(nodes: Array, chosen: Array, statement: int, anchor: int, costs: Costs) -> float:
    """Each statement pays for a gap before it, and is repaid if another leads straight to it."""
    holder, following = structure.holder_of(nodes, statement), structure.next_after(nodes, statement)
    cost = costs.gap if nodes[structure.in_body(nodes, statement)]["slot"] == slots.BODY else 0.0
    if structure.is_in_body(nodes, following) and statements.has(chosen, following):
        cost -= costs.gap
    elif structure.is_in_body(nodes, following) and statements.has(chosen, holder):
        is_definition = nodes[links.statement_of(nodes, anchor)]["kind"] == kinds.UNIT
        if _is_callback(nodes, structure.function_of(nodes, holder), anchor):
            cost += costs.unfinished_callback
        elif structure.is_inline(nodes, holder) or (is_definition and nodes[holder]["label"] == _FUNCTION):
            cost += costs.unfinished
        else:
            cost += costs.open_end
    if structure.is_block(nodes, statement):
        first = structure.first_in(nodes, statement)
        if structure.is_in_body(nodes, first) and statements.has(chosen, first):
            cost -= costs.gap
    return cost


@subroutine
def _cost_of_position(nodes: Array, anchor: int, costs: Costs) -> float:
    cost, node = 0.0, anchor
    for _ in range(_MAX_WRAPPING):
        if nodes[node]["slot"] == slots.SIGNATURE:
            is_variable = nodes[node - nodes[node]["parent"]]["kind"] in _DECLARING
            return cost + (costs.declaration if is_variable and node == anchor else costs.annotation)
        if nodes[node]["slot"] <= slots.CLAUSE:
            break
        node -= nodes[node]["parent"]
        if nodes[node]["kind"] not in _STATEMENTS:
            cost += costs.wrapping
    return cost


@subroutine
def _cost_of_text(nodes: Array, statement: int, anchor: int, costs: Costs) -> float:
    length, node, has_anchor, has_closure = float(nodes[statement]["length"]), statement, False, False
    while node != NONE:
        has_anchor |= node == anchor
        has_closure |= structure.is_closure(nodes, node) or nodes[node]["kind"] == kinds.DEFINITION
        node = structure.next_part(nodes, statement, node)
    if has_closure:  # whose body pays for itself
        length = min(length, _LINE_LENGTH)
    elif has_anchor:
        length -= (1 - costs.own_arguments) * nodes[anchor]["length"]
    cost = costs.line + costs.character * length + costs.overflow * max(length - _LINE_LENGTH, 0)
    return cost * costs.signature if nodes[statement]["kind"] == kinds.UNIT else cost


@subroutine
def _cost_of_parts(nodes: Array, chosen: Array, statement: int, costs: Costs) -> float:
    cost, in_function = 0.0, statements.has(chosen, structure.function_of(nodes, statement))
    index = statement
    while index != NONE:
        node = nodes[index]
        if nodes[statement]["kind"] == kinds.UNIT and node["slot"] == slots.SIGNATURE:
            break
        if node["kind"] == kinds.CALL:
            cost += costs.call
        elif node["kind"] in _OPERATIONS:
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
        index = structure.next_part(nodes, statement, index)
    return cost
