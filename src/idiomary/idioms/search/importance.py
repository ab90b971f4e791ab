"""What the nodes in each role tell a reader, and the roles' tables for one language."""

from functools import cache
from typing import NamedTuple

import numpy as np

from idiomary.compiled import inlined
from idiomary.idioms.patterns import links
from idiomary.idioms.search import roles
from idiomary.idioms.search.roles import ASSIGNMENT, AWAIT, WITH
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

_BRANCHES = tuple(map(label_id, (labels.IF, labels.ELSE, labels.FOR, labels.WHILE)))
_CONSTRUCTOR_WEIGHT = 0.3
# What a topic is worth if every use has it, in the units of `examples.costs`, where a plain line costs about
# two. These were settled by reading examples, and checked by blind readings.
_IMPORTANCE = {
    roles.KEYWORD: {kinds.KEYWORD: 1.8},
    roles.ARGUMENT: {CALL: 1.5, NAME: 0.9, LITERAL: 0.6, COLLECTION: 0.6, kinds.FRAGMENT: 0.5, OPERATOR: 0.2},
    roles.OPTION: {kinds.KEYWORD: 0.7},
    roles.SOURCE: {WITH: 1.2},
    roles.INPUT: {CALL: 3.6, COLLECTION: 2.0, LITERAL: 1.0, kinds.TEMPLATE: 1.0},
    roles.CARRIER: {WITH: 2.8, ASSIGNMENT: 1.2, AWAIT: 1.0},
    roles.STEP: {CALL: 5.0, ATTRIBUTE: 2.4, SUBSCRIPT: 1.2},
    roles.INDEXING: {SUBSCRIPT: 1.5},
    roles.PASSING: {kinds.KEYWORD: 1.2, COLLECTION: 1.2},
    roles.CONSUMER: {CALL: 2.0, SUBSCRIPT: 1.0, kinds.STATEMENT: 0.8},
    roles.OPERATION: {OPERATOR: 0.5},
    roles.HEADER: {WITH: 5.0, BLOCK: 2.8},
    roles.LATER_STEP: {CALL: 4.2, ATTRIBUTE: 1.6},
    roles.SIBLING: {CALL: 5.0},
    roles.SURROUNDING: {WITH: 1.4, BLOCK: 2.5},
    roles.NEARBY: {CALL: 5.5, NAME: 2.0},
    roles.MEMBER: {kinds.DEFINITION: 11.0},
    roles.BODY: {CALL: 5.0, OPERATOR: 5.0, kinds.STATEMENT: 2.0, BLOCK: 3.0, WITH: 3.0},
    roles.BODY_PART: {CALL: 5.0, BINDING: 4.0},
    roles.SEQUEL: {kinds.STATEMENT: 4.0},
}
# There, objects are more often handed on than asked, and positions and constants do the work of keywords.
_IMPORTANCE_WITH_BRACES = {
    roles.CONSUMER: {CALL: 4.0},
    roles.STEP: {CALL: 6.5, ATTRIBUTE: 4.0},
    roles.SIBLING: {CALL: 6.5},
    roles.SURROUNDING: {BLOCK: 4.0, kinds.STATEMENT: 5.0},
    roles.MEMBER: {kinds.DEFINITION: 8.0},
    roles.BODY_PART: {BINDING: 1.5},
    roles.ARGUMENT: {NAME: 1.4, LITERAL: 0.9},
}


class Roles(NamedTuple):
    """The automaton and the table above, as kernels take them."""

    next_role: Array  # by phase, role, link, slot and shape
    links: Array  # by phase and role: a bit for each link that may lead somewhere
    family: Array  # by role
    importance: Array  # by role and shape
    weighted_labels: Array
    label_weights: Array
    returns_errors: bool  # as a last result


@cache
def roles_for(conventions: Conventions) -> Roles:
    next_role = np.zeros((roles.PHASES, roles.COUNT, links.COUNT, slots.LAST + 1, roles.SHAPES), np.uint8)
    phases, more_importance = [list(edges) for edges in roles.EDGES], {}
    if conventions.has_braces:
        phases[0] += roles.EDGES_WITH_BRACES
        more_importance = _IMPORTANCE_WITH_BRACES
    if conventions.has_detached_methods:
        phases[1].append(roles.EDGE_TO_LATER_METHODS)
    for table, edges in zip(next_role, phases, strict=True):
        for edge in edges:
            table[np.ix_(edge.origins, [edge.link], edge.slots, edge.shapes)] = edge.role
    family, importance = (
        np.full(roles.COUNT, roles.OWN, np.uint8),
        np.zeros((roles.COUNT, roles.SHAPES), np.float32),
    )
    for number, members in roles.FAMILY_MEMBERS.items():
        family[list(members)] = number
    for role, by_shape in [*_IMPORTANCE.items(), *more_importance.items()]:
        importance[role, list(by_shape)] = list(by_shape.values())
    silent = (labels.BOUND, labels.ERROR_CHECK, labels.FUNCTION, labels.CLASS)
    weights = {**dict.fromkeys(silent, 0.0), **conventions.label_weights}
    if conventions.has_braces:  # nearly every class has one, and it mostly copies its parameters
        weights[labels.FUNCTION.replace("#", conventions.constructor)] = _CONSTRUCTOR_WEIGHT
    return Roles(
        next_role,
        next_role.any(axis=(3, 4)) @ (1 << np.arange(links.COUNT)),
        family,
        importance,
        np.array(list(map(label_id, weights)), np.uint32),
        np.array(list(weights.values()), np.float32),
        conventions.returns_errors,
    )


@inlined
def importance_of(table: Roles, role: int, node: Array) -> float:
    """Commonplace labels say less, and handing a result to one of them says nothing."""
    if role == roles.INPUT and node["length"] <= len("[]"):  # what fills it is not shown
        return 0.0
    if role == roles.BODY and node["label"] in _BRANCHES:  # nearly any body has some
        return 0.0
    importance = table.importance[role, roles.shape_of(node)]
    for index in range(len(table.weighted_labels) if importance else 0):
        if table.weighted_labels[index] == node["label"]:
            return 0.0 if role == roles.CONSUMER else float(importance * table.label_weights[index])
    return float(importance)
