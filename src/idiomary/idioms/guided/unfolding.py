"""Unfold call sites and patterns into forests for the model.

A site's tree holds every simple path that a pattern could follow from it, with no limit on their number per
node. So wherever a pattern matches, each of its paths is one of the site's, and a monotone model cannot miss.
A site with too many paths gets a tree that contains everything. The sites of a large unit share an allowance
of paths, so that the work grows no faster than the unit.
"""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.guided import distances
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern
from idiomary.neural.forest import EVERYTHING, HOLE, MAX_DEPTH, OWN_LABEL, Forest
from idiomary.sast import slots
from idiomary.sast.graph import Array
from idiomary.store.segment import Segment

MAX_PATHS = 4096  # generated code can use one variable thousands of times
_MIN_PATHS = 256
_FULL_UNIT = 2048  # nodes; in a unit n times as large, a site has an n-th of the paths
_PASSED_PER_PATH = 4  # nodes that are looked at and lead nowhere
_SLOTS = slots.LAST + 1


def unfold_sites(segment: Segment, rows: Array, enough: int = sys.maxsize) -> tuple[Forest, Array]:
    """The trees of some call sites, and the graph node at each of their nodes.

    Once there are `enough` paths, the remaining sites are left out.
    """
    sites, bounds = segment.sites.take(rows), segment.unit_bounds
    sizes = bounds[sites["unit"] + 1] - bounds[sites["unit"]]
    limits = np.clip(MAX_PATHS * _FULL_UNIT // sizes, _MIN_PATHS, MAX_PATHS)
    starts, paths = _unfold_all(segment.nodes, sites["node"].astype(np.int64), limits, enough)
    depths, edges, _, nodes = paths.T
    labels, places = _number_labels(segment.nodes, segment.label_ids, paths)
    vocabulary = [HOLE, *segment.labels.take(places).to_pylist()]
    return Forest(starts, depths.astype(np.uint8), edges.astype(np.uint8), labels, vocabulary), nodes


def unfold_patterns(patterns: Sequence[Pattern], api: int, text: Callable[[int], str]) -> Forest:
    """For each pattern, the tree that hangs from one of its APIs. `text` spells a label."""
    starts, rows = [0], []
    numbers = {ANY_LABEL: 0}
    for pattern in patterns:
        depths = {}
        for index, (parent, link, slot, label, which, _) in enumerate(pattern.nodes):
            if which == api:
                depths[index] = -1
            elif parent in depths and which == NO_API and depths[parent] + 1 < MAX_DEPTH:
                depths[index] = depths[parent] + 1
                rows.append((depths[index], edge_type(link, slot), numbers.setdefault(label, len(numbers))))
        starts.append(len(rows))
    depth, edge, labels = np.array(rows, np.int32).reshape(-1, 3).T
    vocabulary = [HOLE, *map(text, list(numbers)[1:])]
    return Forest(np.array(starts), depth.astype(np.uint8), edge.astype(np.uint8), labels.copy(), vocabulary)


@subroutine
def edge_type(link: int, slot: int) -> int:
    return link * _SLOTS + slot if link <= links.PARENT else 2 * _SLOTS + link


@kernel
def _number_labels(nodes: Array, label_ids: Array, paths: Array) -> tuple[Array, Array]:
    """Number the labels from 1 as they are met, and say where each lies in the segment's table."""
    of_node, of_label = np.zeros(len(nodes), np.int32), np.zeros(len(label_ids), np.int32)
    labels, places = np.empty(len(paths), np.int32), np.empty(len(label_ids), np.int64)
    count = 0
    for index in range(len(paths)):
        is_hole, node = paths[index, 2], paths[index, 3]
        if not of_node[node]:
            place = np.searchsorted(label_ids, nodes[node]["label"])
            if not of_label[place]:
                places[count] = place
                of_label[place] = count = count + 1
            of_node[node] = of_label[place]
        labels[index] = 0 if is_hole else of_node[node]
    return labels, places[:count]


@kernel
def _unfold_all(nodes: Array, anchors: Array, limits: Array, enough: int) -> tuple[Array, Array]:
    starts = np.zeros(len(anchors) + 1, np.int64)
    paths = np.empty((64 * len(anchors) + MAX_PATHS + 2, 4), np.int32)
    stack = np.empty((6, MAX_DEPTH + 1), np.int64)
    for index in range(len(anchors)):
        if starts[index] >= enough:
            return starts[: index + 1], paths[: starts[index]]
        if starts[index] + MAX_PATHS + 2 > len(paths):
            paths = np.concatenate((paths, np.empty_like(paths)))
        size = _unfold(nodes, anchors[index], wide(limits[index]), paths[starts[index] :], stack)
        starts[index + 1] = starts[index] + size
    return starts, paths[: starts[-1]]


@subroutine
def _unfold(nodes: Array, anchor: int, limit: int, paths: Array, stack: Array) -> int:
    path, arrival, arrival_slot, distance, link, target = (
        stack[0],
        stack[1],
        stack[2],
        stack[3],
        stack[4],
        stack[5],
    )
    path[0], arrival[0], arrival_slot[0], distance[0], link[0], target[0] = anchor, links.ROOT, 0, 0, 0, NONE
    size, depth = _emit(paths, wide(0), wide(0), wide(OWN_LABEL), wide(0), anchor), 0
    passable = _PASSED_PER_PATH * limit
    passable -= _nesting(nodes, anchor, passable + 1)  # which the links to other statements must climb
    while depth >= 0:
        if size > limit or passable < 0:
            return _emit(paths, wide(0), wide(0), wide(EVERYTHING), wide(1), anchor)
        if link[depth] == links.COUNT or depth == MAX_DEPTH:
            depth -= 1
            continue
        origin, budget = path[depth], distances.MAX_DISTANCE - distance[depth]
        context = nodes[origin]["kind"], arrival[depth], arrival_slot[depth], link[depth]
        is_open = target[depth] != NONE or distances.length(*context, wide(slots.VALUE)) <= budget
        node = target[depth] = links.advance(nodes, origin, link[depth], target[depth]) if is_open else NONE
        if node == NONE:
            link[depth] += 1
            continue
        slot = links.slot_of(nodes, origin, link[depth], node)
        length = distances.length(*context, slot)
        if length > budget or not links.ends_at(nodes, link[depth], node):
            passable -= 1
            continue
        if _among(path, depth + 1, node):
            continue
        if depth == 0 and link[0] == links.CHILD and slot >= slots.FIRST:
            size = _emit(paths, size, depth, edge_type(link[depth], slot), wide(1), node)
        size = _emit(paths, size, depth, edge_type(link[depth], slot), wide(0), node)
        depth += 1
        path[depth], arrival[depth], arrival_slot[depth] = node, link[depth - 1], slot
        distance[depth], link[depth], target[depth] = distance[depth - 1] + length, 0, NONE
    return size


@subroutine
def _among(nodes: Array, count: int, node: int) -> bool:
    for index in range(count):  # noqa: SIM110
        if nodes[index] == node:
            return True
    return False


@subroutine
def _nesting(nodes: Array, node: int, most: int) -> int:
    """How far below a statement of a body a node lies."""
    levels = 0
    while levels < most and nodes[node]["slot"] != slots.BODY:
        node, levels = node - nodes[node]["parent"], levels + 1
    return levels


@subroutine
def _emit(paths: Array, size: int, depth: int, edge: int, is_hole: int, node: int) -> int:
    paths[size, 0], paths[size, 1], paths[size, 2], paths[size, 3] = depth, edge, is_hole, node
    return size + 1
