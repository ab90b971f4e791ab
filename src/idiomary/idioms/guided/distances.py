"""Which paths from a call the model sees: those whose edges' lengths add up to `MAX_DISTANCE` at most.

Stored embeddings depend on this table, so a change to it must raise `neural.policy.POLICY`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import (
    AFTER,
    BEFORE,
    CHILD,
    DEFINITION,
    ENCLOSING,
    PARENT,
    PEER,
    ROOT,
    USE,
)
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.neural.forest import MAX_DEPTH
from idiomary.sast import kinds, slots
from idiomary.sast.graph import Array, UseKind

MAX_DISTANCE = 15
_NEVER = MAX_DISTANCE + 1
_OTHER_SLOT = slots.RECEIVER + 1  # the later slots are not told apart
_SYNTAX, _ALL_SLOTS = (CHILD, PARENT), range(_OTHER_SLOT + 1)
_CALL = int(UseKind.CALL)


class _Edge(NamedTuple):
    length: int
    links: Sequence[int]
    slots: Sequence[int] = _ALL_SLOTS
    kinds: Sequence[int] = range(kinds.COUNT)  # of the node that it leaves
    arrivals: Sequence[int] = range(ROOT)  # the link by which that node was reached
    arrival_slots: Sequence[int] = _ALL_SLOTS


# A later row overrules an earlier one, and any other edge is never followed.
_EDGES = {
    "through an expression": _Edge(2, _SYNTAX),
    "through mere structure": _Edge(
        0, _SYNTAX, kinds=(kinds.KEYWORD, kinds.VARIABLE, kinds.BINDING, kinds.STATEMENT)
    ),
    "past another call": _Edge(7, _SYNTAX, kinds=[kinds.CALL]),
    "into a string or a definition": _Edge(
        _NEVER, _SYNTAX, kinds=(kinds.TEMPLATE, kinds.DEFINITION, kinds.UNIT)
    ),
    "out of a block": _Edge(_NEVER, _SYNTAX, kinds=[kinds.BLOCK]),
    "into a block's header": _Edge(0, [CHILD], _ALL_SLOTS[slots.VALUE :], [kinds.BLOCK], range(AFTER)),
    "into a block's clause": _Edge(3, [CHILD], [slots.CLAUSE], [kinds.BLOCK], range(AFTER)),
    "into the body that the call heads": _Edge(
        4, [CHILD], [slots.BODY], [kinds.BLOCK], [PARENT], [slots.VALUE]
    ),
    "to a variable's binding or read": _Edge(1, (DEFINITION, USE), arrivals=_SYNTAX),
    "to another read of an argument": _Edge(9, [PEER], arrivals=_SYNTAX),
    "to another read of a receiver": _Edge(4, [PEER], arrivals=_SYNTAX, arrival_slots=[slots.RECEIVER]),
    "to the next block outwards": _Edge(6, [ENCLOSING], arrivals=[ENCLOSING]),
    "from the call to its parts and its parent": _Edge(0, _SYNTAX, arrivals=[ROOT]),
    "from the call to its block": _Edge(4, [ENCLOSING], arrivals=[ROOT]),
    "from the call to a statement nearby": _Edge(10, (AFTER, BEFORE), arrivals=[ROOT]),
}
_LENGTHS = np.full((links.COUNT, len(_ALL_SLOTS), kinds.COUNT, ROOT + 1, len(_ALL_SLOTS)), _NEVER, np.uint8)
for _length, *_conditions in _EDGES.values():
    _LENGTHS[np.ix_(*_conditions)] = _length


@subroutine
def length(kind: int, arrival: int, arrival_slot: int, link: int, slot: int) -> int:
    return int(_LENGTHS[link, min(slot, _OTHER_SLOT), kind, arrival, min(arrival_slot, _OTHER_SLOT)])


@kernel
def is_embedded(tree: Array) -> Array:
    """Which entries of a use's neighbourhood the model sees. It sees nothing of a use that is no call."""
    distances = np.zeros(len(tree), np.int64)
    for index, entry in enumerate(tree):
        if entry["api"] != NO_API:
            distances[index] = 0 if entry["use_kind"] == _CALL else _NEVER
        elif entry["depth"] > MAX_DEPTH:
            distances[index] = _NEVER
        else:
            above = tree[entry["parent"]]
            arrival = wide(above["link"] if above["api"] == NO_API else ROOT)
            step = length(above["kind"], arrival, above["slot"], entry["link"], entry["slot"])
            distances[index] = distances[entry["parent"]] + step
    return distances <= MAX_DISTANCE
