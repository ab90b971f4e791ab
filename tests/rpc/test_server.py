from contextlib import ExitStack, contextmanager
from functools import partial
from types import SimpleNamespace

import pytest

from idiomary.errors import IdiomaryError
from idiomary.rpc.channels import Peer
from idiomary.rpc.v1.status_pb2 import StatusResponse
from idiomary.serving.access import Tokens
from idiomary.serving.server import Server
from tests.services.launching import until
from tests.services.workload import load


@contextmanager
def serving(status, capacity=64):
    """A server with this handler of `Status`. Gives its address, and drains at the block's end."""
    server = Server(capacity, timeout=60)
    server.add("StatusService", SimpleNamespace(status=status), Tokens())
    yield f"127.0.0.1:{server.start('127.0.0.1:0', None)}"
    server.stop(60)


def test_a_bug_is_logged_and_not_sent(caplog):
    with serving(lambda *_: {}["an inner detail"], capacity=1) as address:
        for _ in range(2):  # the first gave its place back
            with pytest.raises(IdiomaryError, match=r"^the server failed; .* request \w+$"):
                Peer(address).call("StatusService", "Status")
    assert "KeyError: 'an inner detail'" in caplog.text


@pytest.mark.parametrize("attempt", range(8))  # about one drain in three meets a call that has just arrived
def test_a_replica_that_drains_under_load_costs_no_call(attempt):
    with serving(lambda *_: StatusResponse(model="stays")) as stays, ExitStack() as draining:
        leaves = draining.enter_context(serving(lambda *_: StatusResponse(model="leaves")))
        with load(partial(Peer(f"ipv4:{stays},{leaves}").call, "StatusService", "Status"), 16) as more:
            until(lambda: len({answer.model for answer in more(50).copy()}) == 2)
            draining.close()
            assert more(50)[-1].model == "stays"
