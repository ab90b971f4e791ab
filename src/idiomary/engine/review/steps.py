"""What a use does, as a set of *steps* that can be compared between places.

A step is one number, made of a kind, a part of the result and a label. It does not depend on the path by
which the code gets there: `with open(p)`, `open(p).close()` and a later `f.close()` are all the step CLOSE.
"""

from typing import NamedTuple

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment

(
    KEYWORD,  # the call passes it
    POSITION,  # it passes an argument at this position
    LITERAL,  # and this literal, at any position or under any keyword
    AWAIT,  # its result is awaited
    CLOSE,  # is released, by a method or by a block
    CHECK,  # is tested in a condition
    ON_RESULT,  # has this member used
    PASSED,  # is handed to this function
    USED,  # is not thrown away
    ON_RECEIVER,  # this method is called on the same object
    MEMBER,  # the subclass defines it
    SUPER,  # the override calls the method that it overrides
    # These three say that a step may be taken where it cannot be seen.
    SPREADS,  # the call unpacks its arguments, or the class has another base
    ESCAPES,  # the result is returned, stored or passed on
    RECEIVER_ESCAPES,
) = range(15)

STEP = np.dtype(
    [
        ("code", "<i8"),
        ("site", "<i4"),  # counted among those that were asked about
        ("node", "<i4"),  # where it is taken
        ("is_act", "?"),  # a method that is called for its value is a way to read a result, not a duty
    ]
)

_MAX_STEPS = 192  # of one use
_MAX_READS = 64  # of one variable
_CLOSERS = tuple(
    label_id(f"#.{word}(#)") for word in ("close", "Close", "aclose", "dispose", "cleanup", "shutdown")
)
_SPREADS = tuple(map(label_id, ("*#", "**#", "...#", "#...")))
_ASSIGNMENT, _AWAIT, _BOUND = map(label_id, (labels.ASSIGNMENT, labels.AWAIT, labels.BOUND))
_WITH, _FOR, _ASSERT, _DEFER = map(label_id, (labels.WITH, labels.FOR, "assert #", "defer #"))
_CALL, _SUBCLASS = int(UseKind.CALL), int(UseKind.SUBCLASS)


class Step(NamedTuple):
    """A code, taken apart."""

    kind: int
    part: int  # of an unpacked result, from 1; or 0 for the whole
    label: int

    @classmethod
    def of(cls, code: int) -> "Step":
        return cls(code >> 40, code >> 32 & 0xFF, code & 0xFFFFFFFF)


@subroutine
def code_of(kind: int, part: int, label: int) -> int:
    return kind << 40 | part << 32 | label


def steps_at(segment: Segment, rows: Array, kind: int, word: str) -> Array:
    """The steps of some uses of one word, use after use. Each use has a code only once."""
    anchors = segment.sites["node"][rows].astype(np.int64)
    return _steps(segment.nodes, anchors, int(kind), label_id(f"#.{word}(#)"))


@kernel
def _steps(nodes: Array, anchors: Array, kind: int, own_label: int) -> Array:
    steps, size = np.empty(8 * len(anchors) + _MAX_STEPS, STEP), 0
    found = np.zeros((_MAX_STEPS + 1, 3), np.int64)  # the first row holds the count
    for site, anchor in enumerate(anchors):
        found[0, 0] = 0
        if kind == _CALL:
            _arguments(nodes, anchor, found)
            _result(nodes, anchor, found)
        elif kind == _SUBCLASS:
            _members(nodes, anchor, found)
        else:
            _delegation(nodes, anchor, own_label, found)
        if size + _MAX_STEPS > len(steps):
            steps = np.concatenate((steps, np.empty_like(steps)))
        for index in range(1, found[0, 0] + 1):
            step, size = steps[size], size + 1
            step["code"], step["node"], step["is_act"] = found[index, 0], found[index, 1], found[index, 2] > 0
            step["site"] = site
    return steps[:size]


