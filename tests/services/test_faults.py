"""Faults that need no other server. A stopped matcher holds its requests for as long as a test likes."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import grpc
import httpx2
import psutil
import pytest
from dnslib import QTYPE, RR, A
from dnslib.server import DNSLogger, DNSServer

import idiomary
from idiomary import deadlines
from idiomary.errors import DeadlineExceeded, ModelUnavailable, Overloaded
from idiomary.rpc import calls
from idiomary.rpc.v1.searcher_pb2 import LikeRequest
from tests.services.launching import PATIENCE, Service, replicas, until
from tests.services.workload import QUERIES, SNIPPET, load

LIKE = "/idiomary.v1.SearcherService/Like"


def served(service):
    return service.metric("idiomary_rpc_seconds_count", code="OK")


@contextmanager
def stopped(service):
    service.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        service.process.send_signal(signal.SIGCONT)


def test_a_killed_or_drained_matcher_costs_no_request(launch, index, embedded):
    matchers = [launch("matcher", index=index) for _ in range(3)]
    client = idiomary.connect(launch("searcher", index=index, matcher=replicas(*matchers)).address)
    with load(lambda: client.like(SNIPPET)) as more:
        until(lambda: more(1) and all(map(served, matchers)))
        with stopped(matchers[0]):  # so that it dies with requests under way
            time.sleep(0.3)
            matchers[0].kill()
        more()
        matchers[1].process.terminate()
        assert matchers[1].process.wait(PATIENCE) == 0
        answers = more()
    assert all(answer == answers[0] for answer in answers)
    assert answers[0] == embedded.like(SNIPPET)


@pytest.mark.parametrize("service", ["matcher", "embedder"])
def test_without_the_model_searches_are_marked_as_degraded(service, launch, index, embedded):
    lost = launch(service, index=index)
    searcher = launch("searcher", index=index, **{service: lost.address})
    client, search = idiomary.connect(searcher.address, timeout=30), QUERIES["search neural"]
    assert search(client) == search(embedded)
    lost.kill()

    answer = search(client)
    assert (answer.degraded, answer.method, service in answer.notice) == (True, "exact", True)
    assert answer.idioms == embedded.search("re.compile", k=3).idioms
    assert not client.search("re.compile").degraded
    assert searcher.metric("idiomary_degraded_answers_total") == 1
    with pytest.raises(ModelUnavailable):
        client.like(SNIPPET)

    launch(service, index=index, listen=lost.address)
    until(lambda: search(client) == search(embedded))


@contextmanager
def name_server(hosts):
    """Answers any name with the addresses in `hosts`, as a headless service's DNS does. Gives its port."""

    class Resolver:
        def resolve(self, request, _):
            reply = request.reply()
            if request.q.qtype == QTYPE.A:
                reply.add_answer(*(RR(request.q.qname, rdata=A(host)) for host in hosts))
            return reply

    server = DNSServer(Resolver(), address="127.0.0.1", port=0, logger=DNSLogger(logf=lambda _: None))
    server.start_thread()
    try:
        yield server.server.server_address[1]
    finally:
        server.stop()


def test_an_added_matcher_takes_traffic_within_ten_seconds(launch, index):
    hosts = ["127.0.0.1"]
    port = launch("matcher", index=index).address.rpartition(":")[2]
    added = launch("matcher", index=index, listen=f"127.0.0.2:{port}")
    with name_server(hosts) as dns:
        searcher = launch("searcher", index=index, matcher=f"dns://127.0.0.1:{dns}/matchers.test.:{port}")
        client = idiomary.connect(searcher.address)
        with load(lambda: client.like(SNIPPET), callers=1) as more:
            more()
            assert (added.address, served(added)) == (f"127.0.0.2:{port}", 0)
            hosts.append("127.0.0.2")
            until(lambda: served(added), seconds=10)


@pytest.fixture(scope="module")
def matcher(launch_for_module, index):
    return launch_for_module("matcher", index=index, log_level="debug")


@pytest.fixture(scope="module")
def searcher(launch_for_module, index, matcher):
    """Its one thread is taken for as long as it waits for the matcher."""
    searcher = launch_for_module("searcher", index=index, matcher=matcher.address, threads=1, queue=2)
    idiomary.connect(searcher.address).like(SNIPPET)
    return searcher


