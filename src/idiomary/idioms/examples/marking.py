"""Choose the part of an example that is marked and counted: its pattern.

The pattern begins with what the example adds to the earlier ones. The example's other features join it, the
most valuable first, as long as enough of the uses that have it still do. Every node of a pattern is printed,
so the count describes what is marked and nothing else.
"""

from dataclasses import dataclass

import numpy as np

from idiomary.idioms.patterns.pattern import NO_API, Pattern
from idiomary.idioms.search.neighbourhoods import Neighbourhoods, with_paths
from idiomary.sast import kinds, labels
from idiomary.sast.graph import Array
from idiomary.sast.labels import label_id

_KEPT_SHARE = 0.3  # of a pattern's uses, by one more feature
_LONG_LITERAL = label_id(labels.LONG_LITERAL)


@dataclass(frozen=True)
class Marking:
    entries: list[int]  # of the use's neighbourhood
    pattern: Pattern
    supporters: int  # a bit for each sampled use that has all its features


def least_support(uses: int) -> int:
    """Among few uses each is worth seeing; among hundreds, what two share is mostly coincidence."""
    return 1 if uses <= 20 else 2 if uses <= 40 else 3


def markable(neighbourhoods: Neighbourhoods) -> Array:
    """Which entries enough uses share, and the printed code can point at."""
    entries = neighbourhoods.entries
    supports = np.bitwise_count(neighbourhoods.occurrences).sum(axis=1)[entries["feature"]]
    has_words = (entries["label"] != _LONG_LITERAL) & (entries["kind"] != kinds.TEMPLATE)
    return np.asarray(
        (entries["value"] > 0) & has_words & (supports >= least_support(len(neighbourhoods.sample)))
    )


def mark(neighbourhoods: Neighbourhoods, row: int, candidates: list[int]) -> Marking:
    """`candidates` are entries, of which the first is always taken."""
    features, least = neighbourhoods.tree(row)["feature"].tolist(), least_support(len(neighbourhoods.sample))
    chosen: list[int] = []
    supporters = neighbourhoods.having(features[0])
    for entry in candidates:
        remaining = supporters & neighbourhoods.having(features[entry])
        is_kept = remaining.bit_count() >= max(least, _KEPT_SHARE * supporters.bit_count())
        # A second copy of a feature teaches nothing, and many would take factorial time to match.
        if (is_kept or not chosen) and all(features[other] != features[entry] for other in chosen):
            chosen.append(entry)
            supporters = remaining
    return marking_of(neighbourhoods, row, chosen)


def marking_of(neighbourhoods: Neighbourhoods, row: int, chosen: list[int]) -> Marking:
    tree = neighbourhoods.tree(row)
    supporters = neighbourhoods.having(tree["feature"][0])
    for feature in tree["feature"][chosen].tolist():
        supporters &= neighbourhoods.having(feature)
    entries = with_paths(tree, chosen).union(np.flatnonzero(tree["api"] != NO_API).tolist())
    return Marking(sorted(entries), neighbourhoods.pattern(row, chosen), supporters)
