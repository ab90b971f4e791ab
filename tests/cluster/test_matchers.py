"""Matchers that share out the embeddings find what one would, whichever of them are up."""

from contextlib import ExitStack

import numpy as np
import pytest
import trustme
from idiomary_matcher.handlers import Matcher

from idiomary.errors import ModelUnavailable
from idiomary.idioms.guided.matcher import LocalMatcher, Scan, vectors_of
from idiomary.neural.comparison import open_device
from idiomary.rpc.channels import Peer
from idiomary.rpc.tls import Tls
from idiomary.serving.access import Tokens
from idiomary.serving.server import Server
from idiomary.serving.sharding.matchers import ShardedMatcher
from idiomary.store.index import StoredIndex


class Counting(StoredIndex):
    """Notes which segments a matcher is asked about."""

    def segment(self, name):
        self.asked.add(name)
        return super().segment(name)


@pytest.fixture
def serve(scattered):
    with ExitStack() as running:

        def serve(tls=None):
            server, index = Server(8, 60), Counting(scattered)
            server.asked = index.asked = set()
            server.add("MatcherService", Matcher(index, open_device("cpu"), 1, 8, 8), Tokens())
            server.port = server.start("127.0.0.1:0", tls)
            server.set_ready(True)
            running.callback(server.stop, 0)
            return server

        yield serve


def found(matcher, corpus):
    """Many calls have equal embeddings, so ties are broken across shares."""
    sites = [np.arange(0, segment.call_count, 2) for segment in corpus.segments]
    queries = np.vstack([vectors_of(segment)[:1] for segment in corpus.segments])
    nowhere = [rows[:0] for rows in sites]
    nearest = matcher.nearest_each(corpus, [Scan(queries, sites), Scan(queries[:1], nowhere)], 30, 0)
    return [each.tolist() for each in (matcher.within(corpus, queries, sites, 500), *nearest[0], *nearest[1])]


def test_each_matcher_gets_its_share_and_a_lost_ones_is_dealt_to_the_rest(serve, scattered, whole):
    servers, corpus = [serve() for _ in range(3)], whole.corpus(["json", "logging", "team"])
    peer = Peer("ipv4:" + ",".join(f"127.0.0.1:{each.port}" for each in servers))
    matcher = ShardedMatcher(peer, StoredIndex(scattered))
    expected = found(LocalMatcher(open_device("cpu")), corpus)
    assert found(matcher, corpus) == expected
    assert sorted(name for each in servers for name in each.asked) == sorted(corpus.snapshot.by_name)
    servers[0].stop(0)
    assert found(matcher, corpus) == expected
    assert not servers[1].asked & servers[2].asked
    for server in servers[1:]:
        server.stop(0)
    with pytest.raises(ModelUnavailable):
        found(matcher, corpus)


def test_a_replica_is_trusted_by_the_name_that_led_to_it(serve, scattered, whole, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
        own := tmp_path / "own.pem"
    )
    server = serve(Tls.load(None, own, own))
    peer = Peer(f"dns:///localhost:{server.port}", tls=Tls.load(ca, None, None))
    assert found(ShardedMatcher(peer, StoredIndex(scattered)), whole.corpus())
