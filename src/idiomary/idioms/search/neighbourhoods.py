"""The neighbourhood of a use: the tree of shortest paths from its call, out to where nodes stop mattering.

A path, with the labels along it, is a *feature*. Uses that have a feature in common have that piece of code
in common, so the uses that contain a pattern can be found by intersecting its features' occurrence lists.
The path restarts at each queried API; how the APIs are joined is a feature of its own.
"""

from dataclasses import dataclass

import numpy as np

from idiomary import deadlines
from idiomary.idioms.patterns import links
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import NO_API, Pattern, Step
from idiomary.idioms.search import salience
from idiomary.idioms.search.exploration import ENTRY, FILLS, MAX_ENTRIES, explore_all
from idiomary.idioms.search.sampling import Sample
from idiomary.idioms.uses import Uses
from idiomary.sast.graph import Array

_USES_PER_CHECK = 64  # a use deep in a long chain takes milliseconds


@dataclass(frozen=True)
class Neighbourhoods:
    sample: Sample
    entries: Array  # a row for each sampled use; parents come before their children
    sizes: Array  # 0 where the use has no distinct call for each API
    filled: tuple[Array, Array]  # the row and column of every entry
    present: Array  # features x uses

    def tree(self, row: int) -> Array:
        return self.entries[row, : self.sizes[row]]

    def at(self, rows: Array, columns: Array) -> Array:
        return np.asarray(self.entries.take(rows * MAX_ENTRIES + columns))  # indexing copies field by field

    def pattern(self, row: int, chosen: list[int]) -> Pattern:
        """The pattern of the anchors, the chosen entries, and the paths that lead to them."""
        entries = self.tree(row)
        parents, link, slot, label, api = (entries[name].tolist() for name in Step._fields)
        anchors = [index for index, which in enumerate(api) if which != NO_API]
        below: dict[int, list[int]] = {}
        linked = set()
        for index in chosen:
            while index not in linked and parents[index] != NONE:
                linked.add(index)
                below.setdefault(parents[index], []).append(index)
                index = parents[index]
                if api[index] != NO_API:
                    break
        steps: list[Step] = []

        def add(index: int, parent: int) -> None:
            if link[index] == FILLS:
                steps[parent] = steps[parent]._replace(label=label[index])
            else:
                edge, role = (link[index], slot[index]) if parent != NONE else (links.ROOT, 0)
                steps.append(Step(parent, edge, role, label[index], api[index]))
                parent = len(steps) - 1
            for child in sorted(below.get(index, ())):
                add(child, parent)

        for anchor in anchors:
            if anchor not in linked:
                add(anchor, NONE)
        return Pattern(tuple(steps))


def explore(uses: Uses, sample: Sample) -> Neighbourhoods:
    entries = np.zeros((len(sample), MAX_ENTRIES), ENTRY)
    sizes = np.zeros(len(sample), np.int64)
    worth = salience.worth_table(uses.corpus.language.conventions)
    for number, part in enumerate(uses.parts):
        own = np.flatnonzero(sample.parts == number)
        for start in range(0, len(own), _USES_PER_CHECK):
            deadlines.check()
            rows = own[start : start + _USES_PER_CHECK]
            explore_all(part.segment.nodes, part.anchors, sample.leads[rows], rows, worth, entries, sizes)
    rows, columns = np.nonzero(np.arange(MAX_ENTRIES) < sizes[:, None])
    features, present = occurrence_lists(entries["path"][rows, columns], rows, len(sample))
    entries["feature"][rows, columns] = features
    return Neighbourhoods(sample, entries, sizes, (rows, columns), present)


def occurrence_lists(keys: Array, rows: Array, row_count: int) -> tuple[Array, Array]:
    """Number the keys, and mark the rows that have each."""
    distinct, numbers = np.unique(keys, return_inverse=True)
    present = np.zeros((len(distinct), row_count), np.uint8)
    present[numbers, rows] = 1
    return numbers, present
