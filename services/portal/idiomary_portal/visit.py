"""What a view knows of its request, and the frame that it is shown in."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from idiomary.engine.answers import InOneLanguage
from idiomary.engine.interface import Queries
from idiomary.errors import InvalidRequest, Unavailable
from idiomary.serving.sign_on.sessions import User
from idiomary_portal import cookies
from idiomary_portal.access import COOKIE, Access
from idiomary_portal.links import Links
from idiomary_portal.rendering import render

_KEPT = ("q", "read", "code", "method", "idiom", "possible", "lang")  # when a filter or the page changes


@dataclass
class Visit:
    """One request for a page."""

    request: Request
    access: Access
    form: Mapping[str, str]

    @cached_property
    def engine(self) -> Queries:
        return self.access.engine(self.request)

    @cached_property
    def user(self) -> User | None:
        return self.access.user(self.request)

    @property
    def readable(self) -> Collection[str] | None:
        """The globs that the rules give a user who has signed on."""
        with suppress(Unavailable):
            if self.user and self.access.sign_on:
                return self.access.sign_on.users.permissions(self.user).repositories
        return None

    @property
    def address(self) -> str:
        url = self.request.url
        return f"{url.path}?{url.query}".removesuffix("?")

    @cached_property
    def links(self) -> Links:
        return Links.of(self.request.query_params)

    @cached_property
    def searched(self) -> Links:
        """The filters under which the address's idiom was found. They stay when the reader sets others."""
        return Links.of(QueryParams(found)) if (found := self.text("found")) else self.links

    @property
    def query(self) -> str:
        return self.text("q").strip()

    def text(self, name: str) -> str:
        return self.form.get(name) or self.request.query_params.get(name, "")

    def number(self, name: str, default: int = 0) -> int:
        try:
            return int(self.text(name) or default)
        except ValueError:
            raise InvalidRequest(f"`{name}` in the address must be a number") from None

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        path = self.request.scope["path"]
        kept = {name: self.request.query_params.get(name) for name in _KEPT}
        links, answer = self.links, values.get("answer")
        if isinstance(answer, InOneLanguage) and answer.other_languages:
            links = replace(links, lang=[answer.language])
        kept["found"] = kept["idiom"] and self.searched.encoded
        frame = {
            "query": self.query,
            "path": path,
            "links": links,
            "kept": kept,
            "here": partial(links.to, "/" + path.lstrip("/\\"), **kept),
            "signed_in": bool(cookies.read(self.request, COOKIE)),
            "has_visitors": bool(self.access.visitor_token),
            "address": self.address,
            "user": self.user,
            "readable": self.readable,
        }
        return render(template, status, **frame, **values)
