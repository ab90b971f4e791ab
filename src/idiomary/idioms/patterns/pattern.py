"""A pattern is a forest of labelled nodes, with a use of each queried API somewhere in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from idiomary.idioms.patterns.links import ROOT
from idiomary.sast.graph import Array

ANY_LABEL = 0  # a hole: some node must be there
NO_API = -1


class PatternNode(NamedTuple):
    """One node, and the edge that leads to it from an earlier one."""

    parent: int  # -1 at a root
    link: int
    slot: int
    label: int
    api: int = NO_API  # which queried API this node must use, if any
    use_kind: int = -1  # and how

    @classmethod
    def root(cls, api: int, use_kind: int, label: int = ANY_LABEL) -> "PatternNode":
        return cls(-1, ROOT, 0, label, api, use_kind)


PATTERN_NODE = np.dtype([(name, "<u4" if name == "label" else "<i4") for name in PatternNode._fields])


@dataclass(frozen=True)
class Pattern:
    nodes: tuple[PatternNode, ...]  # the first is a root, at the first API; each subtree is contiguous

    @cached_property
    def array(self) -> Array:
        return np.array(list(self.nodes), PATTERN_NODE)

    def leaves_last(self) -> tuple["Pattern", list[int]]:
        """The same pattern, in which a leaf follows the siblings that are like it but ask for more.

        It then takes what they leave, and never has to make way. The list gives each node's new position.
        """
        nodes = self.nodes
        if len(set(nodes)) == len(nodes):
            return self, list(range(len(nodes)))
        below: list[list[int]] = [[] for _ in range(len(nodes) + 1)]
        for index, node in enumerate(nodes):
            below[node.parent].append(index)

        def is_like_leaf(index: int) -> bool:
            return not below[index] and nodes[index].parent >= 0 and nodes.count(nodes[index]) > 1

        def in_order(parent: int) -> Iterator[int]:
            for child in sorted(below[parent], key=is_like_leaf):
                yield child
                yield from in_order(child)

        order = list(in_order(-1))
        moved = {-1: -1} | {old: new for new, old in enumerate(order)}
        ordered = tuple(nodes[old]._replace(parent=moved[nodes[old].parent]) for old in order)
        return Pattern(ordered), [moved[old] for old in range(len(nodes))]

    @cached_property
    def id(self) -> str:
        """A Weisfeiler-Lehman hash, which for trees is equal just when the patterns are."""
        below: list[list[str]] = [[] for _ in range(len(self.nodes) + 1)]
        for index, node in reversed(list(enumerate(self.nodes))):
            below[node.parent].append(xxh3_64_hexdigest(repr((*node[1:], sorted(below[index]))).encode()))
        return xxh3_64_hexdigest(repr(sorted(below[-1])).encode())[:8]
