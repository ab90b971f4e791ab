"""Embeddings, shared out over the matchers: each replica is asked about its own segments only.

A matcher loads whatever segments it is asked about. So when one fails, the comparison is made again with its
segments dealt to the next in their rankings, and it is only ever answered whole.
"""

import socket
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import lru_cache
from typing import Self, TypeVar

import numpy as np

from idiomary.errors import IdiomaryError, ModelUnavailable
from idiomary.idioms.guided.matcher import Nearest, Scan
from idiomary.neural import DIMENSIONS
from idiomary.rpc.channels import Peer
from idiomary.sast.graph import Array
from idiomary.serving.backends.remote_matcher import RemoteMatcher
from idiomary.serving.settings import Address
from idiomary.store.corpus import Corpus
from idiomary.store.index import StoredIndex
from idiomary.store.sharding.placement import deal
from idiomary.store.snapshot import Snapshot
from idiomary.store.words import Sites

Result = TypeVar("Result")

_FOLLOW_SECONDS = 2
_CALLS_AT_ONCE = 64


class ShardedMatcher:
    def __init__(self, peer: Peer, index: StoredIndex) -> None:
        self._peer, self._index = peer, index
        self._replicas = _replicas_of(peer) or (peer,)
        self._loaded: dict[Peer, frozenset[str]] = {}  # the replicas that answer, and the share that each has
        self._pool, self._closed = ThreadPoolExecutor(_CALLS_AT_ONCE), threading.Event()
        self._matcher = lru_cache(maxsize=_CALLS_AT_ONCE)(RemoteMatcher)

    def __enter__(self) -> Self:
        threading.Thread(target=self._follow, name="matchers", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def within(self, corpus: Corpus, queries: Array, sites: Sites, threshold: int) -> Array:
        def compare(matcher: RemoteMatcher, positions: list[int]) -> Array:
            return matcher.within(corpus, queries, [sites[each] for each in positions], threshold)

        of_site = np.repeat(np.arange(len(sites)), list(map(len, sites)))
        matches = np.zeros((len(queries), len(of_site)), bool)
        for positions, found in self._ask(corpus, [sites], compare):
            matches[:, np.isin(of_site, positions)] = found
        return matches

    def nearest_each(self, corpus: Corpus, scans: Sequence[Scan], limit: int, slack: int) -> list[Nearest]:
        def compare(matcher: RemoteMatcher, positions: list[int]) -> list[Nearest]:
            own = [Scan(queries, [sites[each] for each in positions]) for queries, sites in scans]
            found = matcher.nearest_each(corpus, own, limit, slack)
            return [each._replace(positions=np.take(positions, each.positions)) for each in found]

        answers = [found for _, found in self._ask(corpus, [scan.sites for scan in scans], compare)]
        return [
            _merged(corpus, len(scan.queries), [found[number] for found in answers], limit)
            for number, scan in enumerate(scans)
        ]

    def _ask(
        self, corpus: Corpus, wanted: list[Sites], compare: Callable[[RemoteMatcher, list[int]], Result]
    ) -> list[tuple[list[int], Result]]:
        """Each share that holds a wanted site, as the positions of its segments, with its answer."""
        names, replicas = list(corpus.snapshot.by_name), self._replicas
        untried = set(replicas)
        while True:
            able, asked = untried.intersection(self._loaded) or untried, {}
            for replica, positions in _shares(corpus.snapshot, replicas, able).items():
                if any(len(sites[each]) for sites in wanted for each in positions):
                    matcher = self._matcher(replica, frozenset(names[each] for each in positions))
                    call = self._pool.submit(copy_context().run, compare, matcher, positions)
                    asked[replica] = positions, call
            errors = {replica: call.exception() for replica, (_, call) in asked.items()}
            failed = {replica for replica, error in errors.items() if isinstance(error, ModelUnavailable)}
            self._loaded = {each: share for each, share in self._loaded.items() if each not in failed}
            if not failed or not (untried := untried - failed):
                return [(positions, call.result()) for positions, call in asked.values()]

    def _follow(self) -> None:
        while not self._closed.is_set():
            self._replicas = _replicas_of(self._peer) or self._replicas
            with suppress(IdiomaryError, RuntimeError):  # there is no index yet, or the pool has been closed
                self._load_all(self._index.snapshot())
            self._closed.wait(_FOLLOW_SECONDS)

    def _load_all(self, snapshot: Snapshot) -> None:
        """A replica is first asked once it has loaded its share, so no query waits for a new one."""
        replicas, names = self._replicas, list(snapshot.by_name)
        able = set(replicas).intersection(self._loaded) or set(replicas)

        def load(replica: Peer) -> frozenset[str] | None:
            positions = _shares(snapshot, replicas, able | {replica}).get(replica, [])
            share = frozenset(names[each] for each in positions)
            with suppress(IdiomaryError):
                if self._loaded.get(replica) != share:
                    sites = [np.arange(min(snapshot.segments[each].call_count, 1)) for each in positions]
                    query = np.zeros((1, DIMENSIONS), np.uint8)
                    RemoteMatcher(replica, share).within(Corpus(snapshot), query, sites, 0)
                return share
            return None

        if snapshot.manifest.model:
            loaded = zip(replicas, self._pool.map(load, replicas), strict=True)
            self._loaded = {replica: share for replica, share in loaded if share is not None}


def _replicas_of(peer: Peer) -> tuple[Peer, ...]:
    """Those of `ipv4:A,B`, `ipv6:A,B` or `dns:///NAME:PORT`. Any other address counts as one replica.

    None while the name cannot be looked up.
    """
    scheme, _, rest = peer.address.partition(":")
    if scheme in ("ipv4", "ipv6"):
        return tuple(replace(peer, address=f"{scheme}:{each}") for each in rest.split(","))
    if scheme == "dns" and rest.startswith("///"):
        name = rest.removeprefix("///")
        host, _, port = name.rpartition(":")
        for kind, family in (("ipv4", socket.AF_INET), ("ipv6", socket.AF_INET6)):
            with suppress(OSError):
                ends = {each[4][:2] for each in socket.getaddrinfo(host, port, family)}
                addresses = sorted(f"{kind}:{Address(str(ip), int(number))}" for ip, number in ends)
                return tuple(replace(peer, address=each, authority=name) for each in addresses)
        return ()
    return (peer,)


def _shares(snapshot: Snapshot, replicas: Sequence[Peer], able: Collection[Peer]) -> dict[Peer, list[int]]:
    """The positions of each replica's segments. Those of one that is not able go to the next in line."""
    by_address, shares = {each.address: each for each in replicas}, defaultdict(list)
    sizes = tuple((name, segment.call_count) for name, segment in snapshot.by_name.items())
    for position, ranking in enumerate(_dealt(sizes, tuple(by_address))):
        shares[next(by_address[each] for each in ranking if by_address[each] in able)].append(position)
    return shares


@lru_cache(maxsize=4)
def _dealt(sizes: tuple[tuple[str, int], ...], addresses: tuple[str, ...]) -> list[list[str]]:
    return list(deal(dict(sizes), addresses).values())


def _merged(corpus: Corpus, queries: int, parts: list[Nearest], limit: int) -> Nearest:
    """Equal scores are ordered by the sites' random keys, as one matcher orders them."""
    none = np.empty((queries, 0), np.int64)
    scores, positions, rows = map(np.hstack, zip(Nearest(none, none, none), *parts, strict=True))
    keys = np.zeros(rows.shape, np.uint32)
    for position in np.unique(positions):
        keys[positions == position] = corpus.segments[position].random_keys[rows[positions == position]]
    best = np.lexsort((rows, positions, keys, scores))[:, :limit]
    return Nearest(*(np.take_along_axis(each, best, 1) for each in (scores, positions, rows)))
