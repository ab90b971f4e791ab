"""The matcher that other processes run. Call sites are named by their segments and a mask of files."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from idiomary.idioms.guided.matcher import Nearest
from idiomary.rpc.arrays import packed, unpacked
from idiomary.rpc.channels import Peer
from idiomary.rpc.v1.matcher_pb2 import Targets, TargetSegment
from idiomary.sast.graph import Array
from idiomary.serving.backends.model_calls import call_model
from idiomary.store.corpus import Corpus
from idiomary.store.words import Sites


@dataclass(frozen=True)
class RemoteMatcher:
    peer: Peer
    _targets: WeakKeyDictionary[Corpus, Targets] = field(default_factory=WeakKeyDictionary)

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        count, rows = sum(map(len, sites)), [packed(each, "<i4") for each in sites]
        if not count or not len(queries):
            return np.zeros((len(queries), count), bool)
        response = call_model(
            self.peer, "matcher", "Within", **self._about(corpus, queries), rows=rows, threshold=threshold
        )
        bits = unpacked(response.matches, "u1").reshape(len(queries), -1)
        return np.unpackbits(bits, axis=1, count=count).view(bool)

    def nearest(
        self, corpus: Corpus, queries: Array, limit: int, slack: int, among: Sites | None = None
    ) -> Nearest:
        rows = [packed(each, "<i4") for each in among or []]
        response = call_model(
            self.peer,
            "matcher",
            "Nearest",
            **self._about(corpus, queries),
            limit=limit,
            slack=slack,
            rows=rows,
        )
        return Nearest(
            *(unpacked(getattr(response, name), "<i8").reshape(len(queries), -1) for name in Nearest._fields)
        )

    def _about(self, corpus: Corpus, queries: Array) -> dict[str, object]:
        if corpus not in self._targets:
            manifest = corpus.snapshot.manifest
            segments = [
                TargetSegment(name=entry.name, files=np.packbits(owner >= 0).tobytes())
                for entry, owner in zip(manifest.segments, corpus.owners, strict=True)
            ]
            self._targets[corpus] = Targets(model=manifest.model, segments=segments)
        return {"targets": self._targets[corpus], "queries": packed(queries, "u1")}
