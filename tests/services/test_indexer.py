import os
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from servers import free_port, running

import idiomary
from idiomary.engine.indexing.training import Training
from idiomary.engine.indexing.updating import SourceSpec
from idiomary.engine.interface import IndexingIncomplete
from idiomary.errors import InvalidRequest, NotFound, Overloaded, PermissionDenied
from idiomary.rpc.channels import Peer
from idiomary.rpc.v1.indexer_pb2 import Operation
from tests.services.launching import PATIENCE, until


def call(server, method, **fields):
    return Peer(server.address).call("IndexerService", method, **fields)


def add(server, *locations):
    return call(
        server, "AddRepositories", sources=[{"location": str(each)} for each in locations]
    ).operation.id


def finished(server, id):
    *_, last = Peer(server.address).stream("IndexerService", "WatchOperation", id=id)
    return last.operation


def names(server):
    return [each.name for each in idiomary.connect(server.address).status().repositories]


class GitHost:
    """Has the repository `shop`. Until it is opened, it takes connections and never answers."""

    def __init__(self, folder, cleanup):
        self._folder, self._cleanup, self._port = folder, cleanup, free_port()
        self.host = f"127.0.0.1:{self._port}"
        self.url = f"git://{self.host}/shop"
        self._gate = cleanup.enter_context(socket.create_server(("127.0.0.1", self._port)))
        self._gate.settimeout(PATIENCE)
        (folder / "shop").mkdir(parents=True)
        self.git("init", "-b", "main")
        self.commit("len(a)")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self._folder / "shop", check=True, capture_output=True
        )

    def commit(self, code):
        (self._folder / "shop/main.py").write_text(code)
        self.git("add", ".")
        self.git("commit", "-m", code)

    def fetch_begun(self):
        """Wait for a fetch, which fails when the returned connection is closed."""
        return self._gate.accept()[0]

    def open(self):
        self._gate.close()
        daemon = [
            "git",
            "daemon",
            "--listen=127.0.0.1",
            f"--port={self._port}",
            "--reuseaddr",
            "--export-all",
        ]

        def ready():
            socket.create_connection(("127.0.0.1", self._port)).close()
            return True

        self._cleanup.enter_context(running([*daemon, f"--base-path={self._folder}"], ready))


@pytest.fixture
def git(tmp_path):
    with ExitStack() as cleanup:
        yield GitHost(tmp_path / "host", cleanup)


@pytest.fixture
def indexer(launch, tmp_path, git):
    """Starts an indexer, each time on the same index."""
    return lambda name="indexer", **flags: launch(
        name, **{"index": tmp_path / "index", "root": tmp_path / "code", "git_host": git.host} | flags
    )


def test_operations_can_be_watched_listed_and_cancelled(indexer, git, write):
    server, blog = indexer(queue=2), write({"a.py": "len(a)"}, "code/blog")
    first = add(server, git.url, blog)
    with git.fetch_begun() as fetch:
        second, hook = add(server, blog), call(server, "SyncRepositories").operation.id
        assert call(server, "SyncRepositories").operation.id == hook
        with pytest.raises(Overloaded):
            add(server, blog)
        page = call(server, "ListOperations", page_size=2)
        rest = call(server, "ListOperations", page_token=page.next_page_token)
        assert [(each.id, each.state) for each in (*page.operations, *rest.operations)] == [
            (first, Operation.STATE_RUNNING),
            (second, Operation.STATE_QUEUED),
            (hook, Operation.STATE_QUEUED),
        ]
        assert call(server, "CancelOperation", id=second).operation.state == Operation.STATE_CANCELLED
        call(server, "CancelOperation", id=first)
        fetch.settimeout(30)
        until(lambda: not fetch.recv(4096))  # git hangs up
    assert finished(server, first).state == Operation.STATE_CANCELLED
    assert (finished(server, hook).state, names(server)) == (Operation.STATE_SUCCEEDED, [])

    done = finished(server, add(server, blog.parent / "missing", blog))
    assert (done.state, done.step, done.done, done.total) == (Operation.STATE_FAILED, "blog", 1, 1)
    assert [failure.reason for failure in done.failures] == ["SOURCE_ERROR"]
    assert [(change.status.name, change.source) for change in done.result.repositories] == [("blog", 1)]
    with pytest.raises(NotFound):
        call(server, "GetOperation", id="unknown")


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM], ids=lambda end: end.name)
def test_an_interrupted_indexer_loses_nothing_and_resumes(end, indexer, git, write):
    folders = [write({"a.py": f"len(a{number})"}, f"code/part{number:02}") for number in range(18)]
    server = indexer(grace_seconds=0.5)
    interrupted, queued = add(server, *folders[:17], git.url), add(server, folders[17])
    with git.fetch_begun():
        assert len(names(server)) == 16
        server.process.send_signal(end)
        server.process.wait(PATIENCE)
    git.open()

    server = indexer()
    resumed = finished(server, interrupted)
    assert resumed.state == finished(server, queued).state == Operation.STATE_SUCCEEDED
    assert [change.parsed for change in resumed.result.repositories] == [0] * 16 + [1, 1]
    status = idiomary.connect(server.address).status(verify=True)
    assert [each.calls for each in status.repositories] == [1] * 19


