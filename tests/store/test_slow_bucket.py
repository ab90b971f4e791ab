"""A bucket behind a slow link, and one that asks its callers to slow down."""

import os
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from idiomary.store.opening import open_index


@pytest.fixture
def proxy(s3):
    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if time.monotonic() < server.busy_until:
                server.refused += 1
                return self.send_error(503)
            time.sleep(server.upload_seconds if self.command == "PUT" else 0)
            bucket = HTTPConnection(s3.endpoint.removeprefix("http://"))
            bucket.request(self.command, self.path, body, dict(self.headers))
            with bucket.getresponse() as response:
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())
            return bucket.close()

        do_GET = do_HEAD = do_PUT = do_POST = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.busy_until = server.upload_seconds = server.refused = 0
        server.location = s3.location().replace(s3.endpoint, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def upload(storage, data):
    with storage.draft() as draft:
        draft.write_bytes(data)
        storage.install(draft, "segments/a.arrow")


def download(storage):
    with storage.local("segments/a.arrow", anew=True) as path:
        return path.read_bytes()


def test_an_upload_may_take_longer_than_a_read_may_stall(proxy, tmp_path):
    storage, data = open_index(proxy.location, cache=tmp_path).storage, os.urandom(6 * 2**20)
    proxy.upload_seconds = 11
    upload(storage, data)
    assert download(storage) == data


def test_seconds_of_503_are_waited_out(proxy, tmp_path):
    storage = open_index(proxy.location, cache=tmp_path).storage
    proxy.busy_until = time.monotonic() + 2
    upload(storage, b"data")
    refused, proxy.busy_until = proxy.refused, time.monotonic() + 2
    assert download(storage) == b"data"
    assert 0 < refused < proxy.refused
