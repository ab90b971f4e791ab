"""A headless service without a ready pod has a name with no addresses."""

from contextlib import ExitStack

import pytest
from dnslib import QTYPE, RCODE, RR, A
from dnslib.server import DNSLogger, DNSServer
from servers import eventually

from idiomary.engine.embedded import Engine
from idiomary.errors import Unavailable
from idiomary.rpc.channels import Peer
from idiomary.serving.access import Tokens
from idiomary.serving.server import Server
from idiomary.serving.status import Status


class Names:
    def __init__(self, hosts):
        self.hosts, self.lookups = hosts, 0

    def resolve(self, request, _):
        reply, hosts = request.reply(), self.hosts
        reply.header.rcode = RCODE.NOERROR if hosts else RCODE.NXDOMAIN
        if request.q.qtype == QTYPE.A:
            reply.add_answer(*(RR(request.q.qname, rdata=A(host)) for host in hosts))
            self.lookups += 1
        return reply


@pytest.mark.parametrize("had_a_pod", [False, True])
def test_the_first_call_after_a_pod_is_ready_finds_it(had_a_pod, write, tmp_path):
    engine = Engine(tmp_path / "index")
    engine.index(write({"a.py": "len(a)\n"}), embeddings=False)
    with ExitStack() as cleanup:

        def pod(address):
            server = Server(4, 60)
            server.add("StatusService", Status(engine), Tokens())
            port = server.start(address, None)
            server.set_ready(True)
            cleanup.callback(server.stop, 0)
            return server, port

        names = Names(["127.0.0.1"])
        dns = DNSServer(names, address="127.0.0.1", port=0, logger=DNSLogger(logf=lambda _: None))
        dns.start_thread()
        cleanup.callback(dns.stop)
        first, port = pod("127.0.0.1:0")
        peer = Peer(f"dns://127.0.0.1:{dns.server.server_address[1]}/pods.test.:{port}", timeout=30)
        if had_a_pod:
            assert peer.call("StatusService", "Status").repositories
        names.hosts = []
        first.stop(0)
        with pytest.raises(Unavailable):
            peer.call("StatusService", "Status")
        # After four more lookups in vain, gRPC waits several seconds before the next.
        goal = names.lookups + 4
        eventually(lambda: names.lookups >= goal, 60)
        pod(f"127.0.0.2:{port}")
        names.hosts = ["127.0.0.2"]
        assert peer.call("StatusService", "Status").repositories
