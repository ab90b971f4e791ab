"""Exact matching. A match maps the pattern's nodes to distinct nodes of one unit, keeping labels and edges.

The search backjumps: a step that finds no node returns to the latest step that could be at fault, which is
its parent or one that holds a node that would have suited its whole branch. Plain backtracking would retry
every unrelated branch in between, and a variable with a thousand reads would take it hours. In a large unit,
what one call's search rules out is ruled out for all the others: see `options`.
"""

from collections.abc import Callable

import numpy as np

from idiomary import deadlines
from idiomary.compiled import is_set, kernel, subroutine, wide
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.options import LARGE_UNIT, mark_dead, new_memo, next_option, unit_size
from idiomary.idioms.patterns.pattern import NO_API, STEP, Pattern
from idiomary.idioms.threads import threaded
from idiomary.idioms.uses import Anchors, SegmentUses, Uses
from idiomary.sast.graph import Array

_LAST_BIT = 62
_THREADED_PAIRS = 100_000  # of a pattern and a site; about 5 ms of work


def match(pattern: Pattern, part: SegmentUses, leads: Array) -> Array:
    """For some calls of the first API, the node that each step maps to, or a row of NONE."""
    return _stoppable(_match_all, part.segment.nodes, pattern.array, part.anchors, leads)


def occurrences(patterns: list[Pattern], uses: Uses) -> Array:
    """Whether each pattern occurs at each call of the first API."""
    steps = np.array([step for pattern in patterns for step in pattern.steps], STEP)
    starts = np.cumsum([0, *(len(pattern.steps) for pattern in patterns)])

    def in_part(part: SegmentUses) -> Array:
        return _stoppable(_occurrences, part.segment.nodes, steps, starts, part.anchors)

    return np.hstack(threaded(in_part, uses.parts, worthwhile=uses.total * len(patterns) > _THREADED_PAIRS))


def occurs(pattern: Pattern, part: SegmentUses) -> bool:
    return bool(len(matched_rows(pattern, part)))


def matched_rows(pattern: Pattern, part: SegmentUses) -> Array:
    """The site rows of the queried calls that take part in the pattern's matches."""
    images = match(pattern, part, np.arange(len(part.leads)))
    return np.unique(part.rows[np.isin(part.anchors.nodes, images[:, pattern.array["api"] != NO_API])])


def _stoppable(function: Callable[..., Array], *arguments: object) -> Array:
    """Run a kernel that gives up when the work is cancelled. Matching is NP-hard, so it may take long."""
    result = function(*arguments, np.frombuffer(deadlines.current().flag, np.uint8))
    deadlines.check()
    return result


@kernel
def count_distinct(groups: Array, chosen: Array) -> int:
    """How many groups have a chosen member."""
    seen = np.zeros(groups.max() + 1, np.bool_)
    for index in range(len(groups)):
        seen[groups[index]] |= chosen[index]
    return int(seen.sum())


@kernel
def _occurrences(nodes: Array, steps: Array, starts: Array, anchors: Anchors, stop: Array) -> Array:
    count = anchors.starts[1]
    found = np.zeros((len(starts) - 1, count), np.bool_)
    image, scratch = np.empty(len(steps), np.int64), np.zeros((2, len(steps)), np.int64)
    no_memo, lead = new_memo(wide(0), wide(0)), wide(0)
    while lead < count:
        end, size = lead + 1, unit_size(anchors, lead)
        if size > LARGE_UNIT:
            while end < count and anchors.bounds[end, 0] == anchors.bounds[lead, 0]:
                end += 1
            for pattern in range(len(starts) - 1):
                own = steps[starts[pattern] : starts[pattern + 1]]
                memo = new_memo(len(own), wide(0) if is_set(stop) else size)
                for each in range(lead, end):
                    found[pattern, each] = _match(nodes, own, anchors, each, memo, image, scratch, stop)
        else:
            # Sites go outermost, so that each one's nodes come from memory once for all patterns.
            for pattern in range(len(starts) - 1):
                own = steps[starts[pattern] : starts[pattern + 1]]
                found[pattern, lead] = _match(nodes, own, anchors, lead, no_memo, image, scratch, stop)
        lead = end
    return found


@kernel
def _match_all(nodes: Array, steps: Array, anchors: Anchors, leads: Array, stop: Array) -> Array:
    images, scratch = np.empty((len(leads), len(steps)), np.int64), np.zeros((2, len(steps)), np.int64)
    memo, unit = new_memo(wide(0), wide(0)), NONE
    for index, lead in enumerate(leads):
        if anchors.bounds[lead, 0] != unit:
            memo, unit = new_memo(len(steps), unit_size(anchors, lead)), anchors.bounds[lead, 0]
        if not _match(nodes, steps, anchors, lead, memo, images[index], scratch, stop):
            images[index] = NONE
    return images


@subroutine
def _match(
    nodes: Array,
    steps: Array,
    anchors: Anchors,
    lead: int,
    memo: Array,
    image: Array,
    scratch: Array,
    stop: Array,
) -> bool:
    """Once `stop` is set, the answer means nothing."""
    culprits = scratch[0]  # for each step, a bit for each earlier step that has limited its choice
    image[0] = anchors.nodes[lead]
    index, node = wide(1), wide(NONE)
    while 0 < index < len(steps) and not is_set(stop):
        parent = max(wide(steps[index]["parent"]), 0)
        if node == NONE:
            culprits[index] = _bit(parent)
        while True:
            node = next_option(nodes, steps, anchors, lead, memo, index, image[parent], node)
            if node == NONE:
                break
            holder = 0
            while holder < index and image[holder] != node:
                holder += 1
            if holder == index:
                break
            if _suits(nodes, steps, anchors, lead, memo, index, node, scratch[1], stop):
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
            if index < _LAST_BIT and not blamed & (_bit(index) - 1):  # no earlier choice is at fault
                mark_dead(memo, anchors, lead, index, node)
    return index > 0


@subroutine
def _suits(
    nodes: Array,
    steps: Array,
    anchors: Anchors,
    lead: int,
    memo: Array,
    top: int,
    node: int,
    image: Array,
    stop: Array,
) -> bool:
    """Whether the branch from one step would match at a node, if its nodes did not have to be distinct."""
    image[top] = node
    index, node = top + 1, wide(NONE)
    while top < index < len(steps) and steps[index]["parent"] >= top and not is_set(stop):
        parent = wide(steps[index]["parent"])
        image[index] = next_option(nodes, steps, anchors, lead, memo, index, image[parent], node)
        if image[index] == NONE:
            index, node = parent, image[parent]
            mark_dead(memo, anchors, lead, index, node)
        else:
            index, node = index + 1, NONE
    return index > top


@subroutine
def _bit(index: int) -> int:
    return 1 << min(index, _LAST_BIT)  # later steps share the last bit, and so are all retried


@subroutine
def among(nodes: Array, count: int, node: int) -> bool:
    for index in range(count):  # noqa: SIM110
        if nodes[index] == node:
            return True
    return False
