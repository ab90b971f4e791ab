"""The HTTP server that code hosts tell of pushes.

A delivery is only a hint. It can have a repository that the indexer already follows read again, from the
address that the indexer has for it. Nothing in it is fetched or stored.
"""

import logging
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from http import HTTPStatus
from typing import Any

from idiomary.errors import InvalidRequest
from idiomary.serving.bugs import public_error
from idiomary.serving.logs import log
from idiomary.serving.plain_http import QuietHandler, serving_http
from idiomary.serving.settings import Address
from idiomary_indexer.pushes import Push, is_genuine, read_push

PATH = "/webhook"
MAX_BODY_BYTES = 25 << 20  # the most that GitHub sends
# A body is held before its signature can be checked, so only a few large ones are read at a time.
_LARGE_BODY_BYTES, _LARGE_AT_ONCE = 256 << 10, 4


@contextmanager
def receiving(
    address: Address, secrets: Sequence[str], tls: ssl.SSLContext | None, accept: Callable[[Push], str]
) -> Iterator[None]:
    """Serve during the block. `accept` returns the id of the operation that will follow a push, or ""."""
    handler = partial(_Handler, secrets, accept, threading.Semaphore(_LARGE_AT_ONCE))
    with serving_http(address, handler, tls) as taken:
        log("webhook", url=f"{'https' if tls else 'http'}://{taken}{PATH}")
        yield


class _Handler(QuietHandler):
    def __init__(
        self, secrets: Sequence[str], accept: Callable[[Push], str], large: threading.Semaphore, *request: Any
    ) -> None:
        self._secrets, self._accept, self._large_bodies = secrets, accept, large
        super().__init__(*request)  # which handles it

    def do_GET(self) -> None:
        self._reply(*((HTTPStatus.OK, "ok") if self.path == "/healthz" else self._elsewhere()))

    def do_POST(self) -> None:
        status, text = self._receive()
        if status >= HTTPStatus.BAD_REQUEST:
            log("webhook refused", logging.WARNING, status=status, reason=text, peer=self.client_address[0])
        self._reply(status, text)

    def _receive(self) -> tuple[HTTPStatus, str]:
        if self.path.partition("?")[0].rstrip("/") != PATH:
            return self._elsewhere()
        length = str(self.headers.get("Content-Length", ""))
        if not (length.isascii() and length.isdigit()):
            return HTTPStatus.LENGTH_REQUIRED, "the request needs a Content-Length"
        if len(length) > 20 or int(length) > MAX_BODY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body is over {MAX_BODY_BYTES >> 20} MiB"
        end = time.monotonic() + self.timeout
        with self._large_bodies if int(length) > _LARGE_BODY_BYTES else nullcontext():
            body = bytearray()
            while (missing := int(length) - len(body)) > 0:
                if time.monotonic() > end or not (more := self.rfile.read1(missing)):
                    return HTTPStatus.REQUEST_TIMEOUT, "the body did not arrive whole and in time"
                body += more
            return self._deliver(bytes(body))

    def _deliver(self, body: bytes) -> tuple[HTTPStatus, str]:
        if not is_genuine(self.headers, body, self._secrets):
            return HTTPStatus.UNAUTHORIZED, "the signature is missing or wrong; check the webhook's secret"
        try:
            push = read_push(self.headers, body)
        except InvalidRequest as error:
            return HTTPStatus.BAD_REQUEST, str(error)
        if not push:
            return HTTPStatus.OK, "ignored: not a push"
        try:
            operation = self._accept(push)
        except Exception as error:  # Its text may name other repositories, and the host shows the answer.
            log("push not accepted", logging.ERROR, reason=str(public_error(error)))
            return HTTPStatus.SERVICE_UNAVAILABLE, "the indexer cannot take it now; its log says why"
        if not operation:
            return HTTPStatus.OK, "ignored: this repository or branch is not indexed"
        log("push accepted", repository=push.path, operation=operation)
        return HTTPStatus.ACCEPTED, f"operation {operation}"

    def _elsewhere(self) -> tuple[HTTPStatus, str]:
        return HTTPStatus.NOT_FOUND, f"send webhooks by POST to {PATH}"

    def _reply(self, status: HTTPStatus, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body := f"{text}\n".encode())))
        self.end_headers()
        self.wfile.write(body)
