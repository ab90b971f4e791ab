"""The matcher: embedded queries against the embeddings of a corpus's call sites."""

from typing import NamedTuple, Protocol

import numpy as np

from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import Device, Targets
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus, Sites
from idiomary.store.segment import Segment


class Nearest(NamedTuple):
    """For each query, call sites from the nearest on."""

    scores: Array
    positions: Array  # of their segments
    rows: Array


class Matcher(Protocol):
    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        """For each query and each site, segment after segment, whether the energy is at most `threshold`."""

    def nearest(self, corpus: Corpus, queries: Array, limit: int, slack: int) -> Nearest:
        """Scan the whole corpus. `slack` counts against sites that hold much besides the query."""


class LocalMatcher:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._loaded: dict[str, Targets] = {}

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        pairs = zip(self._targets(corpus), sites, strict=True)
        return np.hstack([self._device.within(queries, targets, rows, threshold) for targets, rows in pairs])

    def nearest(self, corpus: Corpus, queries: Array, limit: int, slack: int) -> Nearest:
        found = [
            self._device.nearest(queries, targets, owner >= 0, limit, slack)
            for targets, owner in zip(self._targets(corpus), corpus.owners, strict=True)
        ]
        keys, rows = map(np.hstack, zip(*found, strict=True))
        positions = np.repeat(np.arange(len(found)), [each.shape[1] for each, _ in found])
        best = np.argsort(keys, axis=1)[:, :limit]
        scores = (np.take_along_axis(keys, best, 1) >> 32).astype(np.int64)
        return Nearest(scores, positions[best], np.take_along_axis(rows, best, 1))

    def _targets(self, corpus: Corpus) -> list[Targets]:
        """Only the segments of the snapshot last asked about stay loaded."""
        known = self._loaded
        loaded = self._loaded = {
            entry.name: known.get(entry.name)
            or self._device.load(vectors_of(segment), segment.sites["lot"], segment.site_files)
            for entry, segment in zip(corpus.snapshot.manifest.segments, corpus.segments, strict=True)
        }
        return [loaded[entry.name] for entry in corpus.snapshot.manifest.segments]


def vectors_of(segment: Segment) -> Array:
    return segment.vectors.view(np.uint8).reshape(-1, DIMENSIONS)
