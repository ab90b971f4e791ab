"""Index, query and browse through all five services.

`scripts/test_floors` runs this file at the lowest declared versions, where pytest is the only test tool.
"""

import json
import secrets
import urllib.request
from importlib.util import find_spec

import pytest
from servers import direct, eventually, free_port, http

import idiomary
from tests.services.launching import until
from tests.services.workload import QUERIES

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")


@pytest.fixture(scope="module")
def searcher(embedded, launch_for_module, sources, opensearch, seaweedfs, tmp_path_factory):
    """Of a cluster on a bucket, Elasticsearch and Ray."""
    for query in QUERIES.values():  # so that the kernels are compiled once, and not by each service
        query(embedded)
    index = seaweedfs.location()

    def start(name, **flags):
        cache = tmp_path_factory.mktemp(name)
        return launch_for_module(name, index=index, cache=cache, env=seaweedfs.environment, **flags)

    embedder, matcher = map(start, ["embedder", "matcher"])
    shared = {"embedder": embedder.address, "elasticsearch": opensearch}
    shared["elasticsearch_prefix"] = secrets.token_hex(4)
    indexer = start("indexer", root=sources[0].parent, **shared)
    searcher = start("searcher", matcher=matcher.address, ray="local", ray_workers=1, **shared)
    idiomary.connect(searcher.address, indexer=indexer.address).index(sources)
    until(lambda: searcher.metric("idiomary_backend_up") == 2)
    return searcher


@pytest.mark.parametrize("query", QUERIES)
def test_the_cluster_answers_as_the_embedded_engine(query, searcher, embedded):
    assert QUERIES[query](idiomary.connect(searcher.address)) == QUERIES[query](embedded)


@pytest.mark.parametrize("prefix", ["zzz", "json.zzz", "zzz.", ".zzz"])
def test_a_prefix_of_nothing_has_no_completions(prefix, searcher):
    assert not idiomary.connect(searcher.address).complete(prefix).apis


def test_the_command_indexes_and_searches(command, sources, tmp_path):
    done = command("search", "re.compile", "--in", sources[0], "--index", tmp_path / "index")
    assert (done.returncode, "re.compile(" in done.stdout) == (0, True), done.stderr


def test_the_portal_serves_pages_json_and_mcp(searcher, embedded, launch_for_module):
    address = f"127.0.0.1:{free_port()}"
    launch_for_module("portal", listen=None, http=address, server=searcher.address).logged("ready")
    url = f"http://{address}"
    assert "compile" in eventually(lambda: http(f"{url}/search?q=re.compile"), 30)
    assert json.loads(http(f"{url}/api/v1/uses?apis=len"))["total"] == embedded.uses("len").total
    with direct.open(f"{url}/sign-in", b"token=any", timeout=60) as page:
        assert page.status == 200

    tool = {"name": "get_examples", "arguments": {"apis": ["re.compile"]}}
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}).encode()
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    with direct.open(urllib.request.Request(f"{url}/mcp", call, headers), timeout=60) as response:
        assert "re.compile(" in json.load(response)["result"]["content"][0]["text"]