def test_a_sync_follows_the_ref_that_was_added(indexer, git):
    git.open()
    git.git("switch", "-c", "next")
    git.git("switch", "main")
    server = indexer()
    idiomary.connect(server.address).index(SourceSpec(git.url, ref="next"))
    server.kill()
    git.git("switch", "next")
    git.commit("len(a); len(b)")
    git.git("switch", "main")
    (change,) = idiomary.connect(indexer().address).sync("shop").repositories
    assert change.status.calls == 2


def test_the_declared_list_is_followed_without_a_restart(indexer, git, write, tmp_path):
    git.open()
    shop = f'[store]\nlocation = "{git.url}"\nref = "main"\n'
    blog = f'[blog]\nlocation = "{write({"a.py": "len(a)"}, "elsewhere")}"\n'

    def declare(text):
        (tmp_path / "draft").write_text(text)
        return (tmp_path / "draft").replace(tmp_path / "list.toml")

    server = indexer(None, repositories=declare(shop + blog), sync_seconds=0.3)
    client = idiomary.connect(server.address)
    until(lambda: names(server) == ["blog", "store"])
    client.index(write({"a.py": "abs(a)"}, "code/added"))
    git.commit("len(a); len(b)")
    until(lambda: client.uses("len").total == 3)
    with pytest.raises(InvalidRequest, match="declared list"):
        client.remove("blog")

    declare("[broken")
    server.logged("operation finished", state="FAILED")
    assert names(server) == ["added", "blog", "store"]
    declare(shop)
    until(lambda: names(server) == ["added", "store"])
    assert 0 <= server.metric("idiomary_index_age_seconds") < PATIENCE


def test_only_roots_and_git_hosts_are_read(indexer, git, write, tmp_path):
    outside, root = write({"a.py": "len(secret)"}, "code-private"), write({}, "code")
    (root / "link").symlink_to(outside)
    client = idiomary.connect(indexer().address)
    with socket.create_server(("127.0.0.1", 0)) as unlisted:
        other = f"127.0.0.1:{unlisted.getsockname()[1]}"
        for location in (
            outside,
            outside / "missing",
            root / "link",
            root / "../code-private",
            f"file://{git.host}{tmp_path}/host/shop",
            f"git://{other}/shop",
            f"http://{git.host}@{other}/shop",
        ):
            with pytest.raises(PermissionDenied):
                client.index(location)
    with pytest.raises(InvalidRequest, match="credentials"):
        client.index(f"http://me:hunter2@{git.host}/shop")
    with pytest.raises(PermissionDenied):
        client.train(Training(encoder=os.fspath(outside)))
    assert client.status().repositories == []


def test_a_git_host_cannot_redirect_the_indexer(indexer):
    paths = []

    class Redirecting(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/elsewhere/info/refs?service=git-upload-pack")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirecting) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        host = f"127.0.0.1:{web.server_port}"
        with pytest.raises(IndexingIncomplete):
            idiomary.connect(indexer(git_host=host).address).index(f"http://{host}/shop")
        web.shutdown()
    assert {path.split("/")[1] for path in paths} == {"shop", "shop.git"}
