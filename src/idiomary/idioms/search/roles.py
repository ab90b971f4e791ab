"""The roles that code near a use can play in its story, and the edges that lead from one role to the next.

A story makes the inputs, uses the API, does something with the result, and cleans up. `EDGES` is an
automaton over the graph's edges that reaches the code of each part, and `importance` says which of the nodes
that it reaches tell the reader something. The others are only the way there.
"""

from collections.abc import Sequence
from typing import NamedTuple

from idiomary.compiled import subroutine
from idiomary.idioms.patterns.links import (
    AFTER,
    BEFORE,
    CHILD,
    DEFINITION,
    ENCLOSING,
    PARENT,
    PEER,
    TWIN,
    USE,
)
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array
from idiomary.sast.kinds import (
    BINDING,
    BLOCK,
    CALL,
    COLLECTION,
    NAME,
    OPERATOR,
    SUBSCRIPT,
)
from idiomary.sast.labels import label_id

(
    NO_ROLE,
    API,  # a use of a queried API
    # What goes in, as in `conn = connect(uri=u); conn.cursor(name=x)` for `.cursor`.
    KEYWORD,  # name=
    ARGUMENT,  # x
    ADDRESS,  # the `&` before one
    SUBJECT,  # conn
    SOURCE,  # the binding of `conn` or `x`, and its statement
    INPUT,  # connect()
    OPTION,  # uri=, or a keyword of a step
    # What comes out, as in `conn = connect(); cursor = conn.cursor(); cursor.execute()` for `connect`.
    CARRIER,  # an assignment, `with` or `await` that passes the result on as it is
    TARGET,  # conn =
    READ,  # conn
    STEP,  # .cursor(), or an attribute or subscript of the result
    INDEXING,  # a subscript of or by the API itself, whose indices are as good as arguments
    PASSING,  # a keyword or a tuple in which the result is passed
    CONSUMER,  # a call, a subscript or a statement that takes the result
    OPERATION,  # an operator that does
    HEADER,  # a block whose header does
    LATER_CARRIER,  # these four are the same again, from `cursor =` to `.execute()`
    LATER_TARGET,
    LATER_READ,
    LATER_STEP,
    # What else happens there.
    SUBJECT_READ,  # another read of the subject
    SIBLING,  # the method that is called on it
    ARGUMENT_READ,
    SURROUNDING,  # a block round the use, a statement beside it, or a part of either
    TRIED,  # the block whose clause names the API
    NEARBY,  # a call or a name in any of those
    # A definition that the API decorates, is a base of, or is overridden by.
    DEFINED,
    MEMBER,  # a definition in its body
    METHOD,  # that one's unit
    BODY,  # any other statement in either
    BODY_PART,
    DEFINING,  # its own statement
    SEQUEL,  # one that follows
    COUNT,
) = range(36)

# A node's shape is its kind, except for these.
WITH, AWAIT, ASSIGNMENT, POINTER, SHAPES = range(kinds.COUNT, kinds.COUNT + 5)
_WITH, _AWAIT, _ASSIGNMENT = map(label_id, (labels.WITH, labels.AWAIT, labels.ASSIGNMENT))
_POINTER = label_id("&#")

_POSITIONS = range(slots.FIRST, slots.LAST + 1)
_OPERAND = (slots.VALUE, slots.FIRST)
_UNPACKED = (slots.TARGET, *_POSITIONS)
_RESULT, _LATER_RESULT = (API, CARRIER, READ), (STEP, INDEXING, LATER_CARRIER, LATER_READ)


class Edge(NamedTuple):
    """From a node in one of some roles, a link leads to a node in another role."""

    origins: Sequence[int]
    link: int
    role: int
    slots: Sequence[int] = range(slots.LAST + 1)
    shapes: Sequence[int] = range(SHAPES)  # of the node that it leads to


def _statements(origins: Sequence[int], link: int) -> list[Edge]:
    structure = (kinds.STATEMENT, ASSIGNMENT, AWAIT, BLOCK, WITH)
    return [
        Edge(origins, link, SURROUNDING, [slots.BODY], structure),
        Edge(origins, link, NEARBY, [slots.BODY], [CALL]),
    ]


