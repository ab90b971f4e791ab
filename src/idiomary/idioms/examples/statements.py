"""Sets of statements, and what must be shown with them so that a cut does not change what code means.

A block or a definition stands here for its header alone, and a definition goes by the root of its unit. A set
is an array whose first item is its size, so that kernels allocate nothing.
"""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

CAPACITY = 64
_MAX_SCANNED = 64  # siblings or reads; more than that make no example anyway
_MAX_PASSED = 100_000  # statements of one body
_EXITS = tuple(map(label_id, (labels.RETURN, labels.RAISE, labels.BREAK, labels.CONTINUE)))
_RETURN, _RAISE = _EXITS[:2]
_IF, _ELSE, _TRY, _MATCH = map(label_id, (labels.IF, labels.ELSE, labels.TRY, labels.MATCH))
_CLASS, _FUNCTION = label_id(labels.CLASS), label_id(labels.FUNCTION)


@subroutine
def has(chosen: Array, statement: int) -> bool:
    for index in range(1, chosen[0] + 1):  # noqa: SIM110
        if chosen[index] == statement:
            return True
    return False


@subroutine
def add(chosen: Array, statement: int) -> None:
    if statement != NONE and not is_full(chosen) and not has(chosen, statement):
        chosen[0] += 1
        chosen[chosen[0]] = statement


@subroutine
def is_full(chosen: Array) -> bool:
    return bool(chosen[0] == CAPACITY - 1)


@subroutine
def holder_of(nodes: Array, statement: int) -> int:
    """The block or definition in which a statement stands. A module stands in none."""
    statement = _in_body(nodes, statement)
    return statement - nodes[statement]["parent"] if nodes[statement]["parent"] else NONE


@subroutine
def next_after(nodes: Array, statement: int) -> int:
    """The next statement of the same body or, after the last, each clause."""
    statement = _in_body(nodes, statement)
    return (
        links.statement_of(nodes, statement + nodes[statement]["sibling"])
        if nodes[statement]["sibling"]
        else NONE
    )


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
def is_exit(nodes: Array, statement: int) -> bool:
    return statement != NONE and nodes[statement]["label"] in _EXITS


@subroutine
def end_of(nodes: Array, statement: int) -> int:
    """Where a statement's own nodes end, or those of a header. Very long ones are not read in full."""
    end = statement + 1
    while end < min(len(nodes), statement + 2 * _MAX_SCANNED) and nodes[end]["slot"] > slots.CLAUSE:
        end += 1
    return end


@subroutine
def is_bound_in(nodes: Array, chosen: Array, read: int) -> bool:
    binding = links.follow(nodes, read, wide(links.DEFINITION), wide(NONE))
    return binding != NONE and has(chosen, links.statement_of(nodes, binding))


@kernel
def completed(nodes: Array, shown: Array) -> Array:
    """The statements of some nodes, and those that must go with them."""
    chosen = np.zeros(CAPACITY, np.int64)
    for node in shown:
        add(chosen, links.statement_of(nodes, wide(node)))
    complete(nodes, chosen)
    return chosen[1 : chosen[0] + 1]


@subroutine
def complete(nodes: Array, chosen: Array) -> None:
    """Add the blocks between the statements, a body for each block, its exit, and the guards on the way."""
    size = 0
    while size < chosen[0] and not is_full(chosen):
        size = chosen[0]
        top = _add_holders(nodes, chosen)
        for index in range(1, chosen[0] + 1):
            if is_block(nodes, chosen[index]):
                _fill(nodes, chosen, chosen[index])
            _add_guards(nodes, chosen, chosen[index])
        if size == chosen[0] and top != NONE and _needs_header(nodes, chosen, top):
            add(chosen, top)


@subroutine
def _in_body(nodes: Array, statement: int) -> int:
    return wide(statement + nodes[statement]["flow"]) if nodes[statement]["kind"] == kinds.UNIT else statement


@subroutine
def _child_towards(nodes: Array, block: int, statement: int) -> int:
    """The statement or clause of a block that is or holds another statement, if there is one."""
    while statement != NONE and holder_of(nodes, statement) != block:
        statement = holder_of(nodes, statement)
    return statement


