"""Round off a story in a language with braces, where a gap in a short block saves the reader nothing."""

from idiomary.compiled import subroutine, wide
from idiomary.idioms.examples import statements, structure
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_SHORT_BLOCK, _SHORT_FUNCTION = 4, 9  # statements
_SHORT_LINE = 64  # characters, without white space
_ASSIGNMENT, _TRY, _FINALLY = map(label_id, (labels.ASSIGNMENT, labels.TRY, labels.FINALLY))
_CLASS, _FUNCTION, _MATCH = map(label_id, (labels.CLASS, labels.FUNCTION, labels.MATCH))


@subroutine
def round_off(nodes: Array, chosen: Array) -> None:
    """Enter each closure and anonymous class, show short bodies whole, and release what is acquired."""
    index = 1
    while index <= chosen[0]:
        statement = node = chosen[index]
        if structure.is_inline(nodes, statement) or nodes[statement]["label"] == _MATCH:
            statements.add_short_body(nodes, chosen, statement, wide(_SHORT_FUNCTION))
        elif structure.is_block(nodes, statement) and nodes[statement]["label"] != _CLASS:
            statements.add_short_body(nodes, chosen, statement, wide(_SHORT_BLOCK))
        _add_release(nodes, chosen, structure.next_after(nodes, statement))
        while node != NONE:
            if structure.is_closure(nodes, node):
                statements.add(chosen, node)
            elif nodes[node]["kind"] == kinds.DEFINITION:
                statements.add(chosen, wide(node + nodes[node]["flow"]))
            node = structure.next_part(nodes, statement, node)
        index += 1


@subroutine
def _add_release(nodes: Array, chosen: Array, block: int) -> None:
    """Add a `try` whose `finally` begins with something done to a value that the story shows."""
    if block == NONE or nodes[block]["label"] != _TRY:
        return
    clause = structure.last_in(nodes, block)
    while clause != NONE and nodes[clause]["label"] != _FINALLY:
        clause = structure.next_after(nodes, clause)
    release = NONE if clause == NONE else structure.first_in(nodes, clause)
    if release != NONE and statements.reads_chosen(nodes, chosen, release):
        statements.add(chosen, release)


@subroutine
def add_whole_function(nodes: Array, chosen: Array, larger: Array, statement: int) -> bool:
    """Make a larger story, with all of the function round a statement, if that function is short."""
    while nodes[statement]["kind"] != kinds.UNIT:
        statement -= nodes[statement]["parent"]
    larger[0] = 0
    if nodes[statement]["label"] == _FUNCTION and not structure.is_inline(nodes, statement):
        statements.add_short_body(nodes, larger, statement, wide(_SHORT_FUNCTION))
    if not larger[0]:
        return False
    statements.add(larger, statement)
    for index in range(1, chosen[0] + 1):
        statements.add(larger, chosen[index])
    return True


@subroutine
def fill_gaps(nodes: Array, chosen: Array) -> None:
    """Where a gap stands for one short line, show it, unless it interrupts the story.

    So is a line that gives a name its value just before it is read.
    """
    for index in range(1, chosen[0] + 1):
        statement = chosen[index]
        _fill(nodes, chosen, structure.next_after(nodes, statement))
        if nodes[statement]["slot"] == slots.BODY and nodes[statement]["kind"] != kinds.UNIT:
            before = links.follow(nodes, statement, wide(links.BEFORE), wide(NONE))
            if before != NONE and _is_plain_value(nodes, before) and _defines_chosen(nodes, chosen, before):
                statements.add(chosen, before)
        if structure.is_block(nodes, statement):
            _fill(nodes, chosen, structure.first_in(nodes, statement))


@subroutine
def _fill(nodes: Array, chosen: Array, line: int) -> None:
    if not structure.is_in_body(nodes, line) or structure.is_block(nodes, line):
        return
    holder, following = structure.holder_of(nodes, line), structure.next_after(nodes, line)
    if nodes[line]["length"] > _SHORT_LINE or nodes[holder]["label"] == _CLASS:
        return
    if not structure.is_in_body(nodes, following):
        is_wanted = statements.has(chosen, holder)
    else:
        is_related = statements.reads_chosen(nodes, chosen, line) or _defines_chosen(nodes, chosen, line)
        is_related |= _is_declaration(nodes, line)
        is_wanted = is_related and statements.has(chosen, following)
    if is_wanted:
        statements.add(chosen, line)


@subroutine
def _is_plain_value(nodes: Array, statement: int) -> bool:
    """Whether a statement is a short assignment to one variable, and reads no other."""
    node, bindings = statement, 0
    while node != NONE and nodes[node]["kind"] != kinds.VARIABLE and not structure.is_closure(nodes, node):
        bindings += int(nodes[node]["kind"] == kinds.BINDING)
        node = structure.next_part(nodes, statement, node)
    is_short = nodes[statement]["label"] == _ASSIGNMENT and nodes[statement]["length"] <= _SHORT_LINE
    return bool(is_short and node == NONE and bindings == 1)


@subroutine
def _is_declaration(nodes: Array, statement: int) -> bool:
    """Whether a statement declares a variable with no value, which is then given just below."""
    node = structure.next_part(nodes, statement, statement)
    while node != NONE and nodes[node]["slot"] != slots.VALUE:
        node = structure.next_part(nodes, statement, node)
    return node == NONE and nodes[statement]["label"] == _ASSIGNMENT


@subroutine
def _defines_chosen(nodes: Array, chosen: Array, statement: int) -> bool:
    node = statement
    while node != NONE:
        read = links.follow(nodes, node, wide(links.USE), wide(NONE))
        if read != NONE and statements.has(chosen, links.statement_of(nodes, read)):
            return True
        node = structure.next_part(nodes, statement, node)
    return False
