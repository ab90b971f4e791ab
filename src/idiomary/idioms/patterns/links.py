"""The edges that a pattern may follow. This is their one definition, for growing and for matching alike."""

from idiomary.compiled import inlined, subroutine
from idiomary.sast import kinds, slots
from idiomary.sast.graph import Array

CHILD = 0  # down the syntax tree
PARENT = 1  # up it, within one statement
DEFINITION = 2  # from a read of a variable to its binding
USE = 3  # from a binding to a read
PEER = 4  # from a read to another read of the same value
ENCLOSING = 5  # to the block in whose body a node stands
AFTER = 6  # to one of the next statements in the same body
BEFORE = 7
TWIN = 8  # between the statement that defines a function or class and the root of its unit
ROOT = 9  # no edge: the pattern starts anew at a use of a queried API
COUNT = 9

NEARBY_STATEMENTS = 3
NONE = -1
_MAX_PASSED = 4096  # reads of one variable


@subroutine
def statement_of(nodes: Array, node: int) -> int:
    """The statement, or the header of a block or a clause, that a node is part of.

    A definition goes by the root of its unit.
    """
    while nodes[node]["slot"] > slots.CLAUSE:
        node -= nodes[node]["parent"]
    return node + int(nodes[node]["flow"]) if nodes[node]["kind"] == kinds.DEFINITION else node


@inlined
def slot_of(nodes: Array, origin: int, link: int, target: int) -> int:
    """The slot that an edge carries. Only syntax edges have one."""
    if link == CHILD:
        return int(nodes[target]["slot"])
    return int(nodes[origin]["slot"]) if link == PARENT else 0


@inlined
def is_flow(link: int) -> bool:
    return DEFINITION <= link <= PEER


@inlined
def follow(nodes: Array, origin: int, link: int, previous: int) -> int:
    """The next node that `link` leads to from `origin`, after `previous`; both are NONE at the ends.

    It gives up on a variable's binding that lies too far round the ring. `advance` misses nothing.
    """
    for _ in range(_MAX_PASSED):
        previous = advance(nodes, origin, link, previous)
        if previous == NONE or ends_at(nodes, link, previous):
            return previous
    return NONE


@inlined
def ends_at(nodes: Array, link: int, node: int) -> bool:
    """Whether a node that `advance` gave is an end of the link, and not just on the way to one."""
    return not is_flow(link) or nodes[node]["kind"] == (
        kinds.BINDING if link == DEFINITION else kinds.VARIABLE
    )


@inlined
def advance(nodes: Array, origin: int, link: int, previous: int) -> int:
    """Like `follow`, but it goes round a variable's ring one node at a time."""
    if link == CHILD:
        if previous != NONE:
            return _next_sibling(nodes, previous)
        return origin + 1 if origin + 1 < len(nodes) and nodes[origin + 1]["parent"] == 1 else NONE
    if link == PARENT:
        inside = previous == NONE and nodes[origin]["slot"] != slots.BODY
        return origin - int(nodes[origin]["parent"]) if inside else NONE
    if link <= PEER:
        return _round_ring(nodes, origin, link, previous)
    if link == TWIN:
        has_twin = nodes[origin]["kind"] in (kinds.UNIT, kinds.DEFINITION) and nodes[origin]["flow"] != 0
        return origin + int(nodes[origin]["flow"]) if has_twin and previous == NONE else NONE
    statement = origin
    while nodes[statement]["slot"] != slots.BODY:
        statement -= nodes[statement]["parent"]
    block = statement - int(nodes[statement]["parent"])
    if link == ENCLOSING:
        return block if previous == NONE and nodes[block]["kind"] != kinds.UNIT else NONE
    passed = previous == NONE
    for _ in range(NEARBY_STATEMENTS):
        statement = _next_sibling(nodes, statement) if link == AFTER else _previous_sibling(nodes, statement)
        if statement == NONE or nodes[statement]["slot"] != slots.BODY:
            break
        if passed:
            return statement
        passed = statement == previous
    return NONE


@inlined
def _round_ring(nodes: Array, origin: int, link: int, previous: int) -> int:
    if nodes[origin]["kind"] != (kinds.BINDING if link == USE else kinds.VARIABLE):
        return NONE
    node = origin if previous == NONE else previous
    if link == DEFINITION and nodes[node]["kind"] == kinds.BINDING:  # a ring has at most one
        return NONE
    node += nodes[node]["flow"]
    return NONE if node == origin else node


@inlined
def _next_sibling(nodes: Array, node: int) -> int:
    return node + int(nodes[node]["sibling"]) if nodes[node]["sibling"] else NONE


@subroutine
def _previous_sibling(nodes: Array, node: int) -> int:
    parent = node - nodes[node]["parent"]
    sibling = node - 1
    if sibling <= parent:
        return NONE
    while sibling - nodes[sibling]["parent"] != parent:
        sibling -= nodes[sibling]["parent"]
    return sibling
