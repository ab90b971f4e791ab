"""Rank a pattern's real occurrences by how good an example each would make, before any source is read.

An example shows whole statements, and so more than its pattern. The best is short, comes from good code, and
is typical in what else it shows. Whatever it shows that most other occurrences have too joins the pattern.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.matching import among
from idiomary.idioms.patterns.pattern import NO_API
from idiomary.idioms.search.evidence import Evidence, add_overlap
from idiomary.idioms.search.exploration import MAX_ENTRIES, towards_anchor
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.idioms.search.selection import gains
from idiomary.sast.graph import Array

MAX_OCCURRENCES = 160
CLOSING_SHARE = 0.6
# Costs are in lines of code.
NODE_COST = 0.05
GAP_COST = 0.4
RETURN_COST = 0.5  # a `return` cannot be pasted just anywhere, and names no result
HEADER_COST = 1.5
QUALITY_COST = 3.0
RENAMED_COST = 8.0
ODDITY_COST = 15.0  # for doing the usual thing in an unusual way, as `json.dump(x, open(path))` does
REPEAT_COST = 5.0  # for a call that an earlier example has shown
GAIN_WORTH = 20.0


@dataclass(frozen=True)
class Occurrences:
    """Some uses that contain a pattern, best first."""

    rows: Array
    costs: Array
    taken: Array  # for each, which entries of its neighbourhood are the pattern
    shown: Array  # and which lie in the same statements
    closeness: Array


def rank(
    features: Array,
    rows: Array,
    neighbourhoods: Neighbourhoods,
    evidence: Evidence,
    explained: Array,
    spent: Array,
) -> Occurrences:
    """`spent` marks the uses that earlier examples were cut from."""
    rows = rows[:MAX_OCCURRENCES]
    graphs = neighbourhoods.entries, neighbourhoods.sizes, evidence.mentions, len(evidence.votes)
    taken, shown, costs, overlap, information = _appraise(*graphs, features, rows)
    closeness = evidence.closeness(overlap, information)
    added = gains(closeness, explained)
    costs += QUALITY_COST * (1 - neighbourhoods.sample.quality[rows])
    costs += RENAMED_COST * ~neighbourhoods.sample.as_named[rows]
    costs += REPEAT_COST * spent[rows]
    costs += ODDITY_COST * (neighbourhoods.entries["oddity"][rows] * shown).sum(axis=1)
    costs -= GAIN_WORTH * added / np.sqrt(added.max() + 1e-9)
    order = np.argsort(costs, kind="stable")
    return Occurrences(rows[order], costs[order], taken[order], shown[order], closeness[order])


def close(
    occurrences: Occurrences, index: int, contained: Array, neighbourhoods: Neighbourhoods
) -> tuple[list[int], Array]:
    """The entries of one occurrence's closed pattern, and the uses that contain it."""
    taken, contained = occurrences.taken[index].copy(), contained.copy()
    tree, votes = neighbourhoods.entries[occurrences.rows[index]], neighbourhoods.sample.votes
    _close(tree, taken, occurrences.shown[index], neighbourhoods.present, contained, votes)
    return np.flatnonzero(taken).tolist(), contained


@kernel
def _close(tree: Array, taken: Array, shown: Array, present: Array, contained: Array, votes: Array) -> None:
    before = _support(contained, contained, votes)
    for index, entry in enumerate(tree):
        if not shown[index] or not entry["worth"] or _has_feature(tree, taken, entry["feature"]):
            continue
        parent = towards_anchor(tree, index)
        while parent != NONE and shown[parent] and not taken[parent] and not tree[parent]["worth"]:
            parent = towards_anchor(tree, parent)
        having = present[entry["feature"]]
        if (parent == NONE or taken[parent]) and _support(contained, having, votes) >= CLOSING_SHARE * before:
            _take(tree, taken, index)
            for use in range(len(votes)):
                contained[use] &= having[use]


@subroutine
def _support(contained: Array, having: Array, votes: Array) -> int:
    support = 0
    for use in range(len(votes)):
        support += wide(contained[use] & having[use]) * votes[use]
    return support


@subroutine
def _has_feature(tree: Array, taken: Array, feature: int) -> bool:
    """A second copy of a feature teaches nothing, and many would take factorial time to match."""
    for index in range(len(tree)):  # noqa: SIM110
        if taken[index] and tree[index]["feature"] == feature:
            return True
    return False


@kernel
def _appraise(
    entries: Array, sizes: Array, mentions: Array, width: int, features: Array, rows: Array
) -> tuple[Array, Array, Array, Array, Array]:
    taken, shown = np.zeros((len(rows), MAX_ENTRIES), np.bool_), np.zeros((len(rows), MAX_ENTRIES), np.bool_)
    costs, information = np.zeros(len(rows)), np.zeros(len(rows), np.float32)
    overlap = np.zeros((len(rows), width), np.float32)
    statements = np.empty(2 * MAX_ENTRIES, np.int64)
    for number in range(len(rows)):
        tree = entries[rows[number], : sizes[rows[number]]]
        for feature in features:
            _take(tree, taken[number], _nearest(tree, taken[number], feature))
        count, costs[number] = _printed(tree, taken[number], statements)
        for index, entry in enumerate(tree):
            shown[number, index] = among(statements, count, wide(entry["statement"]))
            if shown[number, index] and entry["worth"]:
                information[number] += entry["worth"]
                add_overlap(overlap[number], mentions, entry)
    return taken, shown, costs, overlap, information


@subroutine
def _printed(tree: Array, taken: Array, statements: Array) -> tuple[int, float]:
    """List the statements and headers that an occurrence shows. Returns how many, and their cost."""
    count, cost = 0, 0.0
    for index, entry in enumerate(tree):
        if (taken[index] or entry["api"] != NO_API) and not among(
            statements, count, wide(entry["statement"])
        ):
            statements[count] = entry["statement"]
            count += 1
            cost += 1 + NODE_COST * entry["extent"] + RETURN_COST * entry["returns"]
    total, outermost = count, tree[0]["block"]
    for entry in tree:
        if among(statements, count, wide(entry["statement"])):
            outermost = min(outermost, entry["block"])
    for position in range(count):
        entry = tree[_first_in(tree, statements[position])]
        cost += GAP_COST * (not among(statements, count, wide(entry["statement"] + entry["extent"])))
        if entry["block"] != outermost and not among(statements, total, wide(entry["block"])):
            statements[total] = entry["block"]
            total += 1
            cost += HEADER_COST
    return total, cost


@subroutine
def _first_in(tree: Array, statement: int) -> int:
    index = 0
    while tree[index]["statement"] != statement:
        index += 1
    return index


@subroutine
def _nearest(tree: Array, taken: Array, feature: int) -> int:
    """Of the entries that have a feature, the one that adds the fewest nodes."""
    best, fewest = NONE, MAX_ENTRIES
    for index in range(len(tree)):
        if tree[index]["feature"] == feature:
            added, node = 0, index
            while node != NONE and not taken[node]:
                added, node = added + 1, towards_anchor(tree, node)
            if added < fewest:
                best, fewest = index, added
    return best


@subroutine
def _take(tree: Array, taken: Array, index: int) -> None:
    while index != NONE and not taken[index]:
        taken[index] = True
        index = towards_anchor(tree, index)
