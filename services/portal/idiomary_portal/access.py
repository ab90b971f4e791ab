"""What a request may see. The portal passes each visitor's token or session on, to the searcher's checks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from starlette.requests import HTTPConnection

from idiomary.engine.interface import Queries
from idiomary.errors import IdiomaryError, PermissionDenied, Unauthenticated
from idiomary.rpc.client import Client
from idiomary.serving.access import MAX_TOKEN_LENGTH, Limited, Tokens, bearer
from idiomary.serving.sign_on.sessions import User
from idiomary_portal import cookies
from idiomary_portal.messages import ForVisitors, plainly
from idiomary_portal.sign_on import SignOn

COOKIE = "idiomary_token"
CALLER = "idiomary.caller"  # in a request's scope, for the log

Backend = Callable[[str], Queries]  # from a token, which may be empty, to what it may see


@dataclass(frozen=True)
class Access:
    backend: Backend
    visitor_token: str = ""  # for whoever brings none
    sign_on: SignOn | None = None

    def engine(self, request: HTTPConnection) -> Queries:
        engine = self.engine_for(token_of(request) or self.visitor_token)
        if isinstance(engine.engine, Limited):
            request.scope[CALLER] = engine.engine.permissions.name
        elif user := self.user(request):  # only the searcher knows the names of other tokens
            request.scope[CALLER] = user.log_name
        return engine

    def engine_for(self, token: str) -> ForVisitors:
        # No other could go into a cookie, or on to a searcher.
        if not (token.isascii() and token.isprintable()):
            raise Unauthenticated("a token has only printable ASCII characters; copy it again")
        if len(token) > MAX_TOKEN_LENGTH:
            raise Unauthenticated(f"a token may have at most {MAX_TOKEN_LENGTH:,} characters")
        with plainly():
            return ForVisitors(self.backend(token))

    def user(self, request: HTTPConnection) -> User | None:
        """Who has signed on, to be named. What they may see is the backend's decision."""
        with suppress(IdiomaryError):
            return self.sign_on.users.identify(token_of(request)) if self.sign_on else None
        return None


def token_of(request: HTTPConnection) -> str:
    return bearer(request.headers.get("authorization")) or cookies.read(request, COOKIE)


def admit(engine: Queries) -> None:
    """Raise what any query would, such as Unauthenticated, by making the cheapest one."""
    engine.complete("")


def embedded(engine: Queries, tokens: Tokens) -> Backend:
    return lambda token: tokens.check(token).limit(engine)


def remote(client: Client, *, exposed: bool) -> Backend:
    """A portal that is `exposed` to users must not show them a searcher that trusts whoever reaches it."""

    @cache
    def require_guard() -> None:
        try:
            admit(client.with_token(""))
        except Unauthenticated:
            return
        raise PermissionDenied("the portal's searcher lets anyone in; it needs --tokens or --oidc-issuer")

    def backend(token: str) -> Queries:
        if exposed:
            require_guard()
        return client.with_token(token)

    return backend
