"""Run an ASGI application beside a process's other work."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from idiomary.errors import InvalidRequest, Unavailable
from idiomary.serving.access import MAX_TOKEN_LENGTH
from idiomary.serving.settings import Address

# Idle connections are kept longer than load balancers keep theirs, which is 600 s for Google's. Otherwise a
# balancer could send a request on a connection that is closing.
_KEEP_ALIVE_SECONDS = 620


@contextmanager
def serving(app: ASGIApp, address: Address, **settings: Any) -> Iterator[int]:
    """Serve during the block, which gets the port. `settings` are uvicorn's."""
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, proxy_headers=False, ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS, h11_max_incomplete_event_size=2 * MAX_TOKEN_LENGTH,
        **settings,
    )  # fmt: skip
    try:
        listener = socket.create_server(address, family=address.family)
    except OSError as error:
        raise InvalidRequest(f"cannot listen on {address}: {error.strerror}") from error
    # Connections inherit this. Without it, each response's body waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    server, port = uvicorn.Server(config), listener.getsockname()[1]
    thread = threading.Thread(target=server.run, args=([listener],), name="portal", daemon=True)
    with listener:
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise Unavailable("the portal did not start; its log says why")
            time.sleep(0.01)
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join()
