"""The pages, the JSON API and MCP as one ASGI application."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import cast

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from idiomary_portal import api, discovery, pages
from idiomary_portal.access import Access, admit
from idiomary_portal.disconnects import CancelOnDisconnect
from idiomary_portal.guard import Guard
from idiomary_portal.rendering import STATIC
from idiomary_portal.statuses import json_failure
from idiomary_portal.tools import mcp_server

_MAX_BODY_BYTES = 1 << 20


def create_app(
    access: Access, hosts: Collection[str], timeout: float, is_ready: Callable[[], bool]
) -> ASGIApp:
    tools = mcp_server(lambda call: access.engine(cast(Request, call.request_context.request)))
    # Stateless, so that any replica can answer. `Guard` checks Host and Origin, for every route alike.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp = tools.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
    app = Starlette(
        routes=[
            *pages.routes(access),
            *api.routes(access),
            *(discovery.routes(access.sign_on) if access.sign_on else []),
            Route(discovery.MCP, _Admitted(mcp, access), methods=["POST"]),
            Mount("/static", StaticFiles(directory=STATIC)),
        ],
        exception_handlers={404: partial(pages.missing, access)},
        lifespan=mcp.router.lifespan_context,
        max_body_size=_MAX_BODY_BYTES,
    )
    return Guard(CancelOnDisconnect(app), hosts, timeout, is_ready, access.sign_on)


@dataclass
class _Admitted:
    """MCP clients look for a refused token in the HTTP status, and not in a tool's answer."""

    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        try:
            await run_in_threadpool(lambda: admit(self.access.engine(Request(scope))))
        except Exception as error:
            app = json_failure(error)
        await app(scope, receive, send)
