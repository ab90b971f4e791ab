"""The matcher: embedded queries against the embeddings of a corpus's call sites."""

from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from idiomary.idioms.threads import threaded
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import Device, Targets
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.words import Sites

_THREADED_SITES = 125_000  # about 5 ms of comparing


class Nearest(NamedTuple):
    """For each query, call sites from the nearest on."""

    scores: Array
    positions: Array  # of their segments
    rows: Array


class Matcher(Protocol):
    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        """For each query and each site, segment after segment, whether the energy is at most `threshold`."""

    def nearest(self, corpus: Corpus, queries: Array, limit: int, slack: int, among: Sites) -> Nearest:
        """Scan some sites. `slack` counts against sites that hold much besides the query."""


class LocalMatcher:
    def __init__(self, device: Device, *, all_cores: bool = False) -> None:
        self._device, self._all_cores = device, all_cores
        self._loaded: dict[str, Targets] = {}

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        compare = partial(self._device.within, queries, threshold=threshold)
        is_long = self._all_cores and sum(map(len, sites)) > _THREADED_SITES
        return np.hstack(threaded(compare, self._targets(corpus), sites, worthwhile=is_long))

    def nearest(
        self, corpus: Corpus, queries: Array, limit: int, slack: int, among: Sites | None = None
    ) -> Nearest:
        """The matcher service also lets its callers scan all sites."""

        def scan(targets: Targets, owner: Array) -> tuple[Array, Array]:
            return self._device.nearest(queries, targets, owner >= 0, limit, slack)

        def scan_some(segment: Segment, owner: Array, rows: Array) -> tuple[Array, Array]:
            if not len(rows):
                return np.zeros((len(queries), 0), np.uint64), np.zeros((len(queries), 0), int)
            keys, found = scan(self._load(segment, rows), owner)
            return keys, rows[found]

        if among is None:
            found = list(map(scan, self._targets(corpus), corpus.owners))
        else:
            found = list(map(scan_some, corpus.segments, corpus.owners, among))
        keys, rows = map(np.hstack, zip(*found, strict=True))
        positions = np.repeat(np.arange(len(found)), [each.shape[1] for each, _ in found])
        best = np.argsort(keys, axis=1)[:, :limit]
        scores = (np.take_along_axis(keys, best, 1) >> 32).astype(np.int64)
        return Nearest(scores, positions[best], np.take_along_axis(rows, best, 1))

    def _targets(self, corpus: Corpus) -> list[Targets]:
        """Only the segments of the snapshot last asked about stay loaded."""
        known = self._loaded
        loaded = self._loaded = {
            entry.name: known.get(entry.name) or self._load(segment, slice(segment.call_count))
            for entry, segment in zip(corpus.snapshot.manifest.segments, corpus.segments, strict=True)
        }
        return [loaded[entry.name] for entry in corpus.snapshot.manifest.segments]

    def _load(self, segment: Segment, rows: Array | slice) -> Targets:
        return self._device.load(
            vectors_of(segment)[rows], segment.random_keys[rows], segment.site_files[rows]
        )


def vectors_of(segment: Segment) -> Array:
    return segment.vectors.view(np.uint8).reshape(-1, DIMENSIONS)
