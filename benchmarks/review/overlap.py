"""What `review` would do without a model: rank calls by the labels that their surroundings share.

It sees the very nodes that the model sees, and scans the same sites. Nothing of this is stored in an index,
so the surroundings are walked at query time, by the product's compiled kernel.
"""

from collections.abc import Sequence

import numpy as np

from idiomary.engine.review.similar import SCANNED, Search
from idiomary.idioms.guided.matcher import Nearest
from idiomary.idioms.guided.unfolding import unfold_sites
from idiomary.sast.labels import label_id
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment


def by_label_overlap(corpus: Corpus, searches: Sequence[Search]) -> list[Nearest]:
    return [_ranked(corpus, each) for each in searches]


def _labels(segment: Segment, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct pair of a site, counted among `rows`, and a label near it."""
    forest, nodes = unfold_sites(segment, rows)
    sites = np.repeat(np.arange(len(rows)), np.diff(forest.starts))
    return np.divmod(np.unique(sites << 32 | segment.nodes["label"][nodes]), 1 << 32)


def _ranked(corpus: Corpus, search: Search) -> Nearest:
    trees = search.trees
    wanted = np.array([label_id(each) for each in trees.vocabulary])[trees.labels]
    queries = np.split(wanted, trees.starts[1:-1])
    keys = []
    for segment, rows in zip(corpus.segments, search.among, strict=True):
        if len(rows):
            sites, labels = _labels(segment, rows)
            shared = np.array(
                [np.bincount(sites[np.isin(labels, each)], minlength=len(rows)) for each in queries]
            )
            keys.append(-shared << 32 | segment.random_keys[rows])
    joined = np.hstack(keys)
    best = np.argsort(joined, axis=1)[:, :SCANNED]
    positions = np.repeat(np.arange(len(search.among)), list(map(len, search.among)))
    rows = np.concatenate(search.among).astype(int)
    return Nearest(np.take_along_axis(joined, best, 1) >> 32, positions[best], rows[best])
