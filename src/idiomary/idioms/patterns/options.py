"""The options of one node of a pattern: the graph's nodes that it could map to, and what is known of them.

In a table of n calls, each would look through its n siblings, or a variable's n reads, for one that fits.
But a node that does not fit fits from no lead. So a *memo*, with a row for each node of the pattern and a
column for each node of the file, marks such nodes as dead, and a scan jumps over a whole run of them. A dead
node's entry is the last node of its run, kept up by path compression as in union-find; any other entry is 0.
The pattern's first node has no options, so its row holds each node's statement instead.
"""

from idiomary.compiled import inlined, subroutine, wide
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API
from idiomary.idioms.uses import Anchors
from idiomary.sast import slots
from idiomary.sast.graph import Array

# Short of both of these, scanning again is quicker than keeping a memo.
MANY_LEADS = 128  # in one file
LARGE_UNIT = 4096  # nodes


@subroutine
def leads_in_file(anchors: Anchors, lead: int) -> tuple[int, int]:
    """Where the leads of a file end, given its first, and how many columns their memo should have."""
    end, file, largest = lead, anchors.files[lead], 0
    while end < len(anchors.files) and anchors.files[end] == file:
        largest = max(largest, anchors.bounds[end, 1] - anchors.bounds[end, 0])
        end += 1
    is_large = end - lead > MANY_LEADS or largest > LARGE_UNIT
    return end, wide(anchors.file_starts[file + 1] - anchors.file_starts[file] if is_large else 0)


@inlined
def mark_dead(memo: Array, anchors: Anchors, lead: int, index: int, node: int) -> None:
    """Record that no match maps a node of the pattern to this one."""
    if memo.shape[1] and index:
        column = node - anchors.file_starts[anchors.files[lead]]
        memo[index, column] = max(memo[index, column], node)


@inlined
def next_option(
    nodes: Array, pattern: Array, anchors: Anchors, lead: int, memo: Array, index: int, origin: int, node: int
) -> int:
    """The next live node after `node` that has the wanted edge from `origin` and the wanted label."""
    wanted = pattern[index]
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
    link, runs, first = wide(wanted["link"]), memo[index], wide(anchors.file_starts[anchors.files[lead]])
    if link == links.ROOT:  # the round of an API's uses ends where it starts, as a variable's ring does
        origin = next_anchor(anchors, wide(wanted["api"]), lead, wide(NONE))
    elif links.ENCLOSING <= link <= links.BEFORE:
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


@inlined
def _advance(nodes: Array, wanted: Array, anchors: Anchors, lead: int, origin: int, node: int) -> int:
    if wanted["link"] == links.ROOT:
        return next_anchor(anchors, wide(wanted["api"]), lead, node)
    return links.advance(nodes, origin, wide(wanted["link"]), node)


@inlined
def _fits(nodes: Array, wanted: Array, anchors: Anchors, origin: int, node: int) -> bool:
    link, api = wide(wanted["link"]), wide(wanted["api"])
    if wanted["label"] != ANY_LABEL and wanted["label"] != nodes[node]["label"]:
        return False
    if not links.ends_at(nodes, link, node) or wanted["slot"] != links.slot_of(nodes, origin, link, node):
        return False
    if api == NO_API:
        return True
    position = anchor_at(anchors, api, node)
    return bool(position != NONE and anchors.kinds[position] == wanted["use_kind"])


@subroutine
def _position(anchors: Anchors, api: int, node: int) -> int:
    """The position of an API's first use at or after a node."""
    low, high = anchors.starts[api], anchors.starts[api + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if anchors.nodes[middle] < node else (low, middle)
    return int(low)


@subroutine
def anchor_at(anchors: Anchors, api: int, node: int) -> int:
    """The position of a node among the anchors of an API, or NONE."""
    position = _position(anchors, api, node)
    return position if position < anchors.starts[api + 1] and anchors.nodes[position] == node else NONE


@subroutine
def next_anchor(anchors: Anchors, api: int, lead: int, previous: int) -> int:
    """Go once round an API's uses within the lead's bounds, starting at the nearest."""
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
    position = _position(anchors, api, previous + 1)
    position = first if position >= last else position
    return NONE if anchors.nodes[position] == anchors.nodes[nearest] else int(anchors.nodes[position])
