"""Pickled messages over a socket. Reading a pickle runs code, so the other end must be trusted."""

import pickle
import select
import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

GONE = (OSError, EOFError, pickle.UnpicklingError)  # what a channel raises once its other end is closed


class Channel:
    """A socket pair's channel also carries descriptors, but never while a message is under way."""

    def __init__(self, connection: socket.socket) -> None:
        self.socket, self._reader = connection, connection.makefile("rb")

    @staticmethod
    def inherited(descriptor: int) -> "Channel":
        return Channel(socket.socket(fileno=descriptor))

    def open(self) -> "Channel":
        """A further channel to the other process. If that has gone, the new channel's first use fails."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):
            self.send_descriptors(theirs.fileno())
        return Channel(ours)

    def accept(self) -> Iterator["Channel"]:
        """Those that the other process opens, until it closes this one."""
        with suppress(*GONE):
            while (descriptor := self.receive_descriptor()) is not None:
                yield Channel.inherited(descriptor)

    def send(self, message: object) -> None:
        self.socket.sendall(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def is_readable(self, seconds: float) -> bool:
        """Whether the other end sends or hangs up in this time. What `receive` read ahead does not count."""
        poll = select.poll()
        poll.register(self.socket, select.POLLIN)
        return bool(poll.poll(1000 * seconds))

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

    def hang_up(self) -> None:
        """Unlike `close`, this also ends another thread's wait for a message."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self.socket.close()
