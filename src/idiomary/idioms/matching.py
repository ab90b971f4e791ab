"""Exact matching. A match maps the pattern's nodes to distinct nodes of one unit, keeping labels and edges.

The search backjumps: a step that finds no node returns to the latest step that could be at fault, which is
its parent or one that holds a node that would have suited its whole branch. Plain backtracking would retry
every unrelated branch in between, and a variable with a thousand reads would take it hours.
"""

import numpy as np

from idiomary.compiled import kernel, prefetch, step, wide
from idiomary.idioms import links
from idiomary.idioms.links import NONE
from idiomary.idioms.patterns import ANY_LABEL, NO_API, STEP, Pattern
from idiomary.idioms.threads import threaded
from idiomary.idioms.uses import Anchors, SegmentUses, Uses
from idiomary.sast.graph import Array

_AHEAD = 4  # calls
_THREADED_PAIRS = 100_000  # of a pattern and a site; about 5 ms of work


def embed(pattern: Pattern, part: SegmentUses, leads: Array) -> Array:
    """For some calls of the first API, the node that each step maps to, or a row of NONE."""
    return _embed_all(part.segment.nodes, pattern.array, part.anchors, leads)


def occurrences(patterns: list[Pattern], uses: Uses) -> Array:
    """Whether each pattern occurs at each call of the first API."""
    steps = np.array([step for pattern in patterns for step in pattern.steps], STEP)
    starts = np.cumsum([0, *(len(pattern.steps) for pattern in patterns)])

    def match(part: SegmentUses) -> Array:
        return _occurrences(part.segment.nodes, steps, starts, part.anchors)

    return np.hstack(threaded(match, uses.parts, worthwhile=uses.total * len(patterns) > _THREADED_PAIRS))


def occurs(pattern: Pattern, part: SegmentUses) -> bool:
    return bool(len(matched_rows(pattern, part)))


def matched_rows(pattern: Pattern, part: SegmentUses) -> Array:
    """The site rows of the queried calls that take part in the pattern's matches."""
    images = embed(pattern, part, np.arange(len(part.leads)))
    return np.unique(part.rows[np.isin(part.anchors.nodes, images[:, pattern.array["api"] != NO_API])])


@kernel
def count_distinct(groups: Array, chosen: Array) -> int:
    """How many groups have a chosen member."""
    seen = np.zeros(groups.max() + 1, np.bool_)
    for index in range(len(groups)):
        seen[groups[index]] |= chosen[index]
    return int(seen.sum())


@kernel
def _occurrences(nodes: Array, steps: Array, starts: Array, anchors: Anchors) -> Array:
    found = np.zeros((len(starts) - 1, anchors.starts[1]), np.bool_)
    image, scratch = np.empty(len(steps), np.int64), np.zeros((2, len(steps)), np.int64)
    # Sites go outermost, so that each one's nodes come from memory once for all patterns.
    for lead in range(anchors.starts[1]):
        coming = wide(anchors.nodes[min(lead + _AHEAD, anchors.starts[1] - 1)])
        for line in range(-2, 3):  # the cache lines round a later call; this saves a seventh of the time
            prefetch(wide(nodes.ctypes.data) + nodes.itemsize * coming + 64 * line)
        for pattern in range(len(starts) - 1):
            own = steps[starts[pattern] : starts[pattern + 1]]
            found[pattern, lead] = _embed(nodes, own, anchors, lead, image, scratch)
    return found


@kernel
def _embed_all(nodes: Array, steps: Array, anchors: Anchors, leads: Array) -> Array:
    images, scratch = np.empty((len(leads), len(steps)), np.int64), np.zeros((2, len(steps)), np.int64)
    for index in range(len(leads)):
        if not _embed(nodes, steps, anchors, leads[index], images[index], scratch):
            images[index] = NONE
    return images


@step
def _embed(nodes: Array, steps: Array, anchors: Anchors, lead: int, image: Array, scratch: Array) -> bool:
    culprits = scratch[0]  # for each step, a bit for each earlier step that has limited its choice
    image[0] = anchors.nodes[lead]
    index, node = wide(1), wide(NONE)
    while 0 < index < len(steps):
        parent = max(wide(steps[index]["parent"]), 0)
        if node == NONE:
            culprits[index] = _bit(parent)
        while True:
            node = _next_option(nodes, steps[index], anchors, lead, image[parent], node)
            if node == NONE:
                break
            holder = 0
            while holder < index and image[holder] != node:
                holder += 1
            if holder == index:
                break
            if _suits(nodes, steps, anchors, lead, index, node, scratch[1]):
                culprits[index] |= _bit(holder)
        if node != NONE:
            image[index] = node
            index, node = index + 1, NONE
        else:
            blamed = culprits[index]
            index -= 1
            while not blamed & _bit(index) and index:
                index -= 1
            culprits[index] |= blamed
            node = image[index]
    return index > 0


@step
def _suits(
    nodes: Array, steps: Array, anchors: Anchors, lead: int, top: int, node: int, image: Array
) -> bool:
    """Whether the branch from one step would match at a node, if its nodes did not have to be distinct."""
    image[top] = node
    index, node = top + 1, wide(NONE)
    while top < index < len(steps) and steps[index]["parent"] >= top:
        parent = wide(steps[index]["parent"])
        image[index] = _next_option(nodes, steps[index], anchors, lead, image[parent], node)
        index, node = (parent, image[parent]) if image[index] == NONE else (index + 1, NONE)
    return index > top


@step
def _next_option(nodes: Array, wanted: Array, anchors: Anchors, lead: int, origin: int, node: int) -> int:
    """The next node after `node` that has a step's edge from `origin`, and its label."""
    link, api = wide(wanted["link"]), wide(wanted["api"])
    while True:
        if link == links.ROOT:
            node = next_anchor(anchors, api, lead, node)
        else:
            node = links.follow(nodes, origin, link, node)
        if node == NONE or (
            (wanted["label"] == ANY_LABEL or wanted["label"] == nodes[node]["label"])
            and wanted["slot"] == links.slot_of(nodes, origin, link, node)
            and (api == NO_API or calls_api(anchors, api, node))
        ):
            return node


@step
def _bit(index: int) -> int:
    return 1 << min(index, 62)  # later steps share the last bit, and so are all retried


@step
def among(nodes: Array, count: int, node: int) -> bool:
    for index in range(count):  # noqa: SIM110
        if nodes[index] == node:
            return True
    return False


@step
def _position(anchors: Anchors, api: int, node: int) -> int:
    """The place of an API's first call at or after a node."""
    low, high = anchors.starts[api], anchors.starts[api + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if anchors.nodes[middle] < node else (low, middle)
    return int(low)


@step
def calls_api(anchors: Anchors, api: int, node: int) -> bool:
    position = _position(anchors, api, node)
    return bool(position < anchors.starts[api + 1] and anchors.nodes[position] == node)


@step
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