# A node keeps the first role that it gets, so data flow goes before mere nearness. Within a phase, a later
# edge overrules an earlier one.
EDGES = (
    [
        Edge([API, INDEXING], CHILD, ARGUMENT, [*_POSITIONS, slots.KEYWORD]),
        Edge([API, ARGUMENT], CHILD, KEYWORD, [slots.KEYWORD], [kinds.KEYWORD]),
        Edge([KEYWORD], CHILD, ARGUMENT),
        Edge([API], CHILD, SUBJECT, [slots.RECEIVER], [kinds.VARIABLE]),
        Edge([API], CHILD, INPUT, [slots.RECEIVER], [CALL]),
        Edge([API, ARGUMENT, SUBJECT], DEFINITION, SOURCE),
        Edge([SOURCE], PARENT, SOURCE, _UNPACKED),
        Edge([SOURCE], CHILD, INPUT, [slots.VALUE]),
        Edge([*_RESULT, PASSING], PARENT, CONSUMER),
        Edge(_RESULT, PARENT, OPERATION, shapes=[OPERATOR]),
        Edge(_RESULT, PARENT, PASSING, shapes=[kinds.KEYWORD]),
        Edge([API], PARENT, PASSING, shapes=[COLLECTION]),
        Edge(_RESULT, PARENT, STEP, [slots.RECEIVER]),
        Edge([API], PARENT, INDEXING, shapes=[SUBSCRIPT]),
        Edge([*_RESULT, OPERATION, PASSING], PARENT, HEADER, [slots.VALUE], [BLOCK, WITH]),
        Edge(_RESULT, PARENT, CARRIER, _OPERAND, [ASSIGNMENT, AWAIT]),
        Edge([API, CARRIER], PARENT, CARRIER, [slots.VALUE], [WITH]),
        Edge([API], PARENT, DEFINED, [slots.DECORATOR], [kinds.UNIT]),
        Edge([CARRIER, TARGET], CHILD, TARGET, _UNPACKED, [BINDING, COLLECTION]),
        Edge([TARGET], USE, READ),
        Edge(_LATER_RESULT, PARENT, LATER_STEP, [slots.RECEIVER]),
        Edge(_LATER_RESULT, PARENT, LATER_CARRIER, _OPERAND, [ASSIGNMENT, AWAIT, WITH]),
        Edge([HEADER, LATER_CARRIER, LATER_TARGET], CHILD, LATER_TARGET, _UNPACKED, [BINDING, COLLECTION]),
        Edge([LATER_TARGET], USE, LATER_READ),
    ],
    [
        Edge([SUBJECT], PEER, SUBJECT_READ),
        Edge([SUBJECT_READ], PARENT, SIBLING, [slots.RECEIVER], [CALL]),
        Edge([API], ENCLOSING, SURROUNDING),
        Edge([HEADER], PARENT, TRIED, [slots.CLAUSE]),
        *_statements([CARRIER, HEADER, TRIED], CHILD),
        Edge([SURROUNDING], CHILD, SURROUNDING, [*_OPERAND, slots.CLAUSE], [OPERATOR, AWAIT, BLOCK]),
        Edge([SURROUNDING], CHILD, NEARBY, _OPERAND, [CALL, NAME]),
        Edge([API, ARGUMENT, DEFINED, METHOD, BODY], CHILD, BODY, [slots.BODY, slots.CLAUSE]),
        Edge([API, DEFINED], CHILD, MEMBER, [slots.BODY], [kinds.DEFINITION]),
        Edge([MEMBER], TWIN, METHOD),
        Edge([BODY, BODY_PART], CHILD, BODY_PART, [*_OPERAND, slots.TARGET], [CALL, BINDING, AWAIT]),
        Edge([DEFINED], TWIN, DEFINING),
        Edge([DEFINING], AFTER, SEQUEL, shapes=[kinds.STATEMENT]),
    ],
    [
        Edge([INPUT, STEP], CHILD, OPTION, [slots.KEYWORD], [kinds.KEYWORD]),
        Edge([ARGUMENT], PEER, ARGUMENT_READ),
        Edge([ARGUMENT_READ], PARENT, NEARBY, shapes=[CALL]),
    ],
    [*_statements([API], AFTER), *_statements([API], BEFORE)],
)
PHASES = len(EDGES)
# More edges of the first phase, for languages with braces: a variable's type has the story of its value.
EDGES_WITH_BRACES = [
    Edge([API], PARENT, CARRIER, [slots.SIGNATURE], [ASSIGNMENT, WITH]),
    Edge([API], PARENT, HEADER, [slots.SIGNATURE], [BLOCK]),
    Edge([CARRIER], CHILD, INPUT, [slots.VALUE], [CALL]),
    Edge([API], PARENT, CARRIER, shapes=[POINTER]),
    Edge([API], CHILD, ADDRESS, _POSITIONS, [POINTER]),
    Edge([API], PARENT, NO_ROLE, [slots.ELEMENT], [CALL]),  # the markup round a JSX element
    Edge([ADDRESS], CHILD, ARGUMENT),
    Edge([STEP], PARENT, STEP, [slots.RECEIVER], [CALL]),
]
# And one of the second, for Go, whose methods follow their type.
EDGE_TO_LATER_METHODS = Edge([DEFINING], AFTER, MEMBER, shapes=[kinds.DEFINITION])

# Uses share a *topic* where they have one label in roles of one family, by whichever path.
OWN, BY_PATH, GOES_IN, COMES_OUT, COMES_LATER, ON_SUBJECT, BESIDE, INSIDE, FAMILIES = range(9)
FAMILY_MEMBERS = {
    BY_PATH: (KEYWORD, ARGUMENT, OPTION),
    GOES_IN: (SOURCE, INPUT),
    COMES_OUT: (CARRIER, STEP, INDEXING, PASSING, CONSUMER, OPERATION, HEADER),
    COMES_LATER: (LATER_STEP,),
    ON_SUBJECT: (SIBLING,),
    BESIDE: (SURROUNDING, TRIED, NEARBY, SEQUEL),
    INSIDE: (MEMBER, BODY, BODY_PART),
}
# The roles in which a new topic is reason enough for another example.
LESSONS = (
    API,
    KEYWORD,
    ARGUMENT,
    INPUT,
    STEP,
    INDEXING,
    PASSING,
    CONSUMER,
    HEADER,
    SIBLING,
    NEARBY,
    MEMBER,
    BODY,
    BODY_PART,
)


@subroutine
def shape_of(node: Array) -> int:
    if node["label"] == _WITH:
        return WITH
    if node["label"] == _POINTER:
        return POINTER
    if node["label"] == _AWAIT:
        return AWAIT
    return ASSIGNMENT if node["label"] == _ASSIGNMENT else int(node["kind"])
