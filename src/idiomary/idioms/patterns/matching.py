"""Exact matching. A match maps the pattern's nodes to distinct nodes of the graph, keeping labels and edges.

The search backjumps: a pattern node that finds no option returns to the latest one that could be at fault,
which is its parent or one that holds a node that would have suited its whole branch. Plain backtracking would
retry every unrelated branch in between, and a variable with a thousand reads would take it hours. In a large
file, what one lead's search rules out is ruled out for all the others: see `options`.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from idiomary import deadlines
from idiomary.compiled import inlined, is_set, kernel, subroutine, wide
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.options import leads_in_file, mark_dead, next_option
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, PATTERN_NODE, Pattern
from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import Anchors, SegmentUses, Uses
from idiomary.sast.graph import Array

_LAST_BIT = 62
_THREADED_PAIRS = 120_000  # of a pattern and a site; about 5 ms of work


def match(pattern: Pattern, part: SegmentUses) -> Array:
    """For each lead, the graph's node that each of the pattern's maps to, or a row of NONE."""
    ordered, positions = pattern.leaves_last()
    return _stoppable(_images, part.segment.nodes, ordered.array, part.anchors)[:, positions]


def occurrences(patterns: list[Pattern], uses: Uses) -> Array:
    """Whether each pattern occurs at each lead."""
    patterns = [pattern.leaves_last()[0] for pattern in patterns]
    joined = np.array([node for pattern in patterns for node in pattern.nodes], PATTERN_NODE)
    starts = np.cumsum([0, *(len(pattern.nodes) for pattern in patterns)])
    is_long = uses.total * len(patterns) > _THREADED_PAIRS
    return np.hstack(on_owners(partial(_occurrences_in, joined, starts), uses.parts, worthwhile=is_long))


def _occurrences_in(patterns: Array, starts: Array, part: SegmentUses) -> Array:
    return _stoppable(_occurrences, part.segment.nodes, patterns, starts, part.anchors)


def occurs(pattern: Pattern, part: SegmentUses) -> bool:
    return bool(len(matched_rows(pattern, part)))


def matched_rows(pattern: Pattern, part: SegmentUses) -> Array:
    """The site rows of the queried uses that take part in the pattern's matches."""
    images = match(pattern, part)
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
def _occurrences(nodes: Array, patterns: Array, starts: Array, anchors: Anchors, stop: Array) -> Array:
    found = np.zeros((len(starts) - 1, anchors.starts[1]), np.bool_)
    image, scratch = np.empty(len(patterns), np.int64), np.zeros((2, len(patterns)), np.int64)
    no_memo, first = np.zeros((0, 0), np.int32), wide(0)
    while first < anchors.starts[1] and not is_set(stop):
        end, columns = leads_in_file(anchors, first)
        for number in range(len(starts) - 1):
            pattern = patterns[starts[number] : starts[number + 1]]
            memo = np.zeros((len(pattern), columns), np.int32) if columns else no_memo
            for lead in range(first, end):
                found[number, lead] = _match(nodes, pattern, anchors, lead, memo, image, scratch, stop)
        first = end
    return found


@kernel
def _images(nodes: Array, pattern: Array, anchors: Anchors, stop: Array) -> Array:
    images = np.empty((anchors.starts[1], len(pattern)), np.int64)
    scratch, first = np.zeros((2, len(pattern)), np.int64), wide(0)
    while first < anchors.starts[1]:
        end, columns = leads_in_file(anchors, first)
        memo = np.zeros((len(pattern), columns), np.int32)
        for lead in range(first, end):
            if not _match(nodes, pattern, anchors, lead, memo, images[lead], scratch, stop):
                images[lead] = NONE
        first = end
    return images


@inlined
def _match(
    nodes: Array,
    pattern: Array,
    anchors: Anchors,
    lead: int,
    memo: Array,
    image: Array,
    scratch: Array,
    stop: Array,
) -> bool:
    """Once `stop` is set, the answer means nothing."""
    culprits = scratch[0]  # for each node, a bit for each earlier one that has limited its choice
    image[0], root = anchors.nodes[lead], pattern[0]
    if anchors.kinds[lead] != root["use_kind"]:
        return False
    if root["label"] != ANY_LABEL and root["label"] != nodes[image[0]]["label"]:
        return False
    index, node = wide(1), wide(NONE)
    while 0 < index < len(pattern) and not is_set(stop):
        parent = max(wide(pattern[index]["parent"]), 0)
        if node == NONE:
            culprits[index] = _bit(parent)
        while True:
            node = next_option(nodes, pattern, anchors, lead, memo, index, image[parent], node)
            if node == NONE:
                break
            holder = 0
            while holder < index and image[holder] != node:
                holder += 1
            if holder == index:
                break
            if _asks_as_much(pattern, holder, index):
                continue
            if _suits(nodes, pattern, anchors, lead, memo, index, node, scratch[1], stop):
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
def _asks_as_much(pattern: Array, sibling: int, top: int) -> bool:
    """Whether an earlier node is a sibling of `top` whose branch begins with all of that one's.

    Wherever it moved to, `top` could have gone itself, so it is never at fault. Blaming it would try every
    order of n like siblings that have only n - 1 nodes to share.
    """
    index = top
    while index == top or (index < len(pattern) and pattern[index]["parent"] >= top):
        own, other = pattern[index], pattern[index - top + sibling]
        if (
            other["parent"] != own["parent"] + (0 if index == top else sibling - top)
            or (other["link"], other["slot"], other["label"]) != (own["link"], own["slot"], own["label"])
            or (other["api"], other["use_kind"]) != (own["api"], own["use_kind"])
        ):
            return False
        index += 1
    return True


@subroutine
def _suits(
    nodes: Array,
    pattern: Array,
    anchors: Anchors,
    lead: int,
    memo: Array,
    top: int,
    node: int,
    image: Array,
    stop: Array,
) -> bool:
    """Whether the branch from one pattern node would match at a node, if its nodes need not be distinct."""
    image[top] = node
    index, node = top + 1, wide(NONE)
    while top < index < len(pattern) and pattern[index]["parent"] >= top and not is_set(stop):
        parent = wide(pattern[index]["parent"])
        image[index] = next_option(nodes, pattern, anchors, lead, memo, index, image[parent], node)
        if image[index] == NONE:
            index, node = parent, image[parent]
            mark_dead(memo, anchors, lead, index, node)
        else:
            index, node = index + 1, NONE
    return index > top


@subroutine
def _bit(index: int) -> int:
    return 1 << min(index, _LAST_BIT)  # later nodes share the last bit, and so are all retried
