"""Metrics and probes over plain HTTP, for Prometheus and a kubelet, whose gRPC probes cannot speak TLS."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from http import HTTPStatus

from prometheus_client import MetricsHandler

from idiomary.serving.plain_http import QuietHandler, serving_http
from idiomary.serving.settings import Address


def monitoring(address: Address, is_ready: Callable[[], bool]) -> AbstractContextManager[Address]:
    """Serve /metrics, /livez and /readyz during the block."""

    class Handler(QuietHandler, MetricsHandler):
        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                return super().do_GET()
            probes = {"/livez": True, "/readyz": is_ready()}
            status = HTTPStatus.OK if probes.get(path) else HTTPStatus.SERVICE_UNAVAILABLE
            self.send_response(status if path in probes else HTTPStatus.NOT_FOUND)
            return self.end_headers()

    return serving_http(address, Handler)