@subroutine
def _add(found: Array, code: int, node: int, is_act: bool) -> None:
    count = found[0, 0]
    for index in range(1, count + 1):
        if found[index, 0] == code:
            found[index, 2] |= is_act
            return
    if count < _MAX_STEPS:
        found[count + 1, 0], found[count + 1, 1], found[count + 1, 2] = code, node, is_act
        found[0, 0] += 1


@subroutine
def _note(found: Array, kind: int, part: int, node: int) -> None:
    """Add a step that has no label."""
    _add(found, code_of(wide(kind), wide(part), wide(0)), node, kind < SPREADS)


@subroutine
def _arguments(nodes: Array, call: int, found: Array) -> None:
    child = _first_child(nodes, call)
    while child:
        slot, label = wide(nodes[child]["slot"]), wide(nodes[child]["label"])
        value = child + 1 if nodes[child]["kind"] == kinds.KEYWORD else child
        if slot != slots.RECEIVER and value < len(nodes) and nodes[value]["kind"] == kinds.LITERAL:
            _add(found, code_of(wide(LITERAL), wide(0), wide(nodes[value]["label"])), value, slot < 0)
        if label in _SPREADS:
            _note(found, SPREADS, 0, child)
        elif slot == slots.KEYWORD:
            _add(found, code_of(wide(KEYWORD), wide(0), label), child, slot > 0)
        elif slot >= slots.FIRST:
            _add(found, code_of(wide(POSITION), wide(0), slot), child, slot < 0)
        elif slot == slots.RECEIVER and nodes[child]["kind"] == kinds.VARIABLE:
            _siblings(nodes, child, found)
        elif slot == slots.RECEIVER:
            _note(found, RECEIVER_ESCAPES, 0, child)
        child = _next_sibling(nodes, child)


@subroutine
def _siblings(nodes: Array, receiver: int, found: Array) -> None:
    node = receiver + nodes[receiver]["flow"]
    for _ in range(_MAX_READS):
        if node == receiver:
            return
        parent = node - nodes[node]["parent"]
        if nodes[node]["slot"] == slots.RECEIVER and nodes[parent]["kind"] == kinds.CALL:
            label = wide(nodes[parent]["label"])
            is_act = label not in _CLOSERS and _is_discarded(nodes, parent)  # closing is for its maker
            _add(found, code_of(wide(ON_RECEIVER), wide(0), label), parent, is_act)
        elif nodes[node]["kind"] == kinds.VARIABLE and nodes[node]["slot"] != slots.RECEIVER:
            _note(found, RECEIVER_ESCAPES, 0, node)
        node += nodes[node]["flow"]
    _note(found, RECEIVER_ESCAPES, 0, receiver)


@subroutine
def _result(nodes: Array, node: int, found: Array) -> None:
    parent = node - nodes[node]["parent"]
    if nodes[parent]["label"] == _AWAIT:
        _note(found, AWAIT, 0, parent)
        node, parent = parent, parent - nodes[parent]["parent"]
    if _is_discarded(nodes, node):
        return
    _note(found, USED, 0, parent)
    if nodes[parent]["label"] == _WITH:
        _note(found, CLOSE, 0, parent)
    elif nodes[parent]["label"] != _ASSIGNMENT or nodes[node]["slot"] == slots.TARGET:
        _value(nodes, node, wide(0), found)
        return
    target = (
        _first_child(nodes, parent) if nodes[parent]["label"] == _ASSIGNMENT else _next_sibling(nodes, node)
    )
    while target and (nodes[target]["slot"] == slots.TARGET or nodes[parent]["label"] == _ASSIGNMENT):
        if nodes[target]["slot"] == slots.TARGET:
            _targets(nodes, target, found)
        target = _next_sibling(nodes, target)


@subroutine
def _targets(nodes: Array, target: int, found: Array) -> None:
    if nodes[target]["kind"] != kinds.COLLECTION:
        _variable(nodes, target, wide(0), found)
        return
    element, part = _first_child(nodes, target), wide(1)
    while element and part <= slots.LAST:
        _variable(nodes, element, part, found)
        element, part = _next_sibling(nodes, element), part + 1


