"""How a searcher reaches an owner: directly, over mutual TLS.

A search takes a few dozen round trips. One through Ray costs 3.5 ms and one through gRPC 0.65 ms, which is
why Ray only starts the owners and hands out their keys. Each owner makes its own key and a self-signed
certificate. Both ends present that certificate and trust no other, so there is nothing to configure.
Whoever has the key can run code, as with Ray's token.
"""

import socket
import ssl
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from tempfile import NamedTemporaryFile

from idiomary.errors import needs_extra
from idiomary.serving.channel import Channel

SILENT_SECONDS = 5  # after which the other end counts as gone


@dataclass(frozen=True)
class OwnerAddress:
    name: str  # by which segments are dealt; an owner that restarts keeps it
    host: str
    port: int
    key: bytes = field(repr=False)


def new_key() -> bytes:
    """A private key and its certificate, as PEM. It ends with its owner, so it needs no expiry."""
    with needs_extra("cluster"):
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=owner")
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), datetime(2000, 1, 1), datetime(9999, 1, 1)
    ).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return private + certificate.public_bytes(Encoding.PEM)


def connect(address: OwnerAddress) -> Channel:
    """A read or a write that stalls fails, so wait for a reply with `is_readable`."""
    plain = socket.create_connection((address.host, address.port), SILENT_SECONDS)
    return _secured(plain, address.key, is_owner=False)


def accept(client: socket.socket, key: bytes) -> Channel:
    """Only a caller that has shown the key may stay silent."""
    client.settimeout(SILENT_SECONDS)
    channel = _secured(client, key, is_owner=True)
    channel.socket.settimeout(None)
    return channel


def _secured(plain: socket.socket, key: bytes, *, is_owner: bool) -> Channel:
    with plain:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        plain.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        return Channel(_context(key, is_owner).wrap_socket(plain, server_side=is_owner))


@lru_cache(maxsize=256)
def _context(key: bytes, is_owner: bool) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if is_owner else ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname, context.verify_mode = False, ssl.CERT_REQUIRED
    if is_owner:
        context.num_tickets = 0  # a session ticket would make the channel readable, as if a reply had come
    with NamedTemporaryFile(buffering=0) as file:  # `ssl` reads keys only from files
        file.write(key)
        context.load_cert_chain(file.name)
        context.load_verify_locations(file.name)
    return context
