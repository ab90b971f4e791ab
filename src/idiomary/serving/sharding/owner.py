"""An owner: a process that runs searchers' steps on its share of their indexes.

A connection begins with a greeting: the searcher's release, and its index's storage. Each later message is a
step or a list of segments to hold, and gets a result or the reason for a failure. A searcher that no longer
waits hangs up, which cancels its step.
"""

import pickle
import secrets
import socket
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from idiomary import __version__, deadlines
from idiomary.errors import Unavailable
from idiomary.serving.sharding import wire
from idiomary.serving.sharding.share import Share
from idiomary.store.index import StoredIndex
from idiomary.store.sharding.steps import Reference

STEP, HOLD = b"s", b"h"  # a message's first byte

_WATCH_SECONDS = 0.2


class Owner:
    def __init__(self, name: str, host: str, port: int) -> None:
        """It serves from now on. Port 0 takes any that is free."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._listener = socket.create_server((host, port), family=family)
        self._address = wire.Address(name, host, self._listener.getsockname()[1], secrets.token_bytes(32))
        self._shares: dict[bytes, Share] = {}  # by greeting
        self._running: dict[Connection, deadlines.Deadline] = {}
        for work in (self._listen, self._watch):
            threading.Thread(target=work, daemon=True).start()

    def address(self) -> wire.Address:
        return self._address

    def _listen(self) -> None:
        while True:
            with suppress(ConnectionError):
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with suppress(*wire.FAILURES), wire.accept(client, self._address.key) as connection:
            greeting = connection.recv_bytes()
            while wire.is_readable(connection, None):
                connection.send_bytes(self._reply(connection, greeting, connection.recv_bytes()))

    def _reply(self, connection: Connection, greeting: bytes, message: bytes) -> bytes:
        self._running[connection] = deadline = deadlines.Deadline()
        try:
            share, kind, content = self._share(greeting), message[:1], message[1:]
            if kind == HOLD:
                share.hold([Reference(*each) for each in pickle.loads(content)])
                return pickle.dumps((share.held, ""))
            with deadlines.within(deadline):
                return pickle.dumps((share.run(content), ""), pickle.HIGHEST_PROTOCOL)
        except Exception as error:
            return pickle.dumps((None, repr(error)))
        finally:
            del self._running[connection]

    def _share(self, greeting: bytes) -> Share:
        if greeting not in self._shares:
            release, storage = pickle.loads(greeting)
            if release != __version__:  # a step of the same name might give another result
                raise Unavailable(f"it runs release {__version__}, and the searcher {release}")
            self._shares.setdefault(greeting, Share(StoredIndex(storage)))
        return self._shares[greeting]

    def _watch(self) -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            for connection, deadline in self._running.copy().items():
                with suppress(OSError, ValueError):  # its step has just ended, and it was closed
                    if wire.is_readable(connection, 0):
                        deadline.cancel()
            for share in self._shares.copy().values():
                share.drop_unused()
