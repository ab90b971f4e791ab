"""An owner: a process that runs searchers' steps on its share of their indexes.

A connection begins with a greeting: the searcher's release, and its index's storage. Each later message is a
step or a list of segments to hold, and gets a result or the reason for a failure. A searcher that no longer
waits hangs up, which cancels its step.
"""

import pickle
import socket
import threading
import time
from contextlib import closing, suppress
from socketserver import ThreadingTCPServer
from typing import Any

from idiomary import __version__, deadlines
from idiomary.errors import Unavailable
from idiomary.serving.channel import GONE, Channel
from idiomary.serving.sharding.connecting import OwnerAddress, accept, new_key
from idiomary.serving.sharding.share import Share
from idiomary.store.index import StoredIndex

STEP, HOLD = "step", "hold"  # the kinds of message

_WATCH_SECONDS = 0.2


class Owner:
    def __init__(self, name: str, host: str, port: int) -> None:
        """It serves from now on. Port 0 takes any that is free."""

        class Listener(ThreadingTCPServer):
            address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
            allow_reuse_address, daemon_threads, request_queue_size = True, True, 128

        serve: Any = self._serve  # in place of a handler class
        listener = Listener((host, port), serve)
        self._address = OwnerAddress(name, host, listener.server_address[1], new_key())
        self._shares: dict[bytes, Share] = {}  # by greeting
        self._running: dict[Channel, deadlines.Deadline] = {}
        for work in (listener.serve_forever, self._watch):
            threading.Thread(target=work, daemon=True).start()

    def address(self) -> OwnerAddress:
        return self._address

    def _serve(self, client: socket.socket, *_: object) -> None:
        with suppress(*GONE), closing(accept(client, self._address.key)) as channel:
            greeting = channel.receive()
            while True:
                kind, content = channel.receive()
                try:
                    channel.send((self._answer(channel, self._share(greeting), kind, content), ""))
                except Exception as error:
                    channel.send((None, repr(error)))

    def _answer(self, channel: Channel, share: Share, kind: str, content: Any) -> object:
        if kind == HOLD:
            share.hold(content)
            return share.held
        self._running[channel] = deadline = deadlines.Deadline()
        try:
            with deadlines.within(deadline):
                return share.run(content)
        finally:
            del self._running[channel]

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
            for channel, deadline in self._running.copy().items():
                with suppress(OSError, ValueError):  # its step has just ended, and it was closed
                    if channel.is_readable(0):
                        deadline.cancel()
            for share in self._shares.copy().values():
                share.drop_unused()
