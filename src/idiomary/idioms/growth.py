"""Grow patterns. Each seed is one real use, and its pattern takes in one node of its neighbourhood at a time.

A step adds the node, with the path to it, that gives the most information x support. Every size is kept as a
candidate, and selection decides between them. Seeds are independent of each other.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.idioms.compiled import kernel, step, wide
from idiomary.idioms.evidence import Evidence, add_overlap
from idiomary.idioms.links import NONE
from idiomary.idioms.neighbourhoods import MAX_ENTRIES, Neighbourhoods, towards_anchor
from idiomary.idioms.patterns import NO_API
from idiomary.sast.graph import Array

SEEDS = 128
MAX_STEPS = 12
MAX_STATEMENTS = 5
STATEMENT_COST = 0.15  # in information, for each further line that a reader must take in
MIN_GAIN = 0.15


@dataclass(frozen=True)
class Candidates:
    """Distinct patterns, each a seed's first few steps."""

    neighbourhoods: Neighbourhoods
    seeds: Array  # rows of the sample
    steps: Array  # the entries that each one chose, padded with NONE
    information: Array
    overlap: Array  # candidates x uses: how much of that information each use has
    contained: Array  # candidates x uses: whether it has all of it

    def __len__(self) -> int:
        return len(self.seeds)

    def unjoined(self) -> Array:
        """For each, how many of the queried APIs it leaves unconnected to the first."""
        apis = self.neighbourhoods.entries["api"]
        joined = (apis[self.seeds[:, None], self.steps] > 0) & (self.steps != NONE)
        return np.asarray(apis.max() - joined.sum(axis=1))

    def features(self, candidate: int) -> Array:
        steps = self.steps[candidate]
        return np.asarray(self.neighbourhoods.entries["feature"][self.seeds[candidate], steps[steps != NONE]])


def min_support(uses: int) -> int:
    """Among few uses each is worth seeing; among hundreds, what two share is mostly coincidence."""
    return 1 if uses <= 20 else 2 if uses <= 40 else 3


def grow(neighbourhoods: Neighbourhoods, evidence: Evidence) -> Candidates:
    sample = neighbourhoods.sample
    seeds = np.flatnonzero(neighbourhoods.sizes)[:SEEDS]
    graphs = (
        neighbourhoods.entries,
        neighbourhoods.sizes,
        neighbourhoods.present,
        evidence.mentions,
        len(evidence.votes),
    )
    return Candidates(neighbourhoods, *_grow_all(*graphs, sample.votes, seeds, min_support(len(sample))))


@kernel
def _grow_all(
    entries: Array,
    sizes: Array,
    present: Array,
    mentions: Array,
    width: int,
    votes: Array,
    seeds: Array,
    least: int,
) -> tuple[Array, Array, Array, Array, Array]:
    capacity = len(seeds) * (MAX_STEPS + 1)
    origin, steps = np.empty(capacity, np.int64), np.full((capacity, MAX_STEPS), NONE, np.int16)
    information = np.empty(capacity, np.float32)
    overlap = np.empty((capacity, width), np.float32)
    contained = np.empty((capacity, len(votes)), np.uint8)
    known = {np.uint64(0): True}
    count = 0
    for seed in seeds:
        tree = entries[seed, : sizes[seed]]
        taken, exhausted = np.zeros(MAX_ENTRIES, np.bool_), np.zeros(MAX_ENTRIES, np.bool_)
        chosen = np.full(MAX_STEPS, NONE, np.int16)
        shared, occurs = np.zeros(overlap.shape[1], np.float32), present[tree[0]["feature"]].copy()
        total, credit, signature = 0.0, 0.0, np.uint64(1)
        for size in range(MAX_STEPS + 1):
            if signature not in known:
                known[signature] = True
                origin[count], information[count] = seed, total
                for use in range(len(shared)):
                    overlap[count, use] = shared[use]
                for use in range(len(occurs)):
                    contained[count, use] = occurs[use]
                for index in range(size):
                    steps[count, index] = chosen[index]
                count += 1
            best = _best_entry(tree, taken, exhausted, present, occurs, votes, credit, least)
            if best == NONE or size == MAX_STEPS:
                break
            chosen[size] = best
            while best != NONE and not taken[best]:
                entry = tree[best]
                taken[best] = True
                total += entry["worth"]
                credit += entry["credit"]
                signature += entry["path"]
                add_overlap(shared, mentions, entry)
                for use in range(len(votes)):
                    occurs[use] &= present[entry["feature"], use]
                best = towards_anchor(tree, best)
    return origin[:count], steps[:count], information[:count], overlap[:count], contained[:count]


@step
def _best_entry(
    tree: Array,
    taken: Array,
    exhausted: Array,
    present: Array,
    occurs: Array,
    votes: Array,
    total: float,
    least: int,
) -> int:
    best, best_score = NONE, 0.0
    for index in range(len(tree)):
        if taken[index] or exhausted[index] or tree[index]["worth"] == 0:
            continue
        having = present[tree[index]["feature"]]
        uses = support = 0
        for use in range(len(votes)):
            both = wide(having[use] & occurs[use])
            uses += both
            support += both * votes[use]
        if uses < least:
            exhausted[index] = True
            continue
        gain = _gain(tree, taken, index)
        if gain >= MIN_GAIN and (total + gain + 1) * support > best_score:
            best, best_score = index, (total + gain + 1) * support
    return best


@step
def _gain(tree: Array, taken: Array, index: int) -> float:
    """The information in an entry and the path to it; none if that repeats a feature or runs too long."""
    gain, added, statement = 0.0, 0, NONE
    while index != NONE and not taken[index]:
        entry = tree[index]
        is_new = entry["statement"] != statement
        for other in range(len(tree)):
            if taken[other] or tree[other]["api"] != NO_API:
                if taken[other] and entry["worth"] > 0 and tree[other]["feature"] == entry["feature"]:
                    return 0.0
                is_new &= tree[other]["statement"] != entry["statement"]
        gain, added, statement = (
            gain + (2 * entry["credit"] + entry["worth"]) / 3,
            added + is_new,
            entry["statement"],
        )
        index = towards_anchor(tree, index)
    if added and added + _statements(tree, taken) > MAX_STATEMENTS:
        return 0.0
    return gain - STATEMENT_COST * added


@step
def _statements(tree: Array, taken: Array) -> int:
    count = 0
    for index in range(len(tree)):
        is_first = taken[index] or index == 0
        for other in range(index if is_first else 0):
            is_first &= (
                not (taken[other] or other == 0) or tree[other]["statement"] != tree[index]["statement"]
            )
        count += is_first
    return count
