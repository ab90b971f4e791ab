import json
import subprocess
from urllib.error import HTTPError

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import idiomary
from idiomary.errors import IdiomaryError, InvalidRequest, Unavailable
from idiomary.rpc.channels import Peer
from tests.services.launching import until
from tests.services.workload import QUERIES


@pytest.fixture(scope="module")
def server(launch_for_module, index):
    return launch_for_module(index=index)


@pytest.fixture(scope="module")
def client(server):
    return idiomary.connect(server.address)


@pytest.mark.parametrize("query", QUERIES)
def test_answers_are_those_of_the_embedded_engine(query, client, embedded):
    assert QUERIES[query](client) == QUERIES[query](embedded)


def test_status_is_that_of_the_embedded_engine(client, embedded):
    assert client.status(verify=True) == embedded.status()
    assert client.status(repositories=["json"]) == embedded.status(repositories=["json"])


def test_repositories_are_listed_page_by_page(server):
    peer = Peer(server.address)
    first = peer.call("StatusService", "Status", page_size=2)
    last = peer.call("StatusService", "Status", page_size=2, page_token=first.next_page_token)
    assert [[each.name for each in page.repositories] for page in (first, last)] == [
        ["email", "json"],
        ["logging"],
    ]
    assert not last.next_page_token


@pytest.mark.parametrize(
    "ask",
    [
        lambda engine: engine.search([]),
        lambda engine: engine.search("len", k=0),
        lambda engine: engine.search("len", method="magic"),
        lambda engine: engine.search("1 + 1"),
        lambda engine: engine.search("len", repositories=["nowhere"]),
        lambda engine: engine.uses("len", page_token="next"),
        lambda engine: engine.uses("re.sub", idiom="00000000"),
        lambda engine: engine.like("x = 1"),
        lambda engine: engine.mine(k=-1),
        lambda engine: engine.ask(" "),
        lambda engine: engine.source("json", "../email/utils.py"),
        lambda engine: engine.remove("nowhere"),
    ],
)
def test_bad_requests_fail_as_they_do_in_process(ask, client, embedded):
    with pytest.raises(IdiomaryError) as local:
        ask(embedded)
    with pytest.raises(IdiomaryError) as remote:
        ask(client)
    assert (remote.type, str(remote.value)) == (local.type, str(local.value))


@pytest.mark.parametrize("arguments", [{"k": 2**40}, {"method": "\udc80"}, {"method": "x" * 2**25}])
def test_what_cannot_be_sent_is_a_bad_request(arguments, client):
    with pytest.raises(InvalidRequest):
        client.search("len", **arguments)


def test_a_long_reason_does_not_hide_its_status(client):
    with pytest.raises(idiomary.errors.NotFound):
        client.search("len", repositories=["\N{SNOWMAN}" * 50_000])


def test_bytes_that_are_no_request_are_invalid(server):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as failure:
        channel.unary_unary("/idiomary.v1.SearcherService/Search")(b"\xff\xff")
    assert failure.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_request_id_is_logged_and_returned(server):
    with grpc.insecure_channel(server.address) as channel:
        status = channel.unary_unary("/idiomary.v1.StatusService/Status")
        _, call = status.with_call(b"", metadata=[("x-request-id", "mine-1")])
    assert ("x-request-id", "mine-1") in call.trailing_metadata()
    assert server.logged("call", request_id="mine-1").items() >= {"method": "Status", "code": "OK"}.items()


def test_grpcurl_works_through_reflection(grpcurl, server, embedded):
    def run(*arguments):
        return subprocess.run(
            [grpcurl, "-plaintext", *arguments], capture_output=True, text=True, check=False
        )

    assert {"idiomary.v1.SearcherService", "idiomary.v1.IndexerService"} <= {
        *run(server.address, "list").stdout.split()
    }
    found = run("-d", '{"apis": ["re.compile"]}', server.address, "idiomary.v1.SearcherService/Search")
    assert json.loads(found.stdout)["total_uses"] == embedded.search("re.compile").total_uses
    refused = run("-d", '{"apis": ["len"], "k": 0}', server.address, "idiomary.v1.SearcherService/Search")
    assert "InvalidArgument" in refused.stderr
    assert '"reason": "INVALID_REQUEST"' in refused.stderr


def test_a_port_is_never_shared(server, index, command):
    second = command("serve", "embedder", "--index", index, "--listen", server.address, timeout=240)
    assert (second.returncode, "cannot listen" in second.stderr) == (2, True)


def test_a_service_is_live_before_it_is_ready_and_while_it_drains(launch, write, tmp_path):
    searcher = launch("searcher", env={"IDIOMARY_INDEX": str(tmp_path / "index")}, drain_seconds=600)
    with grpc.insecure_channel(searcher.address) as channel:

        def health():
            check, request = health_pb2_grpc.HealthStub(channel).Check, health_pb2.HealthCheckRequest
            serving = health_pb2.HealthCheckResponse.SERVING
            return [check(request(service=name)).status == serving for name in ("liveness", "")]

        assert (health(), searcher.get("/livez")) == ([True, False], "")
        with pytest.raises(HTTPError, match="503"):
            searcher.get("/readyz")
        idiomary.open(tmp_path / "index").index(write({"a.py": "len(a)"}))
        until(lambda: health() == [True, True])
        assert searcher.get("/readyz") == ""
        searcher.process.terminate()
        until(lambda: health() == [True, False])
    assert idiomary.connect(searcher.address).uses("len").total == 1
    with pytest.raises(InvalidRequest, match="changes to the indexer"):
        idiomary.connect(searcher.address).compact()
    searcher.kill()
    with pytest.raises(Unavailable, match=searcher.address):
        idiomary.connect(searcher.address).uses("len")
