"""Stores differ on whether the ETag in `If-Match` is quoted."""

import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from idiomary.errors import IndexBusy
from idiomary.store.opening import open_index


class OneObject(BaseHTTPRequestHandler):
    """It always gives a quoted ETag, and compares `If-Match` with the server's `form` of it."""

    def do_PUT(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        matches = self.headers["If-Match"] in (None, self.server.form.format(self.tag()))
        self.server.data = data if matches else self.server.data
        self.reply(200 if matches else 412, 0)

    def do_HEAD(self):
        self.reply(200, len(self.server.data))

    def tag(self):
        return sha256(self.server.data).hexdigest()

    def reply(self, status, length):
        self.send_response(status)
        self.send_header("ETag", f'"{self.tag()}"')
        self.send_header("Last-Modified", self.date_time_string())
        self.send_header("Content-Length", str(length))
        self.end_headers()


@pytest.mark.parametrize("form", ['"{}"', "{}"], ids=["quoted", "bare"])
def test_the_manifest_is_replaced_only_by_the_first_writer(form, tmp_path, monkeypatch):
    pytest.importorskip("obstore")
    with ThreadingHTTPServer(("127.0.0.1", 0), OneObject) as server:
        server.form, server.data, endpoint = form, b"old", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            monkeypatch.setenv(name, "made-up")
        monkeypatch.setenv("AWS_METADATA_ENDPOINT", endpoint)
        storage = open_index(f"s3://bucket/index?endpoint={endpoint}", cache=tmp_path).storage
        version = storage.version()
        storage.write_manifest(b"first", version)
        with pytest.raises(IndexBusy):
            storage.write_manifest(b"second", version)
        server.shutdown()
    assert server.data == b"first"
