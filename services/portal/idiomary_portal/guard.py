"""What every request goes through: the Host and Origin checks, security headers, the log and metrics.

A load balancer's probes are answered before all that, since they name the portal by its IP address.
"""

import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from prometheus_client import Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from idiomary import deadlines
from idiomary.rpc import calls
from idiomary.serving.logs import log
from idiomary_portal.access import CALLER
from idiomary_portal.discovery import challenge
from idiomary_portal.sign_on import SignOn

LOOPBACK = ("localhost", "127.0.0.1", "::1")

_SECONDS = Histogram("idiomary_http_seconds", "Time to answer an HTTP request", ["route", "status"])
_UNCACHED = {"cache-control": "no-store"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # addresses hold queries and code
    "x-content-type-options": "nosniff",
}


@dataclass
class Guard:
    app: ASGIApp
    hosts: Collection[str]  # the names that the portal goes by; empty for any
    timeout: float
    is_ready: Callable[[], bool]
    sign_on: SignOn | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        if scope["path"] in ("/livez", "/readyz"):
            is_well = scope["path"] == "/livez" or self.is_ready()
            return await PlainTextResponse("", 200 if is_well else 503, _UNCACHED)(scope, receive, send)
        headers, start, status = Headers(scope=scope), time.monotonic(), 500
        call = calls.Call(headers.get(calls.REQUEST_ID, ""), self.timeout)

        async def send_guarded(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                # Static addresses change with their content. Anything else is one token's view of the code,
                # and Back shows a stored page without asking, even after signing out.
                lasting = scope["path"].startswith("/static/") and status == 200
                caching = "max-age=31536000, immutable" if lasting else "no-store"
                extra = {"cache-control": caching, calls.REQUEST_ID: call.id}
                if status == 401:
                    extra["www-authenticate"] = challenge(self.sign_on, Request(scope))
                MutableHeaders(scope=message).update(_HEADERS | extra)
            await send(message)

        with deadlines.within(call):
            try:
                return await (self._refusal(headers) or self.app)(scope, receive, send_guarded)
            finally:
                took, route = time.monotonic() - start, getattr(scope.get("route"), "path", "")
                _SECONDS.labels(route, status).observe(took)
                # Log the route, because the address holds the user's query.
                level = logging.DEBUG if route == "/static" else logging.INFO
                caller = scope.get(CALLER, "")
                log("request", level, caller=caller, route=route, status=status, seconds=round(took, 4))

    def _refusal(self, headers: Headers) -> ASGIApp | None:
        """Any web page can send requests to loopback, and by DNS rebinding read the answers too."""
        host, origin = headers.get("host", ""), headers.get("origin")
        if self.hosts and _name(f"//{host}") not in self.hosts:
            return PlainTextResponse("The portal does not go by this name: it is not in --allow-host.", 421)
        is_known = origin is None or (self.sign_on and origin == self.sign_on.portal_url)
        if not is_known and str(origin).lower().partition("://")[2] != host.lower():
            return PlainTextResponse("The portal does not answer pages of another origin.", 403)
        return None


def _name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
