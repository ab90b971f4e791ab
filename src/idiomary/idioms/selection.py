"""Choose the patterns that together explain the most usage.

A use is explained as well as the closest example shown describes it, by the F-measure of their information.
That is a facility-location objective, so choosing greedily is near the best, the plainest common form comes
first, and each later example speaks for uses that the earlier ones describe badly.
"""

import numpy as np

from idiomary.idioms.compiled import kernel
from idiomary.idioms.evidence import Evidence
from idiomary.idioms.growth import Candidates
from idiomary.sast.graph import Array

NEAR_MISS = 0.9  # how much of its credit a pattern keeps at a use that lacks part of it
DOUBT = 0.3  # a pattern seen n times is believed n / (n + this)
UNJOINED = 0.5  # how much a pattern counts for each API that it does not connect to the others
MIN_GAIN = 0.0003


class Selection:
    def __init__(self, candidates: Candidates, evidence: Evidence) -> None:
        self.evidence = evidence
        self._explained = np.zeros(len(evidence.votes), np.float32)
        self._offers = evidence.closeness(candidates.overlap, candidates.information)
        contained = candidates.contained
        self._offers[:, : contained.shape[1]] *= contained * np.float32(1 - NEAR_MISS) + np.float32(NEAR_MISS)
        support = contained.sum(axis=1)
        self._beliefs = support / (support + DOUBT) * UNJOINED ** candidates.unjoined()

    def gains(self, closeness: Array) -> Array:
        return _gains(closeness, self._explained)

    def take(self) -> int | None:
        """The candidate that explains the most of what is still unexplained, if any adds enough."""
        gains = self.gains(self._offers) * self._beliefs
        if gains.max(initial=0) < MIN_GAIN:
            return None
        best = int(gains.argmax())
        self._beliefs[best] = 0
        return best

    def show(self, closeness: Array) -> None:
        self._explained = np.maximum(self._explained, closeness)


@kernel
def _gains(closeness: Array, explained: Array) -> Array:
    gains = np.empty(len(closeness))
    for row in range(len(closeness)):
        total = 0  # an integer, so that the loop is vectorised without making its sum depend on the machine
        for use in range(len(explained)):
            total += np.int32(max(closeness[row, use] - explained[use], np.float32(0)) * np.float32(2**28))
        gains[row] = total / 2**28
    return gains