@subroutine
def _add_holders(nodes: Array, chosen: Array) -> int:
    """Add the blocks below the innermost one that holds all the statements, and return that one."""
    top = holder_of(nodes, chosen[1])
    for index in range(2, chosen[0] + 1):
        while top != NONE and _child_towards(nodes, top, chosen[index]) == NONE:
            top = holder_of(nodes, top)
    for index in range(1, chosen[0] + 1):
        holder = holder_of(nodes, chosen[index])
        while holder != top and holder != NONE:
            add(chosen, holder)
            holder = holder_of(nodes, holder)
    return top


@subroutine
def _needs_header(nodes: Array, chosen: Array, top: int) -> bool:
    """Whether the statements would mean something else, or too little, without the block round them all."""
    label, count, returns = nodes[top]["label"], 0, False
    for index in range(1, chosen[0] + 1):
        statement = chosen[index]
        if holder_of(nodes, statement) == top:
            count += 1
            is_field = label == _CLASS and nodes[statement]["kind"] != kinds.UNIT
            is_guarded = nodes[statement]["label"] == _RAISE and nodes[top]["kind"] == kinds.BLOCK
            if nodes[statement]["slot"] == slots.CLAUSE or is_field or is_guarded:
                return True
        returns |= nodes[statement]["label"] == _RETURN and not has(chosen, unit_of(nodes, statement))
    if label == _CLASS:
        return count > 1
    # A whole function is shown as one, rather than as lines that return from nowhere.
    statement = first_in(nodes, top)
    while statement != NONE and has(chosen, statement):
        statement = next_after(nodes, statement)
    return label == _FUNCTION and returns and statement == NONE


@subroutine
def unit_of(nodes: Array, statement: int) -> int:
    while nodes[statement]["kind"] != kinds.UNIT:
        statement -= nodes[statement]["parent"]
    return statement


@subroutine
def _last_in(nodes: Array, block: int) -> int:
    last, statement = wide(NONE), first_in(nodes, block)
    for _ in range(_MAX_PASSED):
        if not is_in_body(nodes, statement):
            break
        last, statement = statement, next_after(nodes, statement)
    return last


@subroutine
def _fill(nodes: Array, chosen: Array, block: int) -> None:
    """Give a block a statement, the one that leaves it, and the clauses that it cannot do without."""
    first, last = first_in(nodes, block), _last_in(nodes, block)
    if is_exit(nodes, last) and (nodes[block]["kind"] == kinds.BLOCK or last == first):
        add(chosen, last)
    has_body, last_clause = False, wide(NONE)
    for index in range(1, chosen[0] + 1):
        if holder_of(nodes, chosen[index]) == block:
            if nodes[chosen[index]]["slot"] == slots.BODY:
                has_body = True
            else:
                last_clause = max(last_clause, chosen[index])
    if not has_body and last != NONE:
        add(chosen, _plainest_in(nodes, block))
    clause = first if last == NONE else next_after(nodes, last)
    if nodes[block]["label"] == _MATCH:
        add(chosen, clause)
    for _ in range(_MAX_SCANNED):
        if clause == NONE:
            break
        is_handler = nodes[block]["label"] == _TRY and nodes[clause]["label"] != _ELSE
        if clause < last_clause or is_handler or is_exit(nodes, _last_in(nodes, clause)):
            add(chosen, clause)
        clause = next_after(nodes, clause)


@subroutine
def _plainest_in(nodes: Array, block: int) -> int:
    """The first statement that reads what the header binds, or else the first."""
    for node in range(block + 1, end_of(nodes, block)):
        read = links.follow(nodes, node, wide(links.USE), wide(NONE))
        if read != NONE:
            statement = links.statement_of(nodes, read)
            if is_in_body(nodes, _child_towards(nodes, block, statement)):
                return statement
    return first_in(nodes, block)


@subroutine
def _add_guards(nodes: Array, chosen: Array, statement: int) -> None:
    """Up to the next chosen statement, add each test of a chosen value that may leave before it."""
    holder, end = holder_of(nodes, statement), wide(NONE)
    for index in range(1, chosen[0] + 1):
        if holder_of(nodes, chosen[index]) == holder:
            end = max(end, _in_body(nodes, chosen[index]))
    for _ in range(_MAX_SCANNED):
        statement = next_after(nodes, statement)
        if statement == NONE or _in_body(nodes, statement) >= end or has(chosen, statement):
            return
        if nodes[statement]["label"] == _IF and is_exit(nodes, _last_in(nodes, statement)):
            for node in range(statement + 1, end_of(nodes, statement)):
                if nodes[node]["kind"] == kinds.VARIABLE and is_bound_in(nodes, chosen, node):
                    add(chosen, statement)
