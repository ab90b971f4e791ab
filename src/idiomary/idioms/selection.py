"""Choose the patterns that together explain the most usage.

A use is explained as well as the closest chosen pattern describes it, by the F-measure of their information.
That is a facility-location objective, so choosing greedily is near the best, the plainest common form comes
first, and each later pattern speaks for uses that the earlier ones describe badly.
"""

from collections.abc import Iterator

import numpy as np

from idiomary.idioms.growth import Candidates
from idiomary.idioms.salience import ANCHOR_WORTH
from idiomary.idioms.sampling import Sample

NEAR_MISS = 0.8  # how much of its credit a pattern keeps at a use that lacks part of it
DOUBT = 0.5  # a pattern seen n times is trusted n / (n + this)
RECALL_WEIGHT = 1.0
MIN_EXPLAINED = 0.002


def best_first(candidates: Candidates, sample: Sample) -> Iterator[int]:
    neighbourhoods = candidates.neighbourhoods
    entries, seen = neighbourhoods.entries, neighbourhoods.present.sum(axis=1, dtype=np.int32)
    # What only one use has cannot be explained, unless there is little else to go by.
    explainable = entries["worth"] * np.where(seen[entries["feature"]] > 1, 1, 1 / len(sample))
    content = explainable.sum(axis=1, dtype=np.float32)
    support = candidates.contained.sum(axis=1, dtype=np.float32)[:, None]
    closeness = candidates.overlap + np.float32(ANCHOR_WORTH)
    closeness /= (
        candidates.information[:, None] + RECALL_WEIGHT * content + (1 + RECALL_WEIGHT) * ANCHOR_WORTH
    )
    closeness *= candidates.contained * np.float32(1 - NEAR_MISS) + np.float32(NEAR_MISS)
    closeness *= (1 + RECALL_WEIGHT) * support / (support + DOUBT)
    closeness *= (sample.votes / sample.votes.sum()).astype(np.float32)
    while len(closeness):
        gains = closeness.sum(axis=1)
        best = int(gains.argmax())
        if gains[best] < MIN_EXPLAINED:
            return
        yield best
        closeness -= closeness[best].copy()
        np.maximum(closeness, 0, out=closeness)
