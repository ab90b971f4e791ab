"""How statements lie among each other: what holds one, what follows it, and what it holds.

A definition goes by the root of its unit. A closure is a block that the statement round it holds.
"""

from idiomary.compiled import subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_MAX_NODES = 128  # that are read of one statement
_MAX_PASSED = 100_000  # statements of one body
_EXITS = tuple(map(label_id, (labels.RETURN, labels.RAISE, labels.BREAK, labels.CONTINUE)))
_CLOSURE, _ERROR_CHECK = label_id(labels.CLOSURE), label_id(labels.ERROR_CHECK)


@subroutine
def holder_of(nodes: Array, statement: int) -> int:
    """The block or definition in which a statement stands, or a closure's statement. A module has none."""
    node = in_body(nodes, statement)
    if not nodes[node]["parent"]:
        return NONE
    node -= nodes[node]["parent"]
    while nodes[node]["slot"] > slots.CLAUSE and nodes[node]["kind"] != kinds.BLOCK:
        node -= nodes[node]["parent"]
    return wide(node)


@subroutine
def next_after(nodes: Array, statement: int) -> int:
    """The next statement of the same body or, after the last, each clause."""
    statement = in_body(nodes, statement)
    if not nodes[statement]["sibling"] or nodes[statement]["slot"] > slots.CLAUSE:
        return NONE
    following = statement + nodes[statement]["sibling"]
    return links.statement_of(nodes, following) if nodes[following]["slot"] <= slots.CLAUSE else NONE


@subroutine
def first_in(nodes: Array, block: int) -> int:
    child = links.follow(nodes, block, wide(links.CHILD), wide(NONE))
    while child != NONE and nodes[child]["slot"] > slots.CLAUSE:
        child = links.follow(nodes, block, wide(links.CHILD), child)
    return NONE if child == NONE else links.statement_of(nodes, child)


@subroutine
def is_in_body(nodes: Array, statement: int) -> bool:
    return statement != NONE and nodes[statement]["slot"] == slots.BODY


@subroutine
def is_block(nodes: Array, statement: int) -> bool:
    return bool(nodes[statement]["kind"] == kinds.BLOCK or nodes[statement]["kind"] == kinds.UNIT)


@subroutine
def is_closure(nodes: Array, node: int) -> bool:
    return bool(nodes[node]["label"] == _CLOSURE)


@subroutine
def is_inline(nodes: Array, statement: int) -> bool:
    """Whether a block is a closure, or a definition that is part of an expression, or a method of one."""
    if nodes[statement]["kind"] != kinds.UNIT:
        return is_closure(nodes, statement)
    definition = in_body(nodes, statement)
    holder = definition - nodes[definition]["parent"]
    is_method = nodes[holder]["kind"] == kinds.UNIT and nodes[in_body(nodes, holder)]["slot"] > slots.CLAUSE
    return bool(is_method or nodes[definition]["slot"] > slots.CLAUSE)


@subroutine
def is_error_check(nodes: Array, statement: int) -> bool:
    return statement != NONE and nodes[statement]["label"] == _ERROR_CHECK


@subroutine
def is_exit(nodes: Array, statement: int) -> bool:
    return statement != NONE and nodes[statement]["label"] in _EXITS


@subroutine
def next_part(nodes: Array, statement: int, node: int) -> int:
    """The next of a statement's own nodes, or of a header's. Very long ones are not read in full."""
    if node + 1 < len(nodes) and nodes[node + 1]["slot"] > slots.CLAUSE:
        following = node + 1
        if following - nodes[following]["parent"] >= statement:
            return following if following < statement + _MAX_NODES else NONE
    while node != statement:  # past the body of a closure
        following = node + nodes[node]["sibling"]
        if following != node and nodes[following]["slot"] > slots.CLAUSE:
            return following if following < statement + _MAX_NODES else NONE
        node -= nodes[node]["parent"]
    return NONE


@subroutine
def in_body(nodes: Array, statement: int) -> int:
    """For a unit, the statement that defines it. That lies before it, so every climb comes to an end."""
    is_unit = nodes[statement]["kind"] == kinds.UNIT
    return wide(statement + min(nodes[statement]["flow"], 0)) if is_unit else statement


@subroutine
def function_of(nodes: Array, statement: int) -> int:
    """The innermost unit or closure."""
    while nodes[statement]["kind"] != kinds.UNIT and not is_closure(nodes, statement):
        statement -= nodes[statement]["parent"]
    return statement


@subroutine
def last_in(nodes: Array, block: int) -> int:
    last, statement = wide(NONE), first_in(nodes, block)
    for _ in range(_MAX_PASSED):
        if not is_in_body(nodes, statement):
            break
        last, statement = statement, next_after(nodes, statement)
    return last
