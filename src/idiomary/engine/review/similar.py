"""Choose the places that are most like each of some uses."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from idiomary.engine.review.copies import OwnCopy
from idiomary.idioms.guided.guide import Guide
from idiomary.idioms.guided.matcher import Nearest, Scan
from idiomary.idioms.guided.unfolding import edge_type, unfold_sites
from idiomary.idioms.patterns import links
from idiomary.neural.forest import OWN_LABEL, Forest
from idiomary.sast import slots
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites

PLACES = 20
SCANNED = 128  # sites for each use, of which copies and the code's own will be dropped
_PER_FILE = 3  # one file is one author's habit, so more of its places count only for want of others


class Search(NamedTuple):
    """The trees of some calls, and the indexed calls that they may resemble."""

    trees: Forest
    among: Sites


Ranker = Callable[[Corpus, Sequence[Search]], list[Nearest]]


def inputs_of(code: Segment, rows: Array) -> Forest:
    """Each call with its receiver and arguments, and where those come from.

    What follows the call is left out, or its nearest places would be those that share its omissions.
    """
    forest = unfold_sites(code, rows)[0]
    firsts = np.maximum.accumulate(np.where(forest.depths == 0, np.arange(len(forest.depths)), 0))
    ways_out = forest.edges[firsts]
    is_kept = (ways_out <= edge_type(links.CHILD, slots.LAST)) | (ways_out == OWN_LABEL)
    depths, edges, labels = (each[is_kept] for each in (forest.depths, forest.edges, forest.labels))
    return Forest(np.append(0, np.cumsum(is_kept))[forest.starts], depths, edges, labels, forest.vocabulary)


def nearest_calls(guide: Guide, corpus: Corpus, searches: Sequence[Search], slack: int = 0) -> list[Nearest]:
    """All calls go to the embedder as one batch, and then to the matcher as one."""
    if not searches:
        return []
    forest = Forest.joined([each.trees for each in searches])
    vectors = guide.embedder.embed(corpus.snapshot.manifest.model, forest)
    queries = np.split(vectors, np.cumsum([len(each.trees) for each in searches])[:-1])
    scans = [Scan(stack, each.among) for stack, each in zip(queries, searches, strict=True)]
    return guide.matcher.nearest_each(corpus, scans, SCANNED, slack)


def distinct_places(corpus: Corpus, ranked: Iterable[tuple[int, int]], own: OwnCopy) -> list[tuple[int, int]]:
    """The first sites, each a segment and a row, that lie in units which are no copies of each other."""
    seen: set[int] = set()
    in_file: Counter[tuple[int, int]] = Counter()
    chosen: list[tuple[int, int]] = []
    spare: list[tuple[int, int]] = []
    for position, row in ranked:
        segment = corpus.segments[position]
        unit = segment.sites["unit"].item(row)
        fingerprint, _, file, _ = segment.units.item(unit)
        if fingerprint in seen or own.holds_site(segment, row):
            continue
        seen.add(fingerprint)
        in_file[position, file] += 1
        (chosen if in_file[position, file] <= _PER_FILE else spare).append((position, row))
        if len(chosen) == PLACES:
            break
    return (chosen + spare)[:PLACES]
