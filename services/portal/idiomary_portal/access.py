"""What a request may see. The portal only passes each visitor's token on, to the searcher's own checks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from starlette.requests import HTTPConnection

from idiomary.engine.answerer import Answerer
from idiomary.engine.interface import Queries
from idiomary.errors import PermissionDenied, Unauthenticated
from idiomary.rpc.client import Client
from idiomary.serving.access import Tokens, bearer

COOKIE = "idiomary_token"

Backend = Callable[[str], Answerer]  # from a token, which may be empty, to what it may see


@dataclass(frozen=True)
class Access:
    backend: Backend
    visitor_token: str = ""  # for whoever brings none

    def engine(self, request: HTTPConnection) -> Answerer:
        token = bearer(request.headers.get("authorization")) or request.cookies.get(COOKIE)
        return self.backend(token or self.visitor_token)


def admit(engine: Queries) -> None:
    """Raise what any query would, such as Unauthenticated, by making the cheapest one."""
    engine.complete("")


def embedded(engine: Answerer, tokens: Tokens) -> Backend:
    return lambda token: tokens.check(token).limit(engine)


def remote(client: Client, *, exposed: bool) -> Backend:
    """An `exposed` portal must not open to the network a searcher that trusts whoever can reach it."""

    @cache
    def require_guard() -> None:
        try:
            admit(client.with_token(""))
        except Unauthenticated:
            return
        raise PermissionDenied("the portal is not on loopback, so its searcher must be given --tokens")

    def backend(token: str) -> Answerer:
        if exposed:
            require_guard()
        return client.with_token(token)

    return backend
