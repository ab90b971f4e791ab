"""A searcher answers alone while Elasticsearch or Ray is away, and goes back to them by itself."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from urllib.parse import urlsplit

import psutil
import pytest
from servers import free_port, ray_credentials, ray_head

import idiomary
from tests.services.launching import until

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the cluster extra is not installed")

DEADLINE = 20  # seconds; Ray's own client waits 30 for a lost head, and for ever for one that hangs


def is_up(searcher, backend):
    return searcher.metric("idiomary_backend_up", backend=backend) == 1


def assert_answers_alone(searcher, backend, ask, embedded):
    assert ask(idiomary.connect(searcher.address, timeout=DEADLINE)) == ask(embedded)
    until(lambda: not is_up(searcher, backend), DEADLINE)
    assert searcher.metric("idiomary_ready") == 1
    assert not searcher.events("not ready")


@contextmanager
def gateway(port, url):
    """Passes connections on to `url`, but holds back all data while the event that it gives is clear."""
    flowing = threading.Event()
    flowing.set()

    def copy(source, target):
        with suppress(OSError):
            while (data := source.recv(65536)) and flowing.wait():
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def handle(client, *_):
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as server:
            threading.Thread(target=copy, args=[server, client], daemon=True).start()
            copy(client, server)

    with socketserver.ThreadingTCPServer(("127.0.0.1", port), handle) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield flowing
        finally:
            flowing.set()
            server.shutdown()


def test_without_elasticsearch(launch, index, embedded, opensearch):
    def searching(*apis):
        return lambda engine: [engine.search(api) for api in apis]

    port = free_port()
    searcher = launch("searcher", index=index, elasticsearch=f"http://127.0.0.1:{port}")
    assert_answers_alone(searcher, "elasticsearch", searching("len", "re.compiel"), embedded)
    assert "cannot reach Elasticsearch" in searcher.logged("backend down")["reason"]
    with gateway(port, opensearch) as flowing:
        until(lambda: is_up(searcher, "elasticsearch"))
        flowing.clear()
        assert_answers_alone(searcher, "elasticsearch", searching("max", "min", "str", "int"), embedded)
        assert searcher.metric("idiomary_stage_seconds_count", stage="catalog") <= 1  # lookups that waited
        flowing.set()
        until(lambda: is_up(searcher, "elasticsearch"))


def mining(engine):
    return engine.mine(k=2)


def assert_uses_ray(searcher, embedded):
    """Had the searcher done any of the work itself, Ray would count as down for some time."""

    def is_answered_by_ray():
        until(lambda: is_up(searcher, "ray"))
        assert mining(idiomary.connect(searcher.address)) == mining(embedded)
        return is_up(searcher, "ray")

    until(is_answered_by_ray)


def test_without_a_ray_cluster(launch, index, embedded):
    port, credentials = free_port(), ray_credentials()
    searcher = launch("searcher", index=index, ray=f"ray://127.0.0.1:{port}", env=credentials)
    assert_answers_alone(searcher, "ray", mining, embedded)
    with ray_head(port, credentials):
        assert_uses_ray(searcher, embedded)
    assert_answers_alone(searcher, "ray", mining, embedded)


def test_without_a_private_ray_in_the_all_in_one_process(launch, index, embedded, tmp_path):
    searcher = launch(index=index, state=tmp_path, ray="local", ray_workers=1)

    def descendants():
        return psutil.Process(searcher.process.pid).children(recursive=True)

    assert_uses_ray(searcher, embedded)
    for process in (hanging := descendants()):
        process.suspend()
    try:
        assert_answers_alone(searcher, "ray", mining, embedded)
    finally:
        for process in hanging:
            process.resume()
    assert_uses_ray(searcher, embedded)

    for process in descendants():
        if process.name() in ("raylet", "gcs_server"):
            process.kill()
    assert_answers_alone(searcher, "ray", mining, embedded)
    assert_uses_ray(searcher, embedded)

    left = descendants()
    searcher.process.kill()
    until(lambda: not any(map(is_alive, left)), 60)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
