"""Choose the patterns that together explain the most usage.

A use is explained as well as the closest example shown describes it, by the F-measure of their information.
That is a facility-location objective, so choosing greedily is near the best, the plainest common form comes
first, and each later example speaks for uses that the earlier ones describe badly.
"""

from collections.abc import Iterator

import numpy as np

from idiomary.compiled import kernel
from idiomary.idioms.search.evidence import Evidence
from idiomary.idioms.search.growth import Candidates
from idiomary.sast.graph import Array

NEAR_MISS = 0.9  # how much of its credit a pattern keeps at a use that lacks part of it
DOUBT = 0.3  # a pattern seen n times is believed n / (n + this)
UNJOINED = 0.7  # how much a pattern counts for each API that it does not connect to the others
MIN_GAIN = 0.0003


def best_first(candidates: Candidates, evidence: Evidence, explained: Array) -> Iterator[int]:
    """Each time, the candidate that adds the most to `explained`, which the caller keeps up to date."""
    offers, contained = evidence.closeness(candidates.overlap, candidates.information), candidates.contained
    offers[:, : contained.shape[1]] *= contained * np.float32(1 - NEAR_MISS) + np.float32(NEAR_MISS)
    support = contained.sum(axis=1)
    beliefs = support / (support + DOUBT) * UNJOINED ** candidates.unjoined()
    while (values := gains(offers, explained) * beliefs).max(initial=0) >= MIN_GAIN:
        best = int(values.argmax())
        beliefs[best] = 0
        yield best


@kernel
def gains(closeness: Array, explained: Array) -> Array:
    """What each row of `closeness` would add to what is explained."""
    added = np.empty(len(closeness))
    for row in range(len(closeness)):
        total = 0  # an integer, so that the loop is vectorised without making its sum depend on the machine
        for use in range(len(explained)):
            total += int(
                np.int32(max(closeness[row, use] - explained[use], np.float32(0)) * np.float32(2**28))
            )
        added[row] = total / 2**28
    return added
