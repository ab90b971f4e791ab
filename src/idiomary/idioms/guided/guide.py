"""What the model tells a search: where patterns probably occur. It knows only calls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from idiomary import deadlines
from idiomary.idioms.guided.matcher import Matcher, Nearest
from idiomary.idioms.guided.unfolding import unfold_patterns, unfold_sites
from idiomary.idioms.patterns.links import ROOT
from idiomary.idioms.patterns.pattern import Pattern
from idiomary.idioms.uses import Uses
from idiomary.neural import DIMENSIONS
from idiomary.neural.embedder import Embedder
from idiomary.sast.graph import Array
from idiomary.store.corpus import Corpus
from idiomary.store.segment import VECTOR, Segment
from idiomary.store.words import Sites

_SITES_PER_FOREST = 20_000
_PATHS_PER_FOREST = 1_000_000  # about 30 MB
_PAIRS_PER_BATCH = 1 << 24  # of a pattern and a site


@dataclass(frozen=True)
class Guide:
    embedder: Embedder
    matcher: Matcher

    def occurrences(self, patterns: list[Pattern], uses: Uses) -> Array:
        """Patterns x leads: whether the matcher finds there each of a pattern's trees."""
        return np.vstack(list(self._in_batches(patterns, uses)))

    def _in_batches(self, patterns: list[Pattern], uses: Uses) -> Iterator[Array]:
        size = _PAIRS_PER_BATCH // uses.total + 1
        for start in range(0, len(patterns), size):
            deadlines.check()
            yield self._compare(patterns[start : start + size], uses)

    def _compare(self, patterns: list[Pattern], uses: Uses) -> Array:
        corpus, manifest = uses.corpus, uses.corpus.snapshot.manifest
        found = np.ones((len(patterns), len(uses.originals)), bool)
        for api in range(len(uses.apis)):
            queries = self.embedder.embed(manifest.model, unfold_patterns(patterns, api, corpus.label))
            sites = uses.sites_of(api)
            is_call = [
                rows < segment.call_count for rows, segment in zip(sites, corpus.segments, strict=True)
            ]
            calls = [rows[mask] for rows, mask in zip(sites, is_call, strict=True)]
            matches = np.zeros((len(patterns), sum(map(len, sites))), bool)
            matches[:, np.concatenate(is_call)] = self.matcher.within(corpus, queries, calls, 0)
            if api:
                in_scope = _in_any(matches, uses.scopes_of(api), uses.scopes_of(0))
                # An edge may lead to a use in another unit, but a root lies within the lead's bounds.
                if joined := [number for number, each in enumerate(patterns) if _is_joined(each, api)]:
                    in_scope[joined] = _in_any(matches[joined], uses.files_of(api), uses.files_of(0))
                matches = in_scope
            found &= matches
        return found

    def frequencies(self, patterns: list[Pattern], uses: Uses) -> Array:
        """At how many leads the matcher finds each pattern."""
        return np.concatenate([found.sum(axis=1) for found in self._in_batches(patterns, uses)])


def _is_joined(pattern: Pattern, api: int) -> bool:
    return any(node.api == api and node.link != ROOT for node in pattern.nodes)


def _in_any(matches: Array, groups: Array, wanted: Array) -> Array:
    """For each wanted group, whether any of its sites matches. Each site has a group, and they ascend."""
    distinct, firsts = np.unique(groups, return_index=True)
    return np.asarray(np.logical_or.reduceat(matches, firsts, axis=1)[:, distinct.searchsorted(wanted)])


def sites_among(corpus: Corpus, nearest: Nearest) -> Sites:
    found = [
        np.unique(nearest.rows[nearest.positions == position]) for position in range(len(corpus.segments))
    ]
    return [
        rows[np.argsort(each.sites["node"][rows])] for each, rows in zip(corpus.segments, found, strict=True)
    ]


def embedded(segment: Segment, embedder: Embedder, model: str) -> Segment:
    """The segment with that model's embedding of each call site."""
    # Neighbours in the code share their nodes in the cache.
    order = np.argsort(segment.sites["node"][: segment.call_count])
    vectors = np.empty((len(order), DIMENSIONS), np.uint8)
    while len(order):
        forest, _ = unfold_sites(segment, order[:_SITES_PER_FOREST], _PATHS_PER_FOREST)
        vectors[order[: len(forest)]] = embedder.embed(model, forest)
        order = order[len(forest) :]
    return replace(segment, model=model, vectors=vectors.view(VECTOR).ravel())
