"""How a searcher talks to an owner: pickles, on a connection that both have proved their key on.

A search takes a few dozen round trips. One through Ray costs 3.5 ms and one through gRPC 0.65 ms, which is
why Ray only starts the owners and hands out their keys. Whoever has a key can run code, as with Ray's token.
"""

import io
import pickle
import select
import socket
import struct
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import Any

from idiomary.store.segment import Segment
from idiomary.store.sharding.segments import RemoteSegment
from idiomary.store.sharding.steps import Reference

FAILURES = (OSError, EOFError, AuthenticationError)
SILENT_SECONDS = 5  # after which the other end counts as gone


@dataclass(frozen=True)
class Address:
    name: str  # by which segments are dealt; an owner that restarts keeps it
    host: str
    port: int
    key: bytes = field(repr=False)


def connect(address: Address) -> Connection:
    return _proved(
        socket.create_connection((address.host, address.port), SILENT_SECONDS),
        address.key,
        (answer_challenge, deliver_challenge),
    )


def accept(client: socket.socket, key: bytes) -> Connection:
    return _proved(client, key, (deliver_challenge, answer_challenge))


def _proved(end: socket.socket, key: bytes, proofs: tuple[Callable[..., None], ...]) -> Connection:
    """A read or a write that stalls fails, so the wait for a whole message is `is_readable`."""
    end.setblocking(True)
    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    end.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
        end.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", SILENT_SECONDS, 0))
    connection = Connection(end.detach())
    for prove in proofs:
        prove(connection, key)
    return connection


def is_readable(connection: Connection, seconds: float | None) -> bool:
    """As `connection.poll`, which takes ten times as long."""
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(None if seconds is None else 1000 * seconds))


_segment_of: ContextVar[Callable[[Reference], Segment]] = ContextVar("segment_of")


def _arrive(*fields: Any) -> Segment:
    return _segment_of.get()(Reference(*fields))


def encode(message: object) -> bytes:
    """Segments travel by name."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {
        Reference: lambda reference: (_arrive, tuple(reference)),
        RemoteSegment: lambda segment: (_arrive, tuple(segment.reference)),
    }
    pickler.dump(message)
    return buffer.getvalue()


def decode(data: bytes, segment_of: Callable[[Reference], Segment]) -> Any:
    previous = _segment_of.set(segment_of)
    try:
        return pickle.loads(data)
    finally:
        _segment_of.reset(previous)
