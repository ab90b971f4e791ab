"""The embedder and the matcher, called as the other services call them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from idiomary.errors import InvalidRequest, ModelError, ModelUnavailable, NotFound
from idiomary.idioms.guided.matcher import LocalMatcher, vectors_of
from idiomary.idioms.guided.unfolding import unfold_sites
from idiomary.neural.comparison import open_device
from idiomary.rpc.arrays import packed
from idiomary.rpc.channels import Peer
from idiomary.serving.backends.remote_embedder import RemoteEmbedder
from idiomary.serving.backends.remote_matcher import RemoteMatcher

TOKEN = "service-0123456789abcdef"


@pytest.fixture(scope="module")
def services(launch_for_module, index):
    return {
        name: launch_for_module(name, index=index, service_token=TOKEN) for name in ("embedder", "matcher")
    }


@pytest.fixture(scope="module")
def peers(services):
    return {name: Peer(service.address, TOKEN) for name, service in services.items()}


def until_batched(service, check):
    """Run `check` on many threads at once, until some of its requests have shared a batch."""
    with ThreadPoolExecutor(16) as pool:
        for _ in range(50):
            assert all(pool.map(check, range(48)))
            if service.metric("idiomary_batch_size_sum") > service.metric("idiomary_batch_size_count"):
                return
    pytest.fail("no requests were ever merged")


def test_batched_embeddings_are_those_of_the_index(services, peers, embedded):
    segment = embedded.corpus().segments[0]

    def check(number):
        rows = np.arange(number, segment.call_count, 10 + number)
        vectors = RemoteEmbedder(peers["embedder"]).embed(segment.model, unfold_sites(segment, rows)[0])
        return np.array_equal(vectors, vectors_of(segment)[rows])

    until_batched(services["embedder"], check)


def test_a_forest_too_large_for_one_request_is_embedded_in_parts(peers, embedded):
    segment = embedded.corpus().segments[0]
    rows = np.tile(np.arange(segment.call_count), 40)
    forest, _ = unfold_sites(segment, rows)
    assert 6 * len(forest.depths) > 16 << 20
    assert np.array_equal(
        RemoteEmbedder(peers["embedder"]).embed(segment.model, forest), vectors_of(segment)[rows]
    )


def test_batched_matches_are_those_of_one_process(services, peers, embedded):
    corpora = embedded.corpus(), embedded.corpus(["json", "logging"])
    matchers = RemoteMatcher(peers["matcher"]), LocalMatcher(open_device("cpu"))
    sites = [np.arange(0, segment.call_count, 3) for segment in corpora[0].segments]

    def check(number):
        corpus, queries = corpora[number % 2], vectors_of(corpora[0].segments[0])[number : 2 * number + 1]
        among = sites if number % 3 else None
        nearest = [each.nearest(corpus, queries, 9 + number % 8, 2, among) for each in matchers]
        within = [each.within(corpus, queries, sites, 500) for each in matchers]
        return np.array_equal(*nearest) and np.array_equal(*within)

    until_batched(services["matcher"], check)


def test_the_service_token_is_required(services, embedded):
    segment = embedded.corpus().segments[0]
    with pytest.raises(ModelUnavailable, match="needs a token"):
        RemoteEmbedder(Peer(services["embedder"].address)).embed(
            segment.model, unfold_sites(segment, np.arange(1))[0]
        )


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"model": "../../model"}, InvalidRequest),
        ({"model": "0" * 16}, NotFound),
        ({"starts": b""}, InvalidRequest),
        ({"starts": b"odd"}, InvalidRequest),
        ({"starts": packed(np.array([0, 9, 2]), "<i8")}, InvalidRequest),
        ({"depths": b"\0"}, InvalidRequest),
        ({"depths": b"\0\2"}, InvalidRequest),
        ({"edges": b"\0\x40"}, InvalidRequest),
        ({"labels": packed(np.array([0, -1]), "<i4")}, InvalidRequest),
        ({"vocabulary": []}, InvalidRequest),
    ],
)
def test_the_embedder_checks_what_its_kernel_would_trust(change, error, peers, embedded):
    request = {
        "model": embedded.status().model,
        "starts": packed(np.array([0, 2]), "<i8"),
        "vocabulary": [""],
    }
    request |= {"depths": b"\0\1", "edges": bytes(2), "labels": bytes(8)}
    assert len(peers["embedder"].call("EmbedderService", "Embed", **request).vectors) == 64
    with pytest.raises(error):
        peers["embedder"].call("EmbedderService", "Embed", **request | change)


@pytest.mark.parametrize(
    ("method", "change", "error"),
    [
        ("Within", {"queries": bytes(65)}, InvalidRequest),
        ("Within", {"rows": []}, InvalidRequest),
        ("Within", {"rows": [packed(np.array([-1]), "<i4")]}, InvalidRequest),
        ("Within", {"rows": [bytes(4 << 20)], "queries": bytes(64 << 10)}, InvalidRequest),
        ("Nearest", {"limit": 0}, InvalidRequest),
        ("Nearest", {"limit": 2**30}, InvalidRequest),
        ("Nearest", {"slack": -1}, InvalidRequest),
        ("Nearest", {"files": b""}, InvalidRequest),
        ("Nearest", {"name": "../manifest"}, InvalidRequest),
        ("Nearest", {"name": "0" * 32}, NotFound),
        ("Nearest", {"model": "0" * 16}, ModelError),
    ],
)
def test_the_matcher_checks_what_its_kernels_would_trust(method, change, error, peers, embedded):
    name, segment = next(iter(embedded.corpus().snapshot.by_name.items()))
    everything = b"\xff" * ((len(segment.files) + 7) // 8)

    def call(name=name, files=everything, model=segment.model, **fields):
        request = {"queries": bytes(64)} | ({"rows": [bytes(4)]} if method == "Within" else {"limit": 1})
        targets = {"model": model, "segments": [{"name": name, "files": files}]}
        return peers["matcher"].call("MatcherService", method, targets=targets, **request | fields)

    assert call().ByteSize()
    with pytest.raises(error):
        call(**change)
