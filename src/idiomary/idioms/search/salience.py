"""How much a node says about the API near it: the worth of its kind or label, faded by distance.

Structure is worth nothing, so it enters a pattern only as a bridge to something that is. These values were
settled on the tuning half of `benchmarks.prediction`, and by reading the answers.
"""

from typing import NamedTuple

import numpy as np

from idiomary.compiled import subroutine
from idiomary.idioms.patterns import links
from idiomary.sast import kinds, slots
from idiomary.sast.conventions import Conventions
from idiomary.sast.graph import LONG_LITERAL, Array, label_id

HALVING_DISTANCE = 6
NEAR = 6  # up to here lies what feeds the call, takes its result, or guards it
MAX_DISTANCE = 15
BLOCKED = MAX_DISTANCE + 1

ARGUMENT_WORTH = 0.5  # that the API has an argument in some position, whatever it is
CONNECTION_WORTH = 2.0  # that two queried APIs are joined in a certain way

_KIND_WORTH = {
    kinds.CALL: 1.0,
    kinds.KEYWORD: 1.0,
    kinds.NAME: 0.9,
    kinds.LITERAL: 0.6,
    kinds.ATTRIBUTE: 0.5,
    kinds.DEFINITION: 0.5,
    kinds.OPERATOR: 0.1,
    kinds.COLLECTION: 0.1,
    kinds.SUBSCRIPT: 0.1,
}
_LABEL_WORTH = {LONG_LITERAL: 0.0, "#(#)": 0.2}


class Worth(NamedTuple):
    of_kind: Array
    labels: Array  # sorted; these have a worth of their own
    of_label: Array


def worth_table(conventions: Conventions) -> Worth:
    labels, worths = zip(
        *sorted(
            (label_id(label), worth) for label, worth in {**_LABEL_WORTH, **conventions.label_weights}.items()
        ),
        strict=True,
    )
    of_kind = np.array([_KIND_WORTH.get(kind, 0.0) for kind in range(kinds.COUNT)])
    return Worth(of_kind, np.array(labels, np.uint32), np.array(worths))


@subroutine
def worth_of(table: Worth, kind: int, label: int) -> float:
    for index in range(len(table.labels)):
        if table.labels[index] == label:
            return float(table.of_label[index])
    return float(table.of_kind[kind])


@subroutine
def length(kind: int, arrival: int, arrival_slot: int, is_anchor: bool, link: int, slot: int) -> int:
    """How much farther from the API an edge leads, from a node of `kind` that was reached by `arrival`."""
    if is_anchor:
        return 0 if link <= links.PARENT else 4 if link == links.ENCLOSING else 10
    if link == links.ENCLOSING:
        return 6 if arrival == links.ENCLOSING else BLOCKED
    if link > links.ENCLOSING or kind in (kinds.TEMPLATE, kinds.DEFINITION):
        return BLOCKED
    if link >= links.DEFINITION:
        if arrival > links.PARENT:  # one step along a variable's ring is enough
            return BLOCKED
        return 1 if link != links.PEER else 4 if arrival_slot == slots.RECEIVER else 9
    if kind == kinds.BLOCK:
        if link == links.PARENT or arrival >= links.AFTER:
            return BLOCKED
        if slot == slots.BODY:  # a body matters where the API stands in the header
            return 4 if arrival == links.PARENT and arrival_slot == slots.VALUE else BLOCKED
        return 3 if slot == slots.CLAUSE else 0
    if kind == kinds.CALL:
        return 7
    return 0 if kind in (kinds.KEYWORD, kinds.VARIABLE, kinds.BINDING, kinds.STATEMENT) else 2
