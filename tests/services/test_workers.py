"""One server on several cores. A stopped matcher holds its requests for as long as a test likes."""

import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import psutil
import pytest

import idiomary
from idiomary.errors import DeadlineExceeded, NotFound
from idiomary.rpc.v1.searcher_pb2 import LikeRequest
from tests.services.launching import PATIENCE, until
from tests.services.test_faults import LIKE, begun, stopped
from tests.services.workload import QUERIES, SNIPPET, load


def with_worker(server):
    """Overlap queries until the server has a worker, and give that."""
    client = idiomary.connect(server.address)
    with load(lambda: client.uses("len", limit=1)) as more:
        until(lambda: more(1) and server.metric("idiomary_workers"))
    return psutil.Process(server.events("worker ready")[-1]["pid"])


@contextmanager
def occupied(server, matcher):
    """The server's own process is busy during the block, so its worker gets the next query."""
    with ThreadPoolExecutor(1) as pool, stopped(matcher):
        before, held = begun(server), pool.submit(idiomary.connect(server.address).like, SNIPPET)
        until(lambda: begun(server) > before)
        yield
    assert held.result().places


def copies(process):
    return {each.path for each in process.memory_maps() if re.search(r"/idiomary-\w{8}( .*)?$", each.path)}


@pytest.fixture(scope="module")
def folder(index, tmp_path_factory):
    return shutil.copytree(index, tmp_path_factory.mktemp("workers") / "index")


@pytest.fixture(scope="module")
def matcher(launch_for_module, folder):
    return launch_for_module("matcher", index=folder, log_level="debug")


@pytest.fixture(scope="module")
def server(launch_for_module, folder, matcher):
    server = launch_for_module("searcher", index=folder, matcher=matcher.address, processes=2, threads=2)
    for query in QUERIES.values():
        query(idiomary.connect(server.address))
    assert not psutil.Process(server.process.pid).children(), "one client needs no worker"
    return server


@pytest.fixture
def worker(server):
    return with_worker(server)


def test_a_worker_gives_the_same_answers_and_errors(server, worker, matcher, embedded):
    client = idiomary.connect(server.address)
    with load(lambda: [query(client) for query in QUERIES.values()], callers=2) as more:
        answers = more(2)
    assert answers == [[query(embedded) for query in QUERIES.values()]] * len(answers)
    with occupied(server, matcher), pytest.raises(NotFound, match="nowhere"):
        client.uses("len", repositories=["nowhere"])


def test_a_worker_heeds_deadlines_and_cancellation_and_reports_its_stages(server, worker, matcher):
    def waits_for_the_matcher():
        return server.metric("idiomary_stage_seconds_count", stage="matcher")

    with occupied(server, matcher), grpc.insecure_channel(server.address) as channel:
        before = waits_for_the_matcher()
        with pytest.raises(DeadlineExceeded):
            idiomary.connect(server.address, timeout=2).like(SNIPPET)
        until(lambda: waits_for_the_matcher() == before + 1, seconds=20)
        started, like = begun(server), channel.unary_unary(LIKE, LikeRequest.SerializeToString)
        finished = server.metric("idiomary_stage_seconds_count", stage="work")
        call = like.future(LikeRequest(code=SNIPPET))
        until(lambda: begun(server) > started)
        call.cancel()
        until(lambda: server.metric("idiomary_stage_seconds_count", stage="work") > finished, seconds=20)
    assert worker.is_running()


def test_a_worker_maps_the_servers_copies_and_sees_an_update_at_once(server, worker, matcher, folder, write):
    client, own = idiomary.connect(server.address), psutil.Process(server.process.pid)
    for number in range(2):
        client.like(SNIPPET)  # so that the matcher holds the segment which this writer deletes at once
        with occupied(server, matcher):
            idiomary.open(folder).index(write({"new.py": f"import fresh\nfresh.call_{number}()"}))
            assert client.uses(f"fresh.call_{number}").total == 1
    idiomary.open(folder).remove("project")
    until(lambda: len(copies(worker)) == len(list(folder.glob("segments/*"))), seconds=20)
    assert copies(worker) <= copies(own)


def test_a_restore_over_the_index_crashes_no_worker(server, worker, matcher, folder, embedded):
    segments = {path: path.read_bytes() for path in folder.glob("segments/*")}
    with occupied(server, matcher):
        for path in segments:
            path.write_bytes(b"")
        assert idiomary.connect(server.address).uses("len") == embedded.uses("len")
        for path, data in segments.items():
            path.write_bytes(data)
    assert not server.events("worker ended")


def test_a_killed_worker_costs_no_request_and_is_replaced(server, worker, matcher, embedded):
    with ThreadPoolExecutor(1) as pool, occupied(server, matcher):
        before, answer = begun(server), pool.submit(idiomary.connect(server.address).like, SNIPPET)
        until(lambda: begun(server) > before)
        worker.kill()
        assert server.logged("worker ended")["status"] == -signal.SIGKILL
    assert answer.result() == embedded.like(SNIPPET)
    assert with_worker(server) != worker


def test_a_workers_query_survives_a_drain_of_the_whole_group(server, worker, matcher, embedded):
    with ThreadPoolExecutor(1) as pool, occupied(server, matcher):
        before, answer = begun(server), pool.submit(idiomary.connect(server.address).like, SNIPPET)
        until(lambda: begun(server) > before)
        ended = server.events("worker ended")
        os.killpg(server.process.pid, signal.SIGTERM)
        server.logged("draining")
    assert (answer.result(), server.process.wait(PATIENCE)) == (embedded.like(SNIPPET), 0)
    assert (worker.is_running(), server.events("worker ended")) == (False, ended)


def test_no_worker_outlives_a_killed_server(launch, index):
    server = launch("searcher", index=index, processes=2)
    worker = with_worker(server)
    server.process.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, seconds=20)
