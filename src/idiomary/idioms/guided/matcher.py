"""The matcher: embedded queries against the embeddings of a corpus's call sites."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from idiomary import deadlines
from idiomary.idioms.threads import on_owners, threaded
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import Device, Targets, open_device
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import Segment
from idiomary.store.sharding.steps import on_owner
from idiomary.store.words import Sites

_THREADED_SITES = 125_000  # about 5 ms of comparing
_HIDDEN_AND_VISIBLE = np.array([False, True])  # gathered sites count as lying in one of these two files


class Nearest(NamedTuple):
    """For each query, call sites from the nearest on."""

    scores: Array
    positions: Array  # of their segments
    rows: Array


class Scan(NamedTuple):
    """Some queries, and the call sites among which their nearest are sought."""

    queries: Array
    sites: Sites


class Matcher(Protocol):
    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        """For each query and each site, segment after segment, whether the energy is at most `threshold`."""

    def nearest_each(self, corpus: Corpus, scans: Sequence[Scan], limit: int, slack: int) -> list[Nearest]:
        """Do some scans as one batch. `slack` counts against sites that hold much besides the query."""


class LocalMatcher:
    def __init__(self, device: Device, *, all_cores: bool = False) -> None:
        self._device, self._all_cores = device, all_cores
        self._loaded: dict[str, Targets] = {}

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        if corpus.segments[0].owners:
            return _within_on_owners(corpus, queries, sites, threshold)
        compare = partial(self._device.within, queries, threshold=threshold)
        is_long = self._all_cores and sum(map(len, sites)) > _THREADED_SITES
        return np.hstack(threaded(compare, self._targets(corpus), sites, worthwhile=is_long))

    def nearest_each(self, corpus: Corpus, scans: Sequence[Scan], limit: int, slack: int) -> list[Nearest]:
        return [self._scan(corpus, scan, limit, slack) for scan in scans]

    def nearest(
        self, corpus: Corpus, queries: Array, limit: int, slack: int, among: Sites | None = None
    ) -> Nearest:
        """The matcher service also lets its callers scan all sites."""
        if among is not None:
            return self._scan(corpus, Scan(queries, among), limit, slack)
        found = [
            self._device.nearest(queries, targets, owner >= 0, limit, slack)
            for targets, owner in zip(self._targets(corpus), corpus.owners, strict=True)
        ]
        keys, rows = map(np.hstack, zip(*found, strict=True))
        positions = np.repeat(np.arange(len(found)), [each.shape[1] for each, _ in found])
        best = np.argsort(keys, axis=1)[:, :limit]
        scores = _scores(np.take_along_axis(keys, best, 1))
        return Nearest(scores, positions[best], np.take_along_axis(rows, best, 1))

    def _scan(self, corpus: Corpus, scan: Scan, limit: int, slack: int) -> Nearest:
        """The sites are few and scattered, so they are gathered from all segments and compared at once."""
        deadlines.check()
        columns = [(np.empty((0, DIMENSIONS), np.uint8), np.empty(0, np.uint32), np.empty(0, bool))]
        for segment, owner, rows in zip(corpus.segments, corpus.owners, scan.sites, strict=True):
            if len(rows):
                is_visible = owner[segment.site_files[rows]] >= 0
                columns.append((vectors_at(segment, rows), segment.random_keys[rows], is_visible))
        targets = self._device.load(*map(np.concatenate, zip(*columns, strict=True)))
        keys, found = self._device.nearest(scan.queries, targets, _HIDDEN_AND_VISIBLE, limit, slack)
        positions = np.repeat(np.arange(len(scan.sites)), list(map(len, scan.sites)))
        return Nearest(_scores(keys), positions[found], np.concatenate(scan.sites).astype(int)[found])

    def _targets(self, corpus: Corpus) -> list[Targets]:
        """Only the segments of the snapshot last asked about stay loaded."""
        known = self._loaded
        loaded = self._loaded = {
            entry.name: known.get(entry.name) or self._load(segment)
            for entry, segment in zip(corpus.snapshot.manifest.segments, corpus.segments, strict=True)
        }
        return [loaded[entry.name] for entry in corpus.snapshot.manifest.segments]

    def _load(self, segment: Segment) -> Targets:
        rows = slice(segment.call_count)
        return self._device.load(
            vectors_of(segment)[rows], segment.random_keys[rows], segment.site_files[rows]
        )


def _within_on_owners(corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
    """With no matchers, a sharded index's embeddings are compared where they lie."""
    segments = [segment for segment, rows in zip(corpus.segments, sites, strict=True) if len(rows)]
    found = on_owners(partial(_within, queries, threshold), segments, filter(len, sites))
    return np.hstack([np.zeros((len(queries), 0), bool), *found])


def _within(queries: Array, threshold: int, segment: Segment, rows: Array) -> Array:
    device, unused = open_device("cpu"), np.zeros(len(rows), np.int32)
    targets = device.load(vectors_at(segment, rows), unused, unused)
    return device.within(queries, targets, np.arange(len(rows)), threshold)


def _scores(keys: Array) -> Array:
    return (keys >> 32).astype(np.int64)


def vectors_of(segment: Segment) -> Array:
    return segment.vectors.view(np.uint8).reshape(-1, DIMENSIONS)


@on_owner
def vectors_at(segment: Segment, rows: Array) -> Array:
    return vectors_of(segment).take(rows, axis=0)
