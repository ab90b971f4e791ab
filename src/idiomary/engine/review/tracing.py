"""The kernel that follows a use through the graph, and lists its steps.

Its subroutines add to `found`, whose first row holds the count, and whose others each hold a step's code, its
node and whether it is an act.
"""

from typing import cast

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.engine.review import steps
from idiomary.engine.review.steps import code_of
from idiomary.sast import kinds, labels, slots
from idiomary.sast.graph import Array, UseKind
from idiomary.sast.labels import label_id
from idiomary.store.segment import Segment
from idiomary.store.sharding.steps import on_owner

STEP = np.dtype(
    [
        ("code", "<i8"),
        ("site", "<i4"),  # counted among those that were asked about
        ("node", "<i4"),  # where it is taken
        ("is_act", "?"),  # a method that is called for its value is a way to read a result, not a duty
    ]
)

# Numba would compile `_add` again for each plain constant.
_YES, _NO = cast(bool, np.True_), cast(bool, np.False_)
_MAX_STEPS = 192  # of one use
_MAX_READS = 256  # of one variable
_CLOSERS = tuple(
    label_id(f"#.{word}{call}")
    for word in ("close", "Close", "aclose", "dispose", "cleanup", "shutdown")
    for call in ("(#)", "")  # one that is not called here is handed to something that will call it
)
_SPREADS = tuple(map(label_id, ("*#", "**#", "...#", "#...")))
_ASSIGNMENT, _AWAIT, _BOUND = map(label_id, (labels.ASSIGNMENT, labels.AWAIT, labels.BOUND))
_WITH, _FOR, _ASSERT, _DEFER = map(label_id, (labels.WITH, labels.FOR, "assert #", labels.DEFER))
_SUPERS = tuple(map(label_id, ("builtins.super(#)", "super")))
_ERROR_CHECK = label_id(labels.ERROR_CHECK)
_AWAITERS = tuple(map(label_id, (labels.AWAIT, "#.then(#)", "#.catch(#)", "#.finally(#)")))
_CALL, _SUBCLASS = int(UseKind.CALL), int(UseKind.SUBCLASS)


@on_owner
def steps_at(segment: Segment, rows: Array, kind: int, word: str) -> Array:
    """The steps of some uses of one word, use after use. Each use has a code only once."""
    sites = segment.sites[rows]
    anchors = np.column_stack([sites["node"], segment.unit_bounds.take(sites["unit"][:, None] + [0, 1])])
    return _steps(segment.nodes, anchors.astype(np.int64), int(kind), label_id(f"#.{word}(#)"))


@kernel
def _steps(nodes: Array, anchors: Array, kind: int, own_label: int) -> Array:
    listed, size = np.empty(8 * len(anchors) + _MAX_STEPS, STEP), 0
    found = np.zeros((_MAX_STEPS + 1, 3), np.int64)
    for site in range(len(anchors)):
        anchor, start, end, found[0, 0] = anchors[site, 0], anchors[site, 1], anchors[site, 2], 0
        if kind == _CALL:
            _arguments(nodes, anchor, found)
            _siblings(nodes, anchor, start, end, found)
            _result(nodes, anchor, found)
        elif kind == _SUBCLASS:
            _members(nodes, anchor, found)
        else:
            _delegation(nodes, anchor, end, own_label, found)
        if size + _MAX_STEPS > len(listed):
            listed = np.concatenate((listed, np.empty_like(listed)))
        for index in range(1, found[0, 0] + 1):
            step, size = listed[size], size + 1
            step["code"], step["node"], step["is_act"] = found[index, 0], found[index, 1], found[index, 2] > 0
            step["site"] = site
    return listed[:size]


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
    _add(found, code_of(wide(kind), wide(part), wide(0)), node, kind < steps.SPREADS)


