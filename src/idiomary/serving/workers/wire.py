"""What passes between a server and a worker, over socket pairs that no other process can reach."""

import pickle
import socket
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from idiomary.engine.requests import Request
from idiomary.errors import IdiomaryError

if TYPE_CHECKING:
    from idiomary.engine.embedded import Engine
    from idiomary.serving.process import Process
    from idiomary.store.index import StoredIndex

GONE = (OSError, EOFError, pickle.UnpicklingError)  # what a channel raises once its other end is closed


class Setup(NamedTuple):
    """The first message. Settings hold secrets, so they are not passed as arguments."""

    name: str
    options: Namespace
    make_engine: Callable[["Process", "StoredIndex"], "Engine"]


class Query(NamedTuple):
    request: Request[Any]
    call_id: str
    seconds: float | None


class Reply(NamedTuple):
    outcome: Any | IdiomaryError
    stages: list[tuple[str, float]]  # for the server's metrics


class Channel:
    """Carries pickled messages, or descriptors. One that carries both must not have both under way."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket, self._reader = connection, connection.makefile("rb")

    def send(self, message: object) -> None:
        self.socket.sendall(pickle.dumps(message))

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def send_descriptors(self, *descriptors: int) -> None:
        socket.send_fds(self.socket, [b"."], descriptors)

    def receive_descriptor(self) -> int | None:
        """None if the other end sent none."""
        mark, descriptors, _, _ = socket.recv_fds(self.socket, 1, 1)
        if not mark:
            raise EOFError
        return descriptors[0] if descriptors else None

    def stop_sending(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._reader.close()
        self.socket.close()
