"""Cut an excerpt in a time that does not grow with the tables and bodies round it.

Printing visits every child of a node, though it shows only a few of a long list. So a node with very many
children first loses all but its first ones and those near the pattern, and `...` takes their place in the
source. Enough are left for the printer to treat the node as the long one that it is.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property

import numpy as np

from idiomary import deadlines
from idiomary.languages import LANGUAGES
from idiomary.sast import slots
from idiomary.sast.excerpts import Excerpt
from idiomary.sast.graph import Array, Graph, link_nodes
from idiomary.store.segment import Segment

_MANY_CHILDREN = 256
_FIRST_KEPT = 128
_GAP = b"..."


class FileCutter:
    """Reads a file once, for any number of excerpts."""

    def __init__(self, segment: Segment, file: int) -> None:
        self._graph, self._imports = segment.graph(file), segment.imports(file)
        self._language = LANGUAGES[segment.text("language", file)]

    def cut(self, trees: Sequence[Set[int]]) -> Excerpt | None:
        """The trees lie in one unit, and their nodes are counted from the file's first."""
        deadlines.check()
        graph, pattern = self._graph, sorted({node for tree in trees for node in tree})
        if len(graph.nodes) <= _MANY_CHILDREN or not self._crowds:
            return self._language.cut(graph, trees, self._imports)
        unit = self._units.searchsorted(pattern[0], "right")
        kept, pieces, node, position = [], [], self._units[unit - 1], 0
        for first, last, end in sorted(self._runs(pattern, node, self._units[unit])):
            if first >= node:  # and not inside a run that has already gone
                kept.append(np.arange(node, first))
                pieces.append((graph.span(first)[0], graph.span(last)[1]))
                node = end
        old = np.concatenate([*kept, np.arange(node, self._units[unit])])
        source, ends, shifts = [], [0], [0]
        for start, end in sorted(pieces):
            source.append(graph.source[position:start])
            position = end
            ends.append(end)
            shifts.append(shifts[-1] + end - start - len(_GAP))

        def moved(offsets: Array) -> Array:
            return np.asarray(offsets - np.take(shifts, np.searchsorted(ends, offsets, "right") - 1))

        nodes = graph.nodes[old]
        parents = np.where(nodes["parent"] > 0, old.searchsorted(old - nodes["parent"]), -1)
        abridged = Graph(
            _GAP.join([*source, graph.source[position:]]),
            link_nodes(nodes["kind"], nodes["slot"], nodes["label"], parents, np.full(len(old), -1)),
            moved(graph.ranges[old]),
        )
        offset = graph.span(min(trees[0]))[0]
        shift = offset - int(moved(np.array(offset)))  # the imports that reach the pattern move with it
        imports = [each._replace(start=each.start - shift, end=each.end - shift) for each in self._imports]
        return self._language.cut(
            abridged, [set(old.searchsorted(list(tree)).tolist()) for tree in trees], imports
        )

    @cached_property
    def _units(self) -> Array:
        """Where each unit begins, and where the last one ends."""
        return np.append(np.flatnonzero(self._graph.nodes["parent"] == 0), len(self._graph.nodes))

    @cached_property
    def _crowds(self) -> list[Array]:
        """The children of each node that has very many."""
        distances = self._graph.nodes["parent"]
        parents = np.arange(len(distances)) - distances
        children = np.flatnonzero((np.bincount(parents)[parents] > _MANY_CHILDREN) & (distances > 0))
        children = children[np.argsort(parents[children], kind="stable")]
        return np.split(children, np.flatnonzero(np.diff(parents[children])) + 1) if len(children) else []

    def _runs(self, pattern: list[int], root: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Each run of siblings in a unit that can go: its first, its last, and the sibling after it."""
        slot, starts = self._graph.slot, self._graph.ranges[:, 0]
        for children in (each for each in self._crowds if root <= each[0] < end):
            holders = (children.searchsorted(pattern, "right") - 1).tolist()
            first = _FIRST_KEPT
            for holder in [*holders, len(children) - 1]:
                after = holder - 3
                if first < after:
                    # A key stays with its value.
                    first += slot(children[first - 1]) == slots.KEY
                    after -= slot(children[after - 1]) == slots.KEY
                    # A few kinds of node, such as comprehensions, do not list children in source order.
                    if first < after and (np.diff(starts[children[first - 1 : after + 1]]) > 0).all():
                        yield children[first], children[after - 1], children[after]
                first = max(first, holder + 3)
