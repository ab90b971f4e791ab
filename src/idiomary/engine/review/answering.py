"""Find what some pieces of code lack.

Each use in them becomes a set of `steps`. The uses of the same API are its `peers`. `lacking` holds a use
against the most `similar` of those, and `phrasing` makes a finding of each step that nearly all of them take.
"""

from collections.abc import Sequence

from idiomary.engine.review.findings import Finding
from idiomary.engine.review.lacking import lacks
from idiomary.engine.review.phrasing import finding_of
from idiomary.engine.review.similar import Ranker
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment


def findings_in(corpus: Corpus, pieces: Sequence[Segment], rank: Ranker) -> list[list[Finding]]:
    """For each piece, which is a segment of one file, its findings by line."""
    found: list[list[Finding]] = [[] for _ in pieces]
    for lack in lacks(corpus, pieces, rank):
        found[lack.suspect.piece].append(finding_of(corpus, pieces[lack.suspect.piece], lack))
    return [sorted(own, key=lambda each: (each.cell, each.line, each.api, each.step)) for own in found]
