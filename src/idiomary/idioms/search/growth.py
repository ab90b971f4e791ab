"""Grow patterns. Each seed is one real use, and its pattern takes in one node of its neighbourhood at a time.

A step adds the node, with the path to it, that gives the most information x support. Every size is kept as a
candidate, and selection decides between them. Seeds are independent of each other.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from idiomary.compiled import kernel, subroutine, wide
from idiomary.idioms.patterns.links import NONE
from idiomary.idioms.patterns.pattern import NO_API, Pattern
from idiomary.idioms.search.evidence import Evidence, add_overlap
from idiomary.idioms.search.exploration import MAX_ENTRIES, towards_anchor
from idiomary.idioms.search.neighbourhoods import Neighbourhoods
from idiomary.sast.graph import Array

Spread = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]

SEEDS = 128
_SEEDS_PER_WORKER = 64
MAX_STEPS = 12
MAX_STATEMENTS = 4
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

    def chosen(self, candidate: int) -> list[int]:
        return [entry for entry in self.steps[candidate].tolist() if entry != NONE]

    def pattern(self, candidate: int) -> Pattern:
        return self.neighbourhoods.pattern(self.seeds[candidate], self.chosen(candidate))

    def features(self, candidate: int) -> Array:
        return np.asarray(
            self.neighbourhoods.entries["feature"][self.seeds[candidate], self.chosen(candidate)]
        )


def min_support(uses: int) -> int:
    """Among few uses each is worth seeing; among hundreds, what two share is mostly coincidence."""
    return 1 if uses <= 20 else 2 if uses <= 40 else 3


def grow(neighbourhoods: Neighbourhoods, evidence: Evidence, spread: Spread | None = None) -> Candidates:
    """`spread` maps groups of seeds over workers. The result is the same with it or without."""
    sample, seeds = neighbourhoods.sample, np.flatnonzero(neighbourhoods.sizes)[:SEEDS]
    lists = (
        neighbourhoods.present,
        evidence.mentions,
        len(evidence.votes),
        sample.votes,
        min_support(len(sample)),
    )
    size = _SEEDS_PER_WORKER if spread else SEEDS
    groups = [seeds[start : start + size] for start in range(0, max(len(seeds), 1), size)]
    tasks = [(group, neighbourhoods.entries[group], neighbourhoods.sizes[group], *lists) for group in groups]
    if len(tasks) == 1 or not spread:
        return Candidates(neighbourhoods, *_grow_group(tasks[0])[1:])
    signatures, *columns = map(np.concatenate, zip(*spread(_grow_group, tasks), strict=True))
    firsts = np.sort(np.unique(signatures, return_index=True)[1])
    return Candidates(neighbourhoods, *(column[firsts] for column in columns))


def _grow_group(task: tuple[Any, ...]) -> tuple[Array, ...]:
    return _grow_all(*task)


@kernel
def _grow_all(
    seeds: Array,
    entries: Array,
    sizes: Array,
    present: Array,
    mentions: Array,
    width: int,
    votes: Array,
    least: int,
) -> tuple[Array, ...]:
    capacity = len(seeds) * (MAX_STEPS + 1)
    origin, steps = np.empty(capacity, np.int64), np.full((capacity, MAX_STEPS), NONE, np.int16)
    signatures, information = np.empty(capacity, np.uint64), np.empty(capacity, np.float32)
    overlap = np.empty((capacity, width), np.float32)
    contained = np.empty((capacity, len(votes)), np.uint8)
    known = {np.uint64(0): True}
    count = 0
    for number, seed in enumerate(seeds):
        tree = entries[number, : sizes[number]]
        taken, exhausted = np.zeros(MAX_ENTRIES, np.bool_), np.zeros(MAX_ENTRIES, np.bool_)
        chosen = np.full(MAX_STEPS, NONE, np.int16)
        shared, occurs = np.zeros(overlap.shape[1], np.float32), present[tree[0]["feature"]].copy()
        total, credit, signature = 0.0, 0.0, np.uint64(1)
        for size in range(MAX_STEPS + 1):
            if signature not in known:
                known[signature] = True
                signatures[count], origin[count], information[count] = signature, seed, total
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
    return (
        signatures[:count],
        origin[:count],
        steps[:count],
        information[:count],
        overlap[:count],
        contained[:count],
    )


@subroutine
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


@subroutine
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


@subroutine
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
