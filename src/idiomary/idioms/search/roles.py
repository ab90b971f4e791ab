"""The roles that code near a use can play in its story, and the edges that lead from one role to the next.

A story makes the inputs, uses the API, does something with the result, and cleans up. `_PHASES` is an
automaton over the graph's edges that reaches the code of each part, and `_IMPORTANCE` says which of the nodes
that it reaches tell the reader something. The others are only the way there.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from idiomary.compiled import subroutine
from idiomary.idioms.patterns import links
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
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import Array
from idiomary.sast.kinds import (
    ATTRIBUTE,
    BINDING,
    BLOCK,
    CALL,
    COLLECTION,
    LITERAL,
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
    _ROLES,
) = range(35)

# A node's shape is its kind, except for these.
WITH, AWAIT, ASSIGNMENT = range(kinds.COUNT, kinds.COUNT + 3)
_SHAPES = kinds.COUNT + 3
_WITH, _AWAIT, _ASSIGNMENT = map(label_id, (labels.WITH, labels.AWAIT, labels.ASSIGNMENT))
_BRANCHES = tuple(map(label_id, (labels.IF, labels.ELSE, labels.FOR, labels.WHILE)))

_POSITIONS = range(slots.FIRST, slots.LAST + 1)
_OPERAND = (slots.VALUE, slots.FIRST)
_UNPACKED = (slots.TARGET, *_POSITIONS)
_RESULT, _LATER_RESULT = (API, CARRIER, READ), (STEP, INDEXING, LATER_CARRIER, LATER_READ)


class _Edge(NamedTuple):
    """From a node in one of some roles, a link leads to a node in another role."""

    origins: Sequence[int]
    link: int
    role: int
    slots: Sequence[int] = range(slots.LAST + 1)
    shapes: Sequence[int] = range(_SHAPES)  # of the node that it leads to


def _statements(origins: Sequence[int], link: int) -> list[_Edge]:
    structure = (kinds.STATEMENT, ASSIGNMENT, AWAIT, BLOCK, WITH)
    return [
        _Edge(origins, link, SURROUNDING, [slots.BODY], structure),
        _Edge(origins, link, NEARBY, [slots.BODY], [CALL]),
    ]


# A node keeps the first role that it gets, so data flow goes before mere nearness. Within a phase, a later
# edge overrules an earlier one.
_PHASES = (
    [
        _Edge([API, INDEXING], CHILD, ARGUMENT, [*_POSITIONS, slots.KEYWORD]),
        _Edge([API, ARGUMENT], CHILD, KEYWORD, [slots.KEYWORD], [kinds.KEYWORD]),
        _Edge([KEYWORD], CHILD, ARGUMENT),
        _Edge([API], CHILD, SUBJECT, [slots.RECEIVER], [kinds.VARIABLE]),
        _Edge([API], CHILD, INPUT, [slots.RECEIVER], [CALL]),
        _Edge([API, ARGUMENT, SUBJECT], DEFINITION, SOURCE),
        _Edge([SOURCE], PARENT, SOURCE, _UNPACKED),
        _Edge([SOURCE], CHILD, INPUT, [slots.VALUE]),
        _Edge([*_RESULT, PASSING], PARENT, CONSUMER),
        _Edge(_RESULT, PARENT, OPERATION, shapes=[OPERATOR]),
        _Edge(_RESULT, PARENT, PASSING, shapes=[kinds.KEYWORD]),
        _Edge([API], PARENT, PASSING, shapes=[COLLECTION]),
        _Edge(_RESULT, PARENT, STEP, [slots.RECEIVER]),
        _Edge([API], PARENT, INDEXING, shapes=[SUBSCRIPT]),
        _Edge([*_RESULT, OPERATION, PASSING], PARENT, HEADER, [slots.VALUE], [BLOCK, WITH]),
        _Edge(_RESULT, PARENT, CARRIER, _OPERAND, [ASSIGNMENT, AWAIT]),
        _Edge([API, CARRIER], PARENT, CARRIER, [slots.VALUE], [WITH]),
        _Edge([API], PARENT, DEFINED, [slots.DECORATOR], [kinds.UNIT]),
        _Edge([CARRIER, TARGET], CHILD, TARGET, _UNPACKED, [BINDING, COLLECTION]),
        _Edge([TARGET], USE, READ),
        _Edge(_LATER_RESULT, PARENT, LATER_STEP, [slots.RECEIVER]),
        _Edge(_LATER_RESULT, PARENT, LATER_CARRIER, _OPERAND, [ASSIGNMENT, AWAIT, WITH]),
        _Edge([HEADER, LATER_CARRIER, LATER_TARGET], CHILD, LATER_TARGET, _UNPACKED, [BINDING, COLLECTION]),
        _Edge([LATER_TARGET], USE, LATER_READ),
    ],
    [
        _Edge([SUBJECT], PEER, SUBJECT_READ),
        _Edge([SUBJECT_READ], PARENT, SIBLING, [slots.RECEIVER], [CALL]),
        _Edge([API], ENCLOSING, SURROUNDING),
        _Edge([HEADER], PARENT, TRIED, [slots.CLAUSE]),
        *_statements([CARRIER, HEADER, TRIED], CHILD),
        _Edge([SURROUNDING], CHILD, SURROUNDING, [*_OPERAND, slots.CLAUSE], [OPERATOR, AWAIT, BLOCK]),
        _Edge([SURROUNDING], CHILD, NEARBY, _OPERAND, [CALL, NAME]),
        _Edge([API, ARGUMENT, DEFINED, METHOD, BODY], CHILD, BODY, [slots.BODY, slots.CLAUSE]),
        _Edge([API, DEFINED], CHILD, MEMBER, [slots.BODY], [kinds.DEFINITION]),
        _Edge([MEMBER], TWIN, METHOD),
        _Edge([BODY, BODY_PART], CHILD, BODY_PART, [*_OPERAND, slots.TARGET], [CALL, BINDING, AWAIT]),
        _Edge([DEFINED], TWIN, DEFINING),
        _Edge([DEFINING], AFTER, SEQUEL, shapes=[kinds.STATEMENT]),
    ],
    [
        _Edge([INPUT, STEP], CHILD, OPTION, [slots.KEYWORD], [kinds.KEYWORD]),
        _Edge([ARGUMENT], PEER, ARGUMENT_READ),
        _Edge([ARGUMENT_READ], PARENT, NEARBY, shapes=[CALL]),
    ],
    [*_statements([API], AFTER), *_statements([API], BEFORE)],
)
PHASES = len(_PHASES)

# Uses share a *topic* where they have one label in roles of one family, by whichever path.
OWN, BY_PATH, GOES_IN, COMES_OUT, COMES_LATER, ON_SUBJECT, BESIDE, INSIDE, FAMILIES = range(9)
_FAMILIES = {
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
# What a topic is worth if every use has it, in the units of `examples.costs`, where a plain line costs about
# two. These were settled by reading examples, and checked by blind readings.
_IMPORTANCE = {
    KEYWORD: {kinds.KEYWORD: 1.8},
    ARGUMENT: {CALL: 1.5, NAME: 0.9, LITERAL: 0.6, COLLECTION: 0.6, kinds.FRAGMENT: 0.5, OPERATOR: 0.2},
    OPTION: {kinds.KEYWORD: 0.7},
    SOURCE: {WITH: 1.2},
    INPUT: {CALL: 3.6, COLLECTION: 2.0, LITERAL: 1.0, kinds.TEMPLATE: 1.0},
    CARRIER: {WITH: 2.8, ASSIGNMENT: 1.2, AWAIT: 1.0},
    STEP: {CALL: 5.0, ATTRIBUTE: 2.4, SUBSCRIPT: 1.2},
    INDEXING: {SUBSCRIPT: 1.5},
    PASSING: {kinds.KEYWORD: 1.2, COLLECTION: 1.2},
    CONSUMER: {CALL: 2.0, SUBSCRIPT: 1.0, kinds.STATEMENT: 0.8},
    OPERATION: {OPERATOR: 0.5},
    HEADER: {WITH: 5.0, BLOCK: 2.8},
    LATER_STEP: {CALL: 4.2, ATTRIBUTE: 1.6},
    SIBLING: {CALL: 5.0},
    SURROUNDING: {WITH: 1.4, BLOCK: 2.5},
    NEARBY: {CALL: 5.5, NAME: 2.0},
    MEMBER: {kinds.DEFINITION: 11.0},
    BODY: {CALL: 5.0, OPERATOR: 5.0, kinds.STATEMENT: 2.0, BLOCK: 3.0, WITH: 3.0},
    BODY_PART: {CALL: 5.0, BINDING: 4.0},
    SEQUEL: {kinds.STATEMENT: 4.0},
}


class Roles(NamedTuple):
    """The tables above, as kernels take them."""

    next_role: Array  # by phase, role, link, slot and shape
    links: Array  # by phase and role: a bit for each link that may lead somewhere
    family: Array  # by role
    importance: Array  # by role and shape
    weighted_labels: Array
    label_weights: Array


@cache
def roles_for(conventions: Conventions) -> Roles:
    next_role = np.zeros((PHASES, _ROLES, links.COUNT, slots.LAST + 1, _SHAPES), np.uint8)
    for table, edges in zip(next_role, _PHASES, strict=True):
        for edge in edges:
            table[np.ix_(edge.origins, [edge.link], edge.slots, edge.shapes)] = edge.role
    family, importance = np.full(_ROLES, OWN, np.uint8), np.zeros((_ROLES, _SHAPES), np.float32)
    for number, members in _FAMILIES.items():
        family[list(members)] = number
    for role, by_shape in _IMPORTANCE.items():
        importance[role, list(by_shape)] = list(by_shape.values())
    weights = {labels.BOUND: 0.0, labels.ERROR_CHECK: 0.0, **conventions.label_weights}
    return Roles(
        next_role,
        next_role.any(axis=(3, 4)) @ (1 << np.arange(links.COUNT)),
        family,
        importance,
        np.array(list(map(label_id, weights)), np.uint32),
        np.array(list(weights.values()), np.float32),
    )


@subroutine
def shape_of(node: Array) -> int:
    if node["label"] == _WITH:
        return WITH
    if node["label"] == _AWAIT:
        return AWAIT
    return ASSIGNMENT if node["label"] == _ASSIGNMENT else int(node["kind"])


@subroutine
def importance_of(roles: Roles, role: int, node: Array) -> float:
    """Commonplace labels say less, and handing a result to one of them says nothing."""
    if role == INPUT and node["length"] <= len("[]"):  # what fills it is not shown
        return 0.0
    if role == BODY and node["label"] in _BRANCHES:  # nearly any body has some
        return 0.0
    importance = roles.importance[role, shape_of(node)]
    for index in range(len(roles.weighted_labels) if importance else 0):
        if roles.weighted_labels[index] == node["label"]:
            return 0.0 if role == CONSUMER else float(importance * roles.label_weights[index])
    return float(importance)