@subroutine
def _arguments(nodes: Array, call: int, found: Array) -> None:
    child = _first_child(nodes, call)
    while child:
        slot, kind = wide(nodes[child]["slot"]), nodes[child]["kind"]
        if slot != slots.RECEIVER:
            _argument(nodes, child, wide(0), found)
        if slot >= slots.FIRST:
            _add(found, code_of(wide(steps.POSITION), wide(0), slot), child, _NO)
            option = _first_child(nodes, child) if kind == kinds.COLLECTION else wide(0)
            while option:
                if nodes[option]["kind"] != kinds.LITERAL:
                    _argument(nodes, option, slot - slots.FIRST + 1, found)
                option = _next_sibling(nodes, option)
            if kind not in (kinds.COLLECTION, kinds.LITERAL):
                _note(found, steps.OPAQUE, slot - slots.FIRST + 1, child)
        child = _next_sibling(nodes, child)


@subroutine
def _argument(nodes: Array, node: int, part: int, found: Array) -> None:
    if nodes[node]["label"] in _SPREADS:
        _note(found, steps.OPAQUE if part else steps.SPREADS, part, node)
    elif nodes[node]["kind"] == kinds.KEYWORD:
        _add(found, code_of(wide(steps.KEYWORD), part, wide(nodes[node]["label"])), node, _YES)
        node = _first_child(nodes, node)
    if nodes[node]["kind"] == kinds.LITERAL:
        _add(found, code_of(wide(steps.LITERAL), wide(0), wide(nodes[node]["label"])), node, _NO)


@subroutine
def _siblings(nodes: Array, call: int, start: int, end: int, found: Array) -> None:
    """The other methods that the call's own unit calls on its receiver."""
    receiver = node = _first_child(nodes, call)
    is_variable = nodes[receiver]["slot"] == slots.RECEIVER and nodes[receiver]["kind"] == kinds.VARIABLE
    for _ in range(_MAX_READS if is_variable else 0):
        node += nodes[node]["flow"]
        if node == receiver:
            return
        parent, label = node - nodes[node]["parent"], wide(nodes[node - nodes[node]["parent"]]["label"])
        if start <= node < end and nodes[node]["kind"] == kinds.VARIABLE:
            if nodes[node]["slot"] != slots.RECEIVER:
                _note(found, steps.RECEIVER_ESCAPES, 0, node)
            elif nodes[parent]["kind"] == kinds.CALL:
                is_act = label not in _CLOSERS and _is_discarded(nodes, parent)  # closing is for its maker
                _add(found, code_of(wide(steps.ON_RECEIVER), wide(0), label), parent, is_act)
    _note(found, steps.RECEIVER_ESCAPES, 0, call)


@subroutine
def _result(nodes: Array, node: int, found: Array) -> None:
    parent = node - nodes[node]["parent"]
    if nodes[parent]["label"] == _AWAIT:
        _note(found, steps.AWAIT, 0, parent)
        node, parent = parent, parent - nodes[parent]["parent"]
    if _is_discarded(nodes, node):
        return
    _note(found, steps.USED, 0, parent)
    if nodes[parent]["label"] == _ASSIGNMENT and nodes[node]["slot"] != slots.TARGET:
        _targets(nodes, parent, found)
        return
    _value(nodes, node, wide(0), found)
    target = _next_sibling(nodes, node)
    if nodes[parent]["label"] == _WITH and target and nodes[target]["slot"] == slots.TARGET:
        _variable(nodes, target, wide(0), found)


@subroutine
def _targets(nodes: Array, assignment: int, found: Array) -> None:
    """Of several targets side by side, the first is the result, and a tested error its failure."""
    target, count = _first_child(nodes, assignment), wide(0)
    while target:
        if nodes[target]["slot"] == slots.TARGET:
            count += 1
            element, part = _first_child(nodes, target), wide(1)
            if nodes[target]["kind"] != kinds.COLLECTION or nodes[element]["slot"] < slots.FIRST:
                part = count if count > 1 else wide(0)
                _variable(nodes, target, wide(steps.ERROR) if _is_error(nodes, target) else part, found)
                element = wide(0)
            while element and part <= slots.LAST:
                _variable(nodes, element, part, found)
                element, part = _next_sibling(nodes, element), part + 1
        target = _next_sibling(nodes, target)
    if not count:  # it is thrown away on purpose
        _note(found, steps.ESCAPES, 0, assignment)


