"""What a searcher and an owner say to each other is private, and neither listens to anyone else."""

import pickle
import select
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace

import psutil
import pytest

from idiomary.serving.channel import GONE
from idiomary.serving.sharding.connecting import OwnerAddress, accept, connect, new_key
from tests.services.launching import until

SECRET = "a line of private source"


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def owner(pool):
    """The address of one that echoes a message, and the future of that message."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        address = OwnerAddress("owner", *listener.getsockname(), new_key())

        def echo():
            with closing(accept(listener.accept()[0], address.key)) as channel:
                channel.send(message := channel.receive())
                return message

        yield address, pool.submit(echo)


def relay(listener, address):
    """Pass one connection on, and return all that crossed it."""
    with listener.accept()[0] as near, socket.create_connection((address.host, address.port)) as far:
        seen = b""
        while data := (sender := select.select([near, far], [], [])[0][0]).recv(1 << 16):
            (far if sender is near else near).sendall(data)
            seen += data
        return seen


def test_the_network_cannot_read_a_message(owner, pool):
    address, _ = owner
    with socket.create_server(("127.0.0.1", 0)) as listener:
        seen = pool.submit(relay, listener, address)
        with closing(connect(replace(address, port=listener.getsockname()[1]))) as channel:
            assert not channel.is_readable(0.1)
            channel.send(SECRET)
            assert channel.receive() == SECRET
        assert len(seen.result()) > 2 * len(SECRET)
        assert SECRET.encode() not in seen.result()


def test_a_searcher_refuses_an_owner_with_another_key(owner):
    with pytest.raises(ssl.SSLCertVerificationError):
        connect(replace(owner[0], key=new_key()))


@pytest.mark.parametrize("caller", ["plain", "anonymous", "another key"])
def test_an_owner_reads_nothing_from_a_caller_without_its_key(owner, caller, tmp_path):
    address, message = owner
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if caller == "another key":
        (tmp_path / "key.pem").write_bytes(new_key())
        context.load_cert_chain(tmp_path / "key.pem")
    plain = socket.create_connection((address.host, address.port))
    with plain if caller == "plain" else context.wrap_socket(plain) as connection:
        with suppress(*GONE):
            connection.sendall(pickle.dumps(SECRET))
        assert isinstance(message.exception(), ssl.SSLError)


SHORT_OF_FILES = """
import pickle, resource, sys
from idiomary.serving.sharding.owner import Owner
address = Owner("owner", "127.0.0.1", 0).address()
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
pickle.dump(address, sys.stdout.buffer)
sys.stdout.flush()
sys.stdin.read()
"""


def test_an_owner_listens_again_after_running_out_of_descriptors():
    command = [sys.executable, "-c", SHORT_OF_FILES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        address = pickle.load(process.stdout)
        connect(address).close()
        with ExitStack() as crowd:
            for _ in range(40):
                crowd.enter_context(socket.create_connection((address.host, address.port)))
            until(lambda: psutil.Process(process.pid).num_fds() == 32)
        connect(address).close()
