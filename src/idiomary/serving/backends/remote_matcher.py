"""The matcher that other processes run. Call sites are named by their segments and a mask of files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from idiomary.idioms.guided.matcher import Nearest, Scan
from idiomary.rpc.arrays import packed, unpacked
from idiomary.rpc.channels import MAX_REQUEST_BYTES, Peer
from idiomary.rpc.v1.matcher_pb2 import NearestResponse, Targets, TargetSegment
from idiomary.rpc.v1.matcher_pb2 import Scan as ScanMessage
from idiomary.sast.graph import Array
from idiomary.serving.backends.model_calls import call_model
from idiomary.store.corpus import Corpus
from idiomary.store.words import Sites


@dataclass(frozen=True)
class RemoteMatcher:
    peer: Peer
    share: frozenset[str] | None = None  # the segments that it is asked about, if not all
    _targets: WeakKeyDictionary[Corpus, Targets] = field(default_factory=WeakKeyDictionary)

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        count, rows = sum(map(len, sites)), [packed(each, "<i4") for each in sites]
        if not count or not len(queries):
            return np.zeros((len(queries), count), bool)
        request = {"targets": self._targets_of(corpus), "queries": packed(queries, "u1"), "rows": rows}
        response = call_model(self.peer, "matcher", "Within", **request, threshold=threshold)
        bits = unpacked(response.matches, "u1").reshape(len(queries), -1)
        return np.unpackbits(bits, axis=1, count=count).view(bool)

    def nearest_each(self, corpus: Corpus, scans: Sequence[Scan], limit: int, slack: int) -> list[Nearest]:
        if not scans:
            return []
        messages = [
            ScanMessage(queries=packed(queries, "u1"), rows=[packed(each, "<i4") for each in sites])
            for queries, sites in scans
        ]
        if len(scans) > 1 and sum(each.ByteSize() for each in messages) > MAX_REQUEST_BYTES // 2:
            halves = scans[: len(scans) // 2], scans[len(scans) // 2 :]
            return [found for half in halves for found in self.nearest_each(corpus, half, limit, slack)]
        request = {"targets": self._targets_of(corpus), "scans": messages, "limit": limit, "slack": slack}
        response = call_model(self.peer, "matcher", "NearestEach", **request)
        return [_nearest(found, queries) for found, (queries, _) in zip(response.found, scans, strict=True)]

    def nearest(
        self, corpus: Corpus, queries: Array, limit: int, slack: int, among: Sites | None = None
    ) -> Nearest:
        """One scan, of all sites unless some are given."""
        rows = [packed(each, "<i4") for each in among or []]
        request = {"targets": self._targets_of(corpus), "queries": packed(queries, "u1"), "rows": rows}
        return _nearest(
            call_model(self.peer, "matcher", "Nearest", **request, limit=limit, slack=slack), queries
        )

    def _targets_of(self, corpus: Corpus) -> Targets:
        if corpus not in self._targets:
            manifest = corpus.snapshot.manifest
            segments = [
                TargetSegment(name=entry.name, files=np.packbits(owner >= 0).tobytes())
                for entry, owner in zip(manifest.segments, corpus.owners, strict=True)
                if self.share is None or entry.name in self.share
            ]
            self._targets[corpus] = Targets(model=manifest.model, segments=segments)
        return self._targets[corpus]


def _nearest(response: NearestResponse, queries: Array) -> Nearest:
    matrices = response.scores, response.positions, response.rows
    return Nearest(*(unpacked(each, "<i8").reshape(len(queries), -1) for each in matrices))
