"""One request crosses every seam: MCP or JSON at a portal, gRPC to a searcher, and on to a matcher."""

import json
from dataclasses import asdict

import httpx2
import pytest
from habits import module
from mcp import Client
from servers import eventually, free_port

import idiomary
from idiomary.engine.requests import ReviewedFile
from idiomary.rpc.convert import to_json
from tests.services.launching import Service

TOKEN = "service-0123456789abcdef"
CODE = module("net.retry(x)\nlink = net.connect(x)\nlink.send(x)")
FILES = [ReviewedFile("mine.py", CODE, "mine", before=module("net.retry(x)"), import_targets={"a": "b"})]


@pytest.fixture(scope="module")
def cluster(folder):
    index, http = folder / "index", f"127.0.0.1:{free_port()}"
    with (
        Service("matcher", index=index, service_token=TOKEN) as matcher,
        Service("searcher", index=index, service_token=TOKEN, matcher=matcher.address) as searcher,
        Service("portal", server=searcher.address, listen=None, http=http) as portal,
    ):
        eventually(lambda: portal.get("/readyz") is not None)
        yield matcher, searcher, f"http://{http}"


@pytest.fixture
def anyio_backend():
    return "asyncio"


def test_grpc_and_json_give_the_engines_answer(cluster, engine):
    _, searcher, url = cluster
    expected = engine.review(FILES)
    assert [each.kind for each in expected.findings] == ["close"]
    assert idiomary.connect(searcher.address).review(FILES) == expected
    posted = httpx2.post(
        f"{url}/api/v1/review", json={"files": list(map(asdict, FILES))}, timeout=60, trust_env=False
    )
    assert posted.json() == json.loads(to_json(expected))


def test_the_uses_of_all_files_go_to_the_matcher_as_one_batch(cluster):
    matcher, searcher, _ = cluster
    before = matcher.metric("idiomary_batch_size_count")
    answer = idiomary.connect(searcher.address).review(
        [ReviewedFile(f"{name}.py", CODE) for name in "abc"], all_steps=True
    )
    assert (len(answer.findings), matcher.metric("idiomary_batch_size_count") - before) == (6, 1)


@pytest.mark.anyio
async def test_the_mcp_tool_takes_a_file_or_a_diff(cluster):
    diff = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1,2 @@\n+import net\n+net.fetch(1)\n"
    async with Client(f"{cluster[2]}/mcp") as client:
        whole = await client.call_tool("review_code", {"path": "mine.py", "code": CODE})
        changed = await client.call_tool("review_code", {"diff": diff})
        assert (await client.call_tool("review_code", {"code": CODE})).is_error
    assert "mine.py:4: Does not close the result of `net.connect`; 18 of 20" in whole.content[0].text
    assert "link.close()\n```" in whole.content[0].text
    assert "new.py:2: Does not pass `timeout=`" in changed.content[0].text