def begun(searcher):
    return searcher.metric("idiomary_batch_size_count")


def test_a_request_id_is_passed_downstream(searcher, matcher):
    with deadlines.within(calls.Call("traced-1")):
        idiomary.connect(searcher.address).like(SNIPPET)
    assert matcher.logged("call", request_id="traced-1")["method"] == "NearestEach"


def test_a_deadline_is_passed_downstream(searcher, matcher):
    with stopped(matcher):
        with pytest.raises(DeadlineExceeded):
            idiomary.connect(searcher.address, timeout=1).like(SNIPPET)
        assert idiomary.connect(searcher.address, timeout=8).uses("len").total


def test_cancellation_is_passed_downstream(searcher, matcher):
    with stopped(matcher), grpc.insecure_channel(searcher.address) as channel:
        before, like = begun(searcher), channel.unary_unary(LIKE, LikeRequest.SerializeToString)
        call = like.future(LikeRequest(code=SNIPPET))
        until(lambda: begun(searcher) > before)
        call.cancel()
        assert idiomary.connect(searcher.address, timeout=8).uses("len").total


def test_overload_is_refused_in_bounded_memory(searcher, matcher, embedded):
    client, memory = idiomary.connect(searcher.address), psutil.Process(searcher.process.pid).memory_info

    def refused(_):
        with pytest.raises(Overloaded):
            client.like("#" * 2**20)
        return memory().rss

    with ThreadPoolExecutor(3) as waiting, ThreadPoolExecutor(48) as flood, stopped(matcher):
        before, accepted = begun(searcher), [waiting.submit(client.like, SNIPPET)]
        until(lambda: begun(searcher) > before)
        accepted += [waiting.submit(client.like, SNIPPET) for _ in range(2)]
        until(lambda: searcher.metric("idiomary_queue_depth") == 2)
        calm, peak = memory().rss, max(flood.map(refused, range(600)))
        assert searcher.get("/livez") == ""
    assert peak - calm < 300 * 2**20  # half of what was sent
    assert [each.result() for each in accepted] == [embedded.like(SNIPPET)] * 3


def test_the_portal_shares_the_queue_and_lookups_pass_it(launch, index, matcher, embedded):
    server = launch(index=index, matcher=matcher.address, threads=1, queue=1, http="127.0.0.1:0")
    client, url = idiomary.connect(server.address, timeout=30), server.logged("portal")["url"]
    like = partial(httpx2.post, f"{url}/api/v1/like", json={"code": SNIPPET}, timeout=60, trust_env=False)
    with ThreadPoolExecutor(2) as pool, stopped(matcher):
        accepted = [pool.submit(like)]
        until(lambda: begun(server), seconds=30)
        accepted.append(pool.submit(like))
        until(lambda: server.metric("idiomary_queue_depth", queue="searcher") == 1)
        assert like().status_code == 429
        with pytest.raises(Overloaded):
            client.uses("len")
        assert client.complete("re.") == embedded.complete("re.")
    assert [each.result().status_code for each in accepted] == [200, 200]


def test_a_call_under_way_survives_a_drain(launch, index, matcher, embedded):
    searcher = launch("searcher", index=index, matcher=matcher.address)
    client = idiomary.connect(searcher.address)
    with ThreadPoolExecutor(1) as pool, stopped(matcher):
        answer = pool.submit(client.like, SNIPPET)
        until(lambda: begun(searcher))
        searcher.process.terminate()
        searcher.logged("draining")
        time.sleep(0.5)
    assert (answer.result(), searcher.process.wait(PATIENCE)) == (embedded.like(SNIPPET), 0)


def test_sigterm_during_the_start_ends_it_at_once(tmp_path):
    """Only a handler gives this status, and a container's first process gets no signal that lacks one."""
    with Service(index=tmp_path / "index") as server:
        server.logged("monitoring")
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
        assert not server.events("ready")


def test_a_matcher_without_an_index_waits_for_the_indexer(tmp_path):
    with Service("matcher", index=tmp_path / "index") as matcher:
        reason = matcher.logged("not ready")["reason"]
    assert reason == f"waiting for the indexer to make the index at {tmp_path / 'index'}"
