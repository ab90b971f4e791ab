"""A searcher whose index is shared out over four Ray nodes, and its embeddings over the matchers."""

from contextlib import ExitStack
from importlib.util import find_spec

import psutil
import pytest

import idiomary
from tests.cluster.nodes import ray_nodes
from tests.services.launching import Service, replicas, until
from tests.services.workload import QUERIES, load

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")


def mapped(process, index):
    """The segments that a process maps, which only their sizes tie to a matcher's private copies."""
    segments = (path for path in (index / "segments").iterdir() if ".links" not in path.name)
    by_pages = {-(-path.stat().st_size // 4096): path for path in segments}
    maps = [each for each in process.memory_maps() if "idiomary-" in each.path]
    return {by_pages[each.size // 4096] for each in maps if each.size // 4096 in by_pages}


def test_losing_a_node_and_a_matcher_costs_no_request(scattered, whole):
    with ExitStack() as running:

        def start(name, **flags):
            return running.enter_context(Service(name, index=scattered, segments="shared", **flags))

        matchers = [start("matcher") for _ in range(2)]
        nodes = running.enter_context(ray_nodes(4))
        searcher = start("searcher", ray=nodes.address, matcher=replicas(*matchers), env=nodes.environment)
        client = idiomary.connect(searcher.address)
        assert searcher.metric("idiomary_owners") == 4
        for query in QUERIES.values():
            assert query(client) == query(whole)
        shares = [mapped(psutil.Process(each.process.pid), scattered) for each in matchers]
        assert shares[0] - shares[1] and shares[1] - shares[0]

        expected = whole.search("len"), QUERIES["like"](whole)
        with load(lambda: (client.search("len"), QUERIES["like"](client)), callers=2) as more:
            more(2)
            owner = nodes.owners()[0]
            for process in (owner.parent(), owner, matchers[0]):
                process.kill()
            until(lambda: searcher.metric("idiomary_owners") == 3)
            answers = more(4)
        assert answers == [expected] * len(answers)
        assert searcher.metric("idiomary_own_segments") == 0
