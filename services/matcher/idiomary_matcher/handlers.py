"""MatcherService. Requests about the same sites have their queries stacked, so the sites are read once."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from idiomary.engine.names.parsing import check_range
from idiomary.errors import InvalidRequest
from idiomary.idioms.guided.matcher import LocalMatcher, Scan
from idiomary.neural import DIMENSIONS
from idiomary.neural.comparison import MAX_SLACK, Device
from idiomary.rpc.arrays import packed, unpacked
from idiomary.rpc.v1.matcher_pb2 import (
    NearestEachRequest,
    NearestEachResponse,
    NearestRequest,
    NearestResponse,
    WithinRequest,
    WithinResponse,
)
from idiomary.sast.graph import Array
from idiomary.serving.access import Permissions
from idiomary.serving.batching import Batcher
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex
from idiomary.store.snapshot import Snapshot
from idiomary.store.words import Sites
from idiomary_matcher.targets import Referenced

# These bound a request's memory. Only requests far below them share a batch, so they bound a batch's too.
_MAX_PAIRS = 1 << 28
_MAX_NEAREST = 1 << 22
_MAX_QUERIES = 1 << 14


class _Request(NamedTuple):
    compare: Callable[[Array], Any]  # gives matrices, with a row for each query
    queries: Array


class Matcher:
    def __init__(self, directory: StoredIndex, device: Device, threads: int, queue: int, batch: int) -> None:
        self._directory, self._device, self._batch = directory, device, batch
        self._local = LocalMatcher(device)
        self._corpus = lru_cache(maxsize=16)(partial(Referenced, directory))
        self._queue = Batcher("matcher", _compare_all, threads=threads, queue=queue, batch=batch)
        self._loaded: Snapshot | None = None
        self._version: str | None = None

    def within(self, request: WithinRequest, _: Permissions) -> WithinResponse:
        corpus, queries = self._subject(request)
        sites = _sites(corpus, request.rows)
        check_range(
            "the number of queries times rows", size := len(queries) * sum(map(len, sites)), _MAX_PAIRS
        )
        job = _Request(lambda stack: [self._local.within(corpus, stack, sites, request.threshold)], queries)
        (matches,) = self._submit(job, size / _MAX_PAIRS, corpus, request.threshold, *request.rows)
        return WithinResponse(matches=np.packbits(matches, axis=1).tobytes())

    def nearest(self, request: NearestRequest, _: Permissions) -> NearestResponse:
        corpus, queries = self._subject(request)
        share, slack = _share_of_limit(len(queries), request), request.slack
        # Each search asks for its own limit. Rounding limits up lets more requests share a batch.
        limit = 1 << (request.limit - 1).bit_length()
        among = _sites(corpus, request.rows) if request.rows else None
        job = _Request(lambda stack: self._local.nearest(corpus, stack, limit, slack, among), queries)
        found = self._submit(job, share, corpus, limit, slack, "nearest", *request.rows)
        return _response(matrix[:, : request.limit] for matrix in found)

    def nearest_each(self, request: NearestEachRequest, _: Permissions) -> NearestEachResponse:
        """It is a batch already, so it is merged with no other."""
        corpus = self._corpus(request.targets.SerializeToString())
        scans = [Scan(_queries(each.queries), _sites(corpus, each.rows)) for each in request.scans]
        _share_of_limit(sum(len(scan.queries) for scan in scans), request)
        job = partial(self._local.nearest_each, corpus, scans, request.limit, request.slack)
        return NearestEachResponse(found=map(_response, self._queue.submit(job, object())))

    def refresh(self) -> None:
        """Load the latest snapshot's embeddings, and the kernels, before a request needs them."""
        snapshot = self._directory.snapshot()
        if snapshot is not self._loaded and snapshot.manifest.model and snapshot.segments:
            corpus, query = Corpus(snapshot), np.zeros((1, DIMENSIONS), np.uint8)
            self._local.within(
                corpus, query, [np.arange(min(each.call_count, 1)) for each in corpus.segments], 0
            )
            self._local.nearest(corpus, query, 1, 0)
        self._loaded = snapshot

    def stand_by(self) -> None:
        """In place of `refresh`, for a replica whose searchers say which segments it is to load."""
        if (version := self._directory.version()) is None or version != self._version:
            self._directory.manifest()
            vectors, zeros = np.zeros((1, DIMENSIONS), np.uint8), np.zeros(1, np.int32)
            targets = self._device.load(vectors, zeros, zeros)
            self._device.within(vectors, targets, zeros, 0)
            self._device.nearest(vectors, targets, np.ones(1, bool), 1, 0)
        self._version = version

    def _subject(self, request: WithinRequest | NearestRequest) -> tuple[Corpus, Array]:
        queries = _queries(request.queries)
        return self._corpus(request.targets.SerializeToString()), queries

    def _submit(self, request: _Request, share_of_limit: float, *kind: object) -> list[Array]:
        batch = kind if share_of_limit * self._batch <= 1 else object()
        results: list[Array] = self._queue.submit(request, batch)
        return results


def _queries(encoded: bytes) -> Array:
    queries = unpacked(encoded, "u1", DIMENSIONS)
    check_range("the number of queries", len(queries), _MAX_QUERIES)
    return queries


def _share_of_limit(queries: int, request: NearestRequest | NearestEachRequest) -> float:
    """Refuses a request that is over a limit."""
    check_range("the number of queries times limit", size := queries * request.limit, _MAX_NEAREST)
    if not 0 <= request.slack <= MAX_SLACK:
        raise InvalidRequest(f"slack must be between 0 and {MAX_SLACK:,}")
    return size / _MAX_NEAREST


def _response(matrices: Iterable[Array]) -> NearestResponse:
    scores, positions, rows = (packed(matrix, "<i8") for matrix in matrices)
    return NearestResponse(scores=scores, positions=positions, rows=rows)


def _sites(corpus: Corpus, encoded: Sequence[bytes]) -> Sites:
    sites = [unpacked(rows, "<i4") for rows in encoded]
    if len(sites) != len(corpus.segments) or any(
        (rows.view("<u4") >= segment.call_count).any()
        for rows, segment in zip(sites, corpus.segments, strict=True)
    ):
        raise InvalidRequest("give one list of rows for each segment, and only rows that it has")
    return sites


def _compare_all(requests: list[Any]) -> list[Any]:
    if callable(requests[0]):  # a whole batch, on its own
        return [requests[0]()]
    ends = np.cumsum([len(request.queries) for request in requests])[:-1]
    matrices = requests[0].compare(np.vstack([request.queries for request in requests]))
    return [list(parts) for parts in zip(*(np.split(matrix, ends) for matrix in matrices), strict=True)]