@subroutine
def _is_error(nodes: Array, binding: int) -> bool:
    return bool(nodes[_above_operators(nodes, binding + nodes[binding]["flow"])]["label"] == _ERROR_CHECK)


@subroutine
def _above_operators(nodes: Array, node: int) -> int:
    node -= nodes[node]["parent"]
    while nodes[node]["kind"] == kinds.OPERATOR and nodes[node]["slot"] > slots.CLAUSE:
        node -= nodes[node]["parent"]
    return wide(node)


@subroutine
def _variable(nodes: Array, binding: int, part: int, found: Array) -> None:
    node = binding
    for _ in range(_MAX_READS if nodes[binding]["label"] == _BOUND else 0):
        node += nodes[node]["flow"]
        if node == binding:
            return
        if nodes[node]["kind"] == kinds.VARIABLE:
            _value(nodes, node, part, found)
    _note(found, steps.ESCAPES, part, binding)  # into an attribute or a container, or it is read too often


@subroutine
def _value(nodes: Array, node: int, part: int, found: Array) -> None:
    """What is done with the result at one place where it stands."""
    parent, top = node - nodes[node]["parent"], _above_operators(nodes, node)
    label = wide(nodes[parent]["label"])
    if nodes[node]["slot"] <= slots.CLAUSE or label == _FOR:
        return
    if nodes[top]["label"] == _WITH:
        _note(found, steps.CLOSE, part, top)
        if top != parent:  # as in `with open(path) if path else default as file`, which is not followed
            _note(found, steps.ESCAPES, part, top)
    elif label in _AWAITERS:
        _note(found, steps.AWAIT, part, parent)
    elif nodes[node]["slot"] == slots.RECEIVER:
        above = parent - nodes[parent]["parent"]
        is_held = nodes[parent]["kind"] == kinds.ATTRIBUTE and nodes[parent]["slot"] == slots.RECEIVER
        if label in _CLOSERS or (is_held and nodes[above]["label"] in _CLOSERS):  # `response.Body.Close()`
            _note(found, steps.CLOSE, part, parent if label in _CLOSERS else above)
            _note(found, steps.CLOSED_BY_HAND, part, parent)
        else:
            is_act = nodes[parent]["kind"] == kinds.CALL and _is_discarded(nodes, parent)
            _add(found, code_of(wide(steps.ON_RESULT), part, label), parent, is_act)
    elif nodes[top]["label"] == _ASSERT or (
        nodes[top]["kind"] == kinds.BLOCK and nodes[top]["label"] != _FOR
    ):
        _note(found, steps.CHECK, part, top)
    else:
        _note(found, steps.ESCAPES, part, parent)
        if nodes[parent]["kind"] == kinds.CALL:
            _add(found, code_of(wide(steps.PASSED), part, label), parent, _is_discarded(nodes, parent))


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
            code = code_of(wide(steps.MEMBER), wide(0), wide(nodes[member]["label"]))
            _add(found, code, member, member == child)
        elif nodes[child]["slot"] == slots.BASE and child != base:
            # Decorators share the slot. One that is called, as in `@register("name")`, seldom adds a method.
            is_registration = child < base and nodes[child]["kind"] == kinds.CALL
            if not is_registration:
                _note(found, steps.SPREADS, 0, child)
        child = _next_sibling(nodes, child)


@subroutine
def _delegation(nodes: Array, root: int, end: int, own_label: int, found: Array) -> None:
    for node in range(root, end if nodes[root]["kind"] == kinds.UNIT else root):
        if nodes[node]["label"] == own_label and nodes[_first_child(nodes, node)]["label"] in _SUPERS:
            _note(found, steps.SUPER, 0, node)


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
