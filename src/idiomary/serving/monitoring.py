"""Metrics and probes over plain HTTP, for Prometheus and a kubelet, whose gRPC probes cannot speak TLS."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Any

from prometheus_client import MetricsHandler

from idiomary.errors import InvalidRequest
from idiomary.serving.settings import Address


@contextmanager
def monitoring(address: Address, is_ready: Callable[[], bool]) -> Iterator[int]:
    """Serve /metrics, /livez and /readyz during the block, which gets the port."""

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                return super().do_GET()
            probes = {"/livez": True, "/readyz": is_ready()}
            status = HTTPStatus.OK if probes.get(path) else HTTPStatus.SERVICE_UNAVAILABLE
            self.send_response(status if path in probes else HTTPStatus.NOT_FOUND)
            return self.end_headers()

        def log_message(self, format: str, *arguments: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        address_family = address.family

    try:
        server = Server(address, Handler)
    except OSError as error:
        raise InvalidRequest(f"cannot listen on {address}: {error.strerror}") from error
    with server:
        threading.Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
