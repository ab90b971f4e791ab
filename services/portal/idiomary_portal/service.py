"""The portal: a web page, a JSON API and MCP over HTTP."""

import logging
import ssl
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import idiomary
from idiomary.errors import InvalidRequest, needs_extra
from idiomary.serving.engines import warm_up
from idiomary.serving.flags import add_load_flags, add_tokens_flag
from idiomary.serving.logs import log
from idiomary.serving.process import Process
from idiomary.serving.queueing import Queued
from idiomary.serving.settings import Address, address, positive

if TYPE_CHECKING:
    from idiomary_portal.access import Backend
    from idiomary_portal.sign_on import SignOn


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--http",
        type=address,
        default="127.0.0.1:8080",
        metavar="HOST:PORT",
        help="where to serve the portal",
    )
    add(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name that it goes by; repeatable"
    )
    add("--visitor-token", default="", metavar="TOKEN", help="the token for visitors who bring none")
    add("--oidc-client-id", metavar="ID", help="what the sign-on provider calls the portal")
    add("--oidc-client-secret", default="", metavar="SECRET", help="its secret, unless it is a public client")
    add("--oidc-scope", action="append", default=[], metavar="NAME", help="one to ask for; repeatable")
    add("--session-seconds", type=positive, default=8 * 3600, metavar="N", help="how long a sign-on lasts")
    # If a searcher shares the process, it has already added the flags for its index.
    if parser.get_default("index") is None:
        add("--server", metavar="HOST:PORT", help="the searchers; without it, open the index in process")
        add("--index", default=".idiomary", metavar="DIR", help="the index's folder")
        add_load_flags(parser, threads=4)
        add_tokens_flag(parser)


def start(process: Process) -> None:
    with needs_extra("portal"):
        from idiomary_portal.access import Access
        from idiomary_portal.app import create_app
        from idiomary_portal.guard import LOOPBACK
        from idiomary_portal.server import serving

    options, tls = process.options, _tls(process.options) if process.tls else {}
    hosts = {name.lower() for name in options.allow_host}
    if options.portal_url and (hosts or options.visitor_token or options.http.is_loopback):
        hosts.add(urlsplit(options.portal_url).hostname)  # otherwise it answers to any name already
    if options.http.is_loopback:
        hosts |= {*LOOPBACK, options.http.host}
    elif options.visitor_token and not hosts:
        # By DNS rebinding, any site that a visitor opens could read what that token may.
        raise InvalidRequest(f"{options.http} is not loopback, so --visitor-token needs --allow-host")
    elif not tls:
        log("tokens and code leave the portal unencrypted, unless a proxy adds TLS", logging.WARNING)
    sign_on = _sign_on(process)
    access = Access(_backend(process), options.visitor_token, sign_on)
    app = create_app(access, hosts, options.timeout_seconds, lambda: process.ready)

    @contextmanager
    def listening() -> Iterator[None]:
        with serving(app, options.http, timeout_graceful_shutdown=options.grace_seconds, **tls) as port:
            log("portal", url=f"{'https' if tls else 'http'}://{Address(options.http.host, port)}")
            yield

    process.run_beside(listening())


def _sign_on(process: Process) -> "SignOn | None":
    from idiomary_portal.sign_on import SignOn

    options, users = process.options, process.tokens.users
    if not (users or options.oidc_client_id):
        return None
    if not (users and users.sessions and options.portal_url and options.oidc_client_id):
        raise InvalidRequest(
            "for sign-on the portal needs --oidc-issuer, --oidc-client-id, --portal-url and --session-secret"
        )
    return SignOn(
        users,
        users.sessions,
        options.portal_url,
        options.oidc_client_id,
        options.oidc_client_secret,
        [scope for scopes in options.oidc_scope for scope in scopes.split()],
        options.session_seconds,
    )


def _backend(process: Process) -> "Backend":
    from idiomary_portal.access import embedded, remote

    options = process.options
    exposed = bool(options.oidc_issuer) or not (options.http.is_loopback or options.tls_client_ca)
    if not process.engine and options.server:
        if options.tokens:
            raise InvalidRequest("with --server, the searcher checks the tokens; give --tokens to it instead")
        files = {name: getattr(options, name) for name in ("tls_ca", "tls_cert", "tls_key") if options.tls_ca}
        return remote(idiomary.connect(options.server, **files), exposed=exposed)
    if exposed and not process.tokens.required:
        raise InvalidRequest(
            f"{options.http} is not loopback, so visitors must be authenticated; "
            "give --tokens or --oidc-issuer"
        )
    if process.engine:
        return embedded(process.engine, process.tokens)
    warm_up("cpu")
    from idiomary.engine.embedded import Engine  # a portal that is only a client does without these
    from idiomary.store.opening import open_index

    engine = Engine(open_index(options.index, detached=True))
    process.follower.engines.append(engine)
    return embedded(Queued(engine, threads=options.threads, queue=options.queue), process.tokens)


def _tls(options: Namespace) -> dict[str, Any]:
    """Uvicorn's settings."""
    return {
        "ssl_certfile": options.tls_cert,
        "ssl_keyfile": options.tls_key,
        "ssl_ca_certs": options.tls_client_ca,
        "ssl_cert_reqs": ssl.CERT_REQUIRED if options.tls_client_ca else ssl.CERT_NONE,
    }
