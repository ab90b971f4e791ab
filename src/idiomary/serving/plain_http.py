"""The standard library's HTTP server, for the small ports that must work without the portal's packages."""

import logging
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from idiomary.errors import InvalidRequest
from idiomary.serving.logs import log
from idiomary.serving.settings import Address


class QuietHandler(BaseHTTPRequestHandler):
    timeout = 10  # seconds for each read. Code hosts and probes wait no longer for an answer

    def log_message(self, format: str, *arguments: Any) -> None:
        """Its lines would not be JSON, as the rest of the log is."""


@contextmanager
def serving_http(
    address: Address, handler: Callable[..., QuietHandler], tls: ssl.SSLContext | None = None
) -> Iterator[Address]:
    """Serve during the block, which gets the address with the port that was taken."""

    class Server(ThreadingHTTPServer):
        address_family, request_queue_size = address.family, 128

        def handle_error(self, *_: Any) -> None:
            log("connection lost", logging.DEBUG, port=self.server_port)

    try:
        server = Server(address, handler)
    except OSError as error:
        raise InvalidRequest(f"cannot listen on {address}: {error.strerror}") from error
    if tls:  # The handshake is left to each request's thread, so that a silent caller holds up no other.
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    with server:
        threading.Thread(target=server.serve_forever, name="http", daemon=True).start()
        try:
            yield Address(address.host, server.server_port)
        finally:
            server.shutdown()
