import pytest

from idiomary.errors import IdiomaryError
from idiomary.rpc.access import Tokens
from idiomary.rpc.channels import Peer
from idiomary.rpc.server import Server


def test_a_bug_is_logged_and_not_sent(caplog):
    class Broken:
        def status(self, request, permissions):
            raise KeyError("an inner detail")

    server = Server(capacity=1, timeout=60)
    server.add("StatusService", Broken(), Tokens())
    peer = Peer(f"127.0.0.1:{server.start('127.0.0.1:0', None)}")
    try:
        for _ in range(2):  # the first gave its place back
            with pytest.raises(IdiomaryError, match=r"^the server failed; .* request \w+$"):
                peer.call("StatusService", "Status")
    finally:
        server.stop(0)
    assert "KeyError: 'an inner detail'" in caplog.text
