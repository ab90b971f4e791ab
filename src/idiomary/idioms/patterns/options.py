"""The nodes that one step of a pattern could map to, and what a match remembers about them in a large unit.

In a table of n calls, each would look through its n siblings, or a variable's n reads, for one that fits.
But a node that does not fit a step fits it from no call. So a *memo*, with a row for each step and a column
for each node of the unit, marks such nodes as dead, and a scan jumps over a whole run of them. A dead node's
entry is the last node of its run, kept up by path compression as in union-find; any other entry is 0.
The first step has no options, so its row holds each node's statement instead.
"""

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API
from idiomary.idioms.uses import Anchors
from idiomary.sast import slots
from idiomary.sast.graph import Array

LARGE_UNIT = 1024  # nodes; in a smaller unit, scanning again is quicker than keeping a memo


@subroutine
def unit_size(anchors: Anchors, lead: int) -> int:
    return wide(anchors.bounds[lead, 1] - anchors.bounds[lead, 0])


@kernel
def new_memo(step_count: int, size: int) -> Array:
    """It holds for one pattern in one unit, and is empty if the unit is small."""
    return np.zeros((step_count, size if size > LARGE_UNIT else 0), np.int32)


@subroutine
def mark_dead(memo: Array, anchors: Anchors, lead: int, index: int, node: int) -> None:
    """Record that no match maps a step to a node."""
    if memo.shape[1] and index:
        column = node - anchors.bounds[lead, 0]
        memo[index, column] = max(memo[index, column], node)


@subroutine
def next_option(
    nodes: Array, steps: Array, anchors: Anchors, lead: int, memo: Array, index: int, origin: int, node: int
) -> int:
    """The next node after `node` that has a step's edge from `origin` and its label, and is not dead."""
    wanted = steps[index]
    if memo.shape[1]:
        return _next_alive(nodes, wanted, anchors, lead, memo, index, origin, node)
    while True:
        node = _advance(nodes, wanted, anchors, lead, origin, node)
        if node == NONE or _fits(nodes, wanted, anchors, origin, node):
            return node


@subroutine
def _next_alive(
    nodes: Array, wanted: Array, anchors: Anchors, lead: int, memo: Array, index: int, origin: int, node: int
) -> int:
    link, runs, first = wide(wanted["link"]), memo[index], wide(anchors.bounds[lead, 0])
    if link == links.ROOT:  # the round of an API's calls ends where it starts, as a variable's ring does
        origin = next_anchor(anchors, wide(wanted["api"]), lead, wide(NONE))
    elif link >= links.ENCLOSING:
        origin = _statement(nodes, memo[0], first, origin)
    has_runs = link == links.ROOT or link == links.CHILD or links.is_flow(link)
    start = last = wide(NONE)  # the run of dead nodes that is being passed
    while True:
        has_come_round = start < origin <= last and start != NONE
        node = NONE if has_come_round else _advance(nodes, wanted, anchors, lead, origin, node)
        is_done = node == NONE or (not runs[node - first] and _fits(nodes, wanted, anchors, origin, node))
        if is_done or node < last:  # a run only ascends, so it ends where a ring wraps round
            while start != NONE:
                reach, runs[start - first] = max(runs[start - first], start), last
                start = _advance(nodes, wanted, anchors, lead, origin, reach) if reach < last else NONE
        if is_done:
            return node
        if has_runs:
            start = node if start == NONE else start
            node = last = max(runs[node - first], node)


@subroutine
def _statement(nodes: Array, known: Array, first: int, node: int) -> int:
    """The statement of a body that a node is in. Each call of a long chain would climb all of it."""
    top = node
    while nodes[top]["slot"] != slots.BODY:
        top = known[top - first] or top - nodes[top]["parent"]
    while node != top and not known[node - first]:
        known[node - first] = top
        node -= nodes[node]["parent"]
    return top


@subroutine
def _advance(nodes: Array, wanted: Array, anchors: Anchors, lead: int, origin: int, node: int) -> int:
    if wanted["link"] == links.ROOT:
        return next_anchor(anchors, wide(wanted["api"]), lead, node)
    return links.advance(nodes, origin, wide(wanted["link"]), node)


@subroutine
def _fits(nodes: Array, wanted: Array, anchors: Anchors, origin: int, node: int) -> bool:
    link, api = wide(wanted["link"]), wide(wanted["api"])
    return bool(
        (wanted["label"] == ANY_LABEL or wanted["label"] == nodes[node]["label"])
        and links.ends_at(nodes, link, node)
        and wanted["slot"] == links.slot_of(nodes, origin, link, node)
        and (api == NO_API or calls_api(anchors, api, node))
    )


@subroutine
def _position(anchors: Anchors, api: int, node: int) -> int:
    """The place of an API's first call at or after a node."""
    low, high = anchors.starts[api], anchors.starts[api + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if anchors.nodes[middle] < node else (low, middle)
    return int(low)


@subroutine
def calls_api(anchors: Anchors, api: int, node: int) -> bool:
    position = _position(anchors, api, node)
    return bool(position < anchors.starts[api + 1] and anchors.nodes[position] == node)


@subroutine
def next_anchor(anchors: Anchors, api: int, lead: int, previous: int) -> int:
    """Go once round an API's calls in the lead's unit, starting at the nearest."""
    first, last = (
        _position(anchors, api, anchors.bounds[lead, 0]),
        _position(anchors, api, anchors.bounds[lead, 1]),
    )
    origin = anchors.nodes[lead]
    nearest = _position(anchors, api, origin)
    if nearest == last or (
        nearest > first and origin - anchors.nodes[nearest - 1] < anchors.nodes[nearest] - origin
    ):
        nearest -= 1
    if previous == NONE:
        return int(anchors.nodes[nearest])
    position = _position(anchors, api, previous) + 1
    position = first if position == last else position
    return NONE if position == nearest else int(anchors.nodes[position])
