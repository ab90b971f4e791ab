"""The neighbourhood of a use: the tree of paths from it to the code that could be part of its story.

A path, with the labels along it, is a *feature*. Uses that have a feature in common have that piece of code
in common, so the uses that contain a pattern can be found by intersecting its features' occurrence lists.
The path restarts at each queried API; how the APIs are joined is a feature of its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from idiomary import deadlines
from idiomary.compiled import kernel
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import ANY_LABEL, NO_API, Pattern, PatternNode
from idiomary.idioms.search.exploration import ENTRY, MAX_ENTRIES, explore_all
from idiomary.idioms.search.importance import roles_for
from idiomary.idioms.search.sampling import Sample
from idiomary.idioms.threads import on_owners
from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.languages import LANGUAGES
from idiomary.sast.graph import Array, UseKind

_USES_PER_CHECK = 64
_MEMBER_IMPORTANCE = 3.2  # that of any other method of a result


@dataclass(frozen=True)
class Neighbourhoods:
    sample: Sample
    entries: Array  # use after use; parents come before their children
    rows: Array  # the use of each entry
    starts: Array  # where each use's entries begin
    ends: Array  # and end. It has none if it lacks a distinct use of each API.
    occurrences: Array  # for each feature, a bit for each use

    def tree(self, row: int) -> Array:
        return self.entries[self.starts[row] : self.ends[row]]

    def having(self, feature: int) -> int:
        """The uses that have a feature, as the bits of an integer."""
        return int.from_bytes(self.occurrences[feature].tobytes(), "little")

    def pattern(self, row: int, chosen: Iterable[int]) -> Pattern:
        """The pattern of the APIs and some entries, which come with the paths that lead to them.

        An API may be spelled in any way, unless its node says more than its name.
        """
        tree = self.tree(row)
        parents, link, slot, label, api, use_kind = (tree[name].tolist() for name in PatternNode._fields)
        below: dict[int, list[int]] = {}
        for index in sorted(linked := with_paths(tree, chosen)):
            below.setdefault(parents[index], []).append(index)
        nodes: list[PatternNode] = []

        def add(index: int, parent: int) -> None:
            own = (
                label[index]
                if api[index] == NO_API or (parents[index] == NONE and tree["importance"][index])
                else ANY_LABEL
            )
            if parent == NONE:
                nodes.append(PatternNode.root(api[index], use_kind[index], own))
            else:
                nodes.append(PatternNode(parent, link[index], slot[index], own, api[index], use_kind[index]))
            parent = len(nodes) - 1
            for child in below.get(index, ()):
                add(child, parent)

        for index, which in enumerate(api):
            if which != NO_API and index not in linked:
                add(index, NONE)
        return Pattern(tuple(nodes))


def with_paths(tree: Array, chosen: Iterable[int]) -> set[int]:
    """Some entries, and those between each and the API at which its path begins."""
    parents, apis, found = tree["parent"], tree["api"], set()
    for index in chosen:
        while index not in found and (parent := parents.item(index)) != NONE:
            found.add(index)
            if apis.item(index := parent) != NO_API:
                break
    return found


def explore(uses: Uses, sample: Sample) -> Neighbourhoods:
    order = np.argsort(sample.parts, kind="stable")
    numbers, firsts = np.unique(sample.parts[order], return_index=True)
    parts, leads = [uses.parts[number] for number in numbers], np.split(sample.leads[order], firsts[1:])
    trees, counts = zip(*on_owners(partial(_trees, uses.corpus.language.name), parts, leads), strict=True)
    entries, sizes = np.concatenate(trees).view(ENTRY), np.concatenate(counts)
    ends, back = np.cumsum(sizes), np.argsort(order)
    rows = np.repeat(order, sizes)
    starts, ends = (ends - sizes)[back], ends[back]
    _tell_members_apart(uses, sample, entries, np.flatnonzero(ends > starts), starts)
    _number(entries["subject"], entries["topic"])
    features = _number(entries["path"], entries["feature"])
    occurrences = _occurrence_lists(entries["feature"], rows, features, len(sample))
    return Neighbourhoods(sample, entries, rows, starts, ends, occurrences)


def _trees(language: str, part: SegmentUses, leads: Array) -> tuple[Array, Array]:
    """The entries of some leads, and how many each has. As bytes, since NumPy is slow to copy records."""
    entries, ends = np.empty(len(leads) * MAX_ENTRIES, ENTRY), np.zeros(len(leads) + 1, np.int64)
    nodes, roles = part.segment.nodes, roles_for(LANGUAGES[language].conventions)
    for start in range(0, len(leads), _USES_PER_CHECK):
        deadlines.check()
        batch = slice(start, start + _USES_PER_CHECK)
        explore_all(nodes, part.anchors, leads[batch], roles, entries, int(ends[start]), ends[1:][batch])
    return entries[: ends[-1]].view(np.uint8), ends[1:] - ends[:-1]


def _tell_members_apart(uses: Uses, sample: Sample, entries: Array, rows: Array, starts: Array) -> None:
    """`os.environ.get()` is one node, so as a use of `os.environ` its label is a topic."""
    rows = rows[sample.kinds[rows] == UseKind.REFERENCE]
    roots = starts[rows]
    labels, firsts, numbers = np.unique(entries["label"][roots], return_index=True, return_inverse=True)
    says_more = np.zeros(len(labels), bool)
    for number, (label, row) in enumerate(zip(labels.tolist(), rows[firsts].tolist(), strict=True)):
        part = uses.parts[sample.parts[row]]
        text = part.segment.label(label) or ""
        says_more[number] = f".{part.segment.word_at(part.rows[sample.leads[row]])}." in text
    roots = roots[says_more[numbers]]
    entries["path"][roots] = entries["subject"][roots] = entries["label"][roots]
    entries["importance"][roots] = _MEMBER_IMPORTANCE


@kernel
def _number(hashes: Array, numbers: Array) -> int:
    """Give equal hashes one number, and say how many there are. A table is five times as quick as sorting."""
    places, size = np.full(2 * len(hashes) + 1, NONE, np.int32), np.uint64(2 * len(hashes) + 1)
    count = 0
    for index, key in enumerate(hashes):
        place = key % size
        while places[place] != NONE and hashes[places[place]] != key:
            place = (place + np.uint64(1)) % size
        if places[place] == NONE:
            places[place], numbers[index], count = index, count, count + 1
        numbers[index] = numbers[places[place]]
    return count


@kernel
def _occurrence_lists(features: Array, rows: Array, feature_count: int, row_count: int) -> Array:
    occurrences = np.zeros((feature_count, (row_count + 7) // 8), np.uint8)
    for index, row in enumerate(rows):
        occurrences[features[index], row >> 3] |= 1 << (row & 7)
    return occurrences
