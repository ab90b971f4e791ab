"""Sets of statements, and what must be shown with them so that a cut does not change what code means.

A block or a definition stands here for its header alone. A set is an array whose first item is its size, so
that kernels allocate nothing.
"""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.examples.structure import (
    first_in,
    function_of,
    holder_of,
    in_body,
    is_block,
    is_closure,
    is_error_check,
    is_exit,
    is_in_body,
    last_in,
    next_after,
    next_part,
)
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment
from idiomary.store.sharding.steps import on_owner

CAPACITY = 64
_MAX_SCANNED = 64  # siblings or reads; more than that make no example anyway
_NODES_PER_STATEMENT = 10  # of a body that is short
_SHORT_HANDLER = 4  # statements
_RETURN, _RAISE, _DEFER = map(label_id, (labels.RETURN, labels.RAISE, labels.DEFER))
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
def copy(chosen: Array, target: Array) -> None:
    for index in range(chosen[0] + 1):
        target[index] = chosen[index]


@subroutine
def is_full(chosen: Array) -> bool:
    return bool(chosen[0] == CAPACITY - 1)


@subroutine
def is_bound_in(nodes: Array, chosen: Array, read: int) -> bool:
    binding = links.follow(nodes, read, wide(links.DEFINITION), wide(NONE))
    return binding != NONE and has(chosen, links.statement_of(nodes, binding))


@on_owner
def completed_in(segment: Segment, shown: Array) -> list[int]:
    return list(completed(segment.nodes, shown.astype(np.int64)).tolist())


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
    """Add the blocks between the statements, a body and an exit for each, guards, and clean-up."""
    size = 0
    while size < chosen[0] and not is_full(chosen):
        size = chosen[0]
        top = _add_holders(nodes, chosen)
        for index in range(1, chosen[0] + 1):
            if is_block(nodes, chosen[index]):
                _fill(nodes, chosen, chosen[index])
            _add_guards(nodes, chosen, chosen[index])
            _add_aftermath(nodes, chosen, chosen[index])
        if size == chosen[0] and top != NONE and _needs_header(nodes, chosen, top):
            add(chosen, top)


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
            is_part = nodes[in_body(nodes, statement)]["slot"] != slots.BODY
            if is_part or is_field or is_guarded or is_error_check(nodes, top):
                return True
        returns |= nodes[statement]["label"] == _RETURN and not has(chosen, function_of(nodes, statement))
    if label == _CLASS:
        return count > 1
    # A whole function is shown as one, rather than as lines that return from nowhere.
    statement = first_in(nodes, top)
    while statement != NONE and has(chosen, statement):
        statement = next_after(nodes, statement)
    return label == _FUNCTION and returns and statement == NONE


@subroutine
def _fill(nodes: Array, chosen: Array, block: int) -> None:
    """Give a block a statement, the one that leaves it, and the clauses that it cannot do without."""
    first, last = first_in(nodes, block), last_in(nodes, block)
    if is_exit(nodes, last) and (nodes[block]["kind"] == kinds.BLOCK or last == first):
        add(chosen, last)
        if is_closure(nodes, block) and not _has_other(nodes, chosen, block, last):
            add(chosen, _plainest_in(nodes, block))
    if is_error_check(nodes, block):
        add_short_body(nodes, chosen, block, wide(_SHORT_HANDLER))
    has_body, last_clause = False, wide(NONE)
    for index in range(1, chosen[0] + 1):
        if holder_of(nodes, chosen[index]) == block:
            if nodes[chosen[index]]["slot"] == slots.BODY:
                has_body = True
            elif nodes[chosen[index]]["slot"] == slots.CLAUSE:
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
        if clause < last_clause or is_handler or is_exit(nodes, last_in(nodes, clause)):
            add(chosen, clause)
        clause = next_after(nodes, clause)


@subroutine
def _has_other(nodes: Array, chosen: Array, block: int, statement: int) -> bool:
    for index in range(1, chosen[0] + 1):
        if chosen[index] != statement and holder_of(nodes, chosen[index]) == block:
            return True
    return False


@subroutine
def _plainest_in(nodes: Array, block: int) -> int:
    """The first statement that reads what the header binds, or else the first."""
    node = next_part(nodes, block, block)
    while node != NONE:
        read = links.follow(nodes, node, wide(links.USE), wide(NONE))
        if read != NONE:
            statement = links.statement_of(nodes, read)
            if is_in_body(nodes, _child_towards(nodes, block, statement)):
                return statement
        node = next_part(nodes, block, node)
    return first_in(nodes, block)


@subroutine
def _add_guards(nodes: Array, chosen: Array, statement: int) -> None:
    """Up to the next chosen statement, add each test of a chosen value that may leave before it."""
    holder, end = holder_of(nodes, statement), wide(NONE)
    for index in range(1, chosen[0] + 1):
        if holder_of(nodes, chosen[index]) == holder:
            end = max(end, in_body(nodes, chosen[index]))
    for _ in range(_MAX_SCANNED):
        statement = next_after(nodes, statement)
        if statement == NONE or in_body(nodes, statement) >= end or has(chosen, statement):
            return
        is_guard = nodes[statement]["label"] == _IF and is_exit(nodes, last_in(nodes, statement))
        if is_guard and reads_chosen(nodes, chosen, statement):
            add(chosen, statement)


@subroutine
def reads_chosen(nodes: Array, chosen: Array, statement: int) -> bool:
    node = statement
    while node != NONE:
        if nodes[node]["kind"] == kinds.VARIABLE and is_bound_in(nodes, chosen, node):
            return True
        node = next_part(nodes, statement, node)
    return False


@subroutine
def _add_aftermath(nodes: Array, chosen: Array, statement: int) -> None:
    """Add the check of a statement's error, or the deferred release of its result, if that comes next."""
    following = next_after(nodes, statement)
    if following == NONE:
        return
    if is_error_check(nodes, following):
        has_own_call = nodes[following + 1]["kind"] == kinds.STATEMENT
        if not has_own_call and reads_chosen(nodes, chosen, following):
            add(chosen, following)
    elif nodes[following]["label"] == _DEFER and reads_chosen(nodes, chosen, following):
        add(chosen, following)


@subroutine
def add_short_body(nodes: Array, chosen: Array, block: int, most: int) -> None:
    """Add all that a block or a function holds, if that is few statements and nodes."""
    end, count = block + 1, 0
    while end < len(nodes) and nodes[end]["kind"] != kinds.UNIT and end - nodes[end]["parent"] >= block:
        if nodes[end]["slot"] <= slots.CLAUSE:
            count += 1
        if count > most or end - block > _NODES_PER_STATEMENT * most:
            return
        end += 1
    for node in range(block + 1, end):
        if nodes[node]["slot"] <= slots.CLAUSE:
            add(chosen, links.statement_of(nodes, node))
