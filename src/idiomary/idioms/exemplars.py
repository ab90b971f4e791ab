"""Rank a pattern's real occurrences by how good an example each would make, before any source is read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from idiomary.idioms import links
from idiomary.idioms.compiled import kernel, wide
from idiomary.idioms.links import NONE
from idiomary.idioms.matching import among, embed
from idiomary.idioms.neighbourhoods import Neighbourhoods
from idiomary.idioms.patterns import Pattern
from idiomary.idioms.sampling import Sample
from idiomary.idioms.uses import SegmentUses, Uses
from idiomary.sast import slots
from idiomary.sast.graph import Array

# Costs are in lines of code.
NODE_COST = 0.05
GAP_COST = 0.4
ODDITY_COST = 3.0  # for each unit of information that is shown although few other occurrences have it
TYPICAL_SHARE = 0.4
QUALITY_COST = 3.0


class Occurrence(NamedTuple):
    cost: float
    part: SegmentUses
    lead: int
    image: list[int]  # the node that each step of the pattern maps to
    repository: int


def ranked(
    pattern: Pattern, rows: Array, uses: Uses, sample: Sample, neighbourhoods: Neighbourhoods
) -> Iterator[Occurrence]:
    """The occurrences among some rows of the sample, best first."""
    votes = sample.votes[rows] / sample.votes[rows].sum()
    entries = neighbourhoods.entries[rows]
    shares = np.bincount(entries["feature"].ravel(), ((entries["worth"] > 0) * votes[:, None]).ravel())
    oddity = entries["worth"] * (TYPICAL_SHARE - np.minimum(shares, 1)[entries["feature"]])
    costs, images = np.empty(len(rows)), np.empty((len(rows), len(pattern.steps)), np.int64)
    for number in np.unique(sample.parts[rows]):
        part, here = uses.parts[number], np.flatnonzero(sample.parts[rows] == number)
        images[here] = embed(pattern, part, sample.leads[rows[here]])
        costs[here] = _costs(part.segment.nodes, images[here], entries["statement"][here], oddity[here])
    costs += QUALITY_COST * (1 - sample.quality[rows])
    for index in np.argsort(costs, kind="stable"):
        if images[index, 0] != NONE:
            row = rows[index]
            part = uses.parts[sample.parts[row]]
            yield Occurrence(
                costs[index], part, sample.leads[row], images[index].tolist(), sample.repositories[row]
            )


@kernel
def _costs(nodes: Array, images: Array, statements: Array, oddity: Array) -> Array:
    costs = np.zeros(len(images))
    shown = np.empty(images.shape[1], np.int64)
    for row in range(len(images)):
        if images[row, 0] == NONE:
            continue
        count = 0
        for node in images[row]:
            statement = links.statement_of(nodes, node)
            if not among(shown, count, statement):
                shown[count] = statement
                count += 1
        for index in range(count):
            statement = shown[index]
            end = statement + 1
            while end < len(nodes) and nodes[end]["slot"] > slots.CLAUSE:
                end += 1
            costs[row] += 1 + NODE_COST * (end - statement)
            # One statement comes last; after any other, something is left out unless the next is shown.
            costs[row] += GAP_COST * (not among(shown, count, end))
        for index in range(statements.shape[1]):
            if oddity[row, index] and among(shown, count, wide(statements[row, index])):
                costs[row] += ODDITY_COST * oddity[row, index]
    return costs
