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

# The share of a pattern's uses that one more feature must keep, and that all but the first must keep.
_KEPT_BY_ONE, _KEPT_BY_ALL = 0.3, 0.2
_LONG_LITERAL = label_id(labels.LONG_LITERAL)


@dataclass(frozen=True)
class Marking:
    entries: list[int]  # of the use's neighbourhood
    pattern: Pattern
    supporters: int  # a bit for each sampled use that has all its features


def least_support(uses: int) -> int:
    """Among few uses each is worth seeing; among hundreds, what two share is mostly coincidence."""
    return 1 if uses <= 20 else 2 if uses <= 40 else 3


def supports_of(neighbourhoods: Neighbourhoods, entries: Array) -> Array:
    """How many sampled uses have each entry's feature, or 0 if it may not be marked."""
    supports = np.bitwise_count(neighbourhoods.occurrences[entries["feature"]]).sum(axis=1)
    has_words = (entries["label"] != _LONG_LITERAL) & (entries["kind"] != kinds.TEMPLATE)
    return np.where(has_words & (supports >= least_support(len(neighbourhoods.sample))), supports, 0)


def mark(neighbourhoods: Neighbourhoods, row: int, candidates: list[int]) -> Marking:
    """`candidates` are entries, of which the first is always taken."""
    features, least = neighbourhoods.tree(row)["feature"].tolist(), least_support(len(neighbourhoods.sample))
    chosen: list[int] = []
    supporters = neighbourhoods.having(features[0])
    for entry in candidates:
        remaining = supporters & neighbourhoods.having(features[entry])
        is_kept = remaining.bit_count() >= max(least, _KEPT_BY_ONE * supporters.bit_count())
        # A second copy of a feature teaches nothing, and many would take factorial time to match.
        if (is_kept or not chosen) and all(features[other] != features[entry] for other in chosen):
            if not chosen:
                least = max(least, min(remaining.bit_count(), 2), round(_KEPT_BY_ALL * remaining.bit_count()))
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