@subroutine
def _variable(nodes: Array, binding: int, part: int, found: Array) -> None:
    node = binding + nodes[binding]["flow"]
    for _ in range(_MAX_READS if nodes[binding]["label"] == _BOUND else 0):
        if node == binding:
            return
        if nodes[node]["kind"] == kinds.VARIABLE:
            _value(nodes, node, part, found)
        node += nodes[node]["flow"]
    _note(found, ESCAPES, part, binding)  # into an attribute or a container, or it is read too often


@subroutine
def _value(nodes: Array, node: int, part: int, found: Array) -> None:
    """What is done with the result at one place where it stands."""
    parent = top = node - nodes[node]["parent"]
    label = wide(nodes[parent]["label"])
    while nodes[top]["kind"] == kinds.OPERATOR and nodes[top]["slot"] > slots.CLAUSE:
        top -= nodes[top]["parent"]
    if nodes[node]["slot"] <= slots.CLAUSE or label == _FOR:
        return
    if label in (_WITH, _AWAIT):
        _note(found, CLOSE if label == _WITH else AWAIT, part, parent)
    elif nodes[node]["slot"] == slots.RECEIVER:
        above = parent - nodes[parent]["parent"]
        is_held = nodes[parent]["kind"] == kinds.ATTRIBUTE and nodes[parent]["slot"] == slots.RECEIVER
        if label in _CLOSERS or (is_held and nodes[above]["label"] in _CLOSERS):  # `response.Body.Close()`
            _note(found, CLOSE, part, parent if label in _CLOSERS else above)
        else:
            is_act = nodes[parent]["kind"] == kinds.CALL and _is_discarded(nodes, parent)
            _add(found, code_of(wide(ON_RESULT), part, label), parent, is_act)
    elif nodes[top]["label"] == _ASSERT or (
        nodes[top]["kind"] == kinds.BLOCK and nodes[top]["label"] != _FOR
    ):
        _note(found, CHECK, part, top)
    else:
        _note(found, ESCAPES, part, parent)
        if nodes[parent]["kind"] == kinds.CALL:
            _add(found, code_of(wide(PASSED), part, label), parent, _is_discarded(nodes, parent))


@subroutine
def _members(nodes: Array, base: int, found: Array) -> None:
    while nodes[base]["parent"] and nodes[base - nodes[base]["parent"]]["kind"] != kinds.UNIT:
        base -= nodes[base]["parent"]
    child = _first_child(nodes, base - nodes[base]["parent"])
    while child:
        member = _first_child(nodes, child) if nodes[child]["label"] == _ASSIGNMENT else child
        while member != child and nodes[member]["slot"] != slots.TARGET and nodes[member]["sibling"]:
            member = _next_sibling(nodes, member)
        if nodes[member]["kind"] in (kinds.DEFINITION, kinds.BINDING):
            code = code_of(wide(MEMBER), wide(0), wide(nodes[member]["label"]))
            _add(found, code, member, member == child)
        elif nodes[child]["slot"] == slots.BASE and child != base:
            _note(found, SPREADS, 0, child)
        child = _next_sibling(nodes, child)


@subroutine
def _delegation(nodes: Array, root: int, own_label: int, found: Array) -> None:
    node = root + 1
    while nodes[root]["kind"] == kinds.UNIT and node < len(nodes) and nodes[node]["kind"] != kinds.UNIT:
        if nodes[node]["label"] == own_label:
            _note(found, SUPER, 0, node)
            return
        node += 1


@subroutine
def _is_discarded(nodes: Array, node: int) -> bool:
    if nodes[node - nodes[node]["parent"]]["label"] in (_AWAIT, _DEFER):
        node -= nodes[node]["parent"]
    return bool(nodes[node]["slot"] == slots.BODY)


@subroutine
def _first_child(nodes: Array, node: int) -> int:
    """No child is node 0, so that stands for none."""
    return node + 1 if node + 1 < len(nodes) and nodes[node + 1]["parent"] == 1 else wide(0)


@subroutine
def _next_sibling(nodes: Array, node: int) -> int:
    return node + wide(nodes[node]["sibling"]) if nodes[node]["sibling"] else wide(0)
