"""Who may do what: tokens, their permissions, and engines that are held to them.

permissions = Tokens(file).check(bearer(header))   # or raises Unauthenticated
permissions.limit(engine).search("json.load")
"""

import hashlib
import logging
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from idiomary.engine import requests
from idiomary.engine.answerer import Answerer
from idiomary.engine.interface import Only, listed
from idiomary.engine.requests import Answer, Request
from idiomary.errors import InvalidRequest, NotFound, PermissionDenied, Unauthenticated, Unavailable
from idiomary.serving.logs import log

MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH = 16, 60_000


@dataclass(frozen=True)
class Permissions:
    name: str = ""  # of the token, for the log
    admin: bool = False
    repositories: Only | None = None  # None stands for all

    @property
    def unlimited(self) -> bool:
        return self.admin and self.repositories is None

    def require_admin(self, *, of_all: bool = True) -> None:
        if not (self.unlimited if of_all else self.admin):
            raise PermissionDenied(f"this needs an admin token{' for all repositories' if of_all else ''}")

    def scope(self, repositories: str | Collection[str]) -> Collection[str]:
        """What a request for these repositories may see. A forbidden one seems not to exist."""
        names = listed(repositories)
        if self.repositories is None:
            return repositories
        if isinstance(repositories, Only):
            return Only(repositories & self.repositories)
        if forbidden := sorted(set(names) - self.repositories):
            raise NotFound(f"no repository is named {forbidden[0]!r}; `idiomary status` lists them")
        return names or self.repositories

    def limit(self, engine: Answerer) -> "Limited":
        """The engine's queries, as far as these permissions reach. Cheap enough to make for each request."""
        return Limited(engine, self)


@dataclass(frozen=True)
class Limited(Answerer):
    engine: Answerer
    permissions: Permissions

    def answer(self, request: Request[Answer]) -> Answer:
        if isinstance(request, requests.Status) and not self.permissions.unlimited:
            # Verifying reads the whole index, and reports on all of it.
            request = cast(Request[Answer], replace(request, verify=False))
        return self.engine.answer(replace(request, visible=self.permissions.scope(request.visible)))


class Tokens:
    """The tokens that a server accepts: those in a file, or one secret. With neither, all are admins."""

    def __init__(self, file: Path | None = None, *, secret: str = "") -> None:
        self._file = file
        self._fixed = {_digest(_strong(secret)): Permissions("service", admin=True)} if secret else {}
        self.required = bool(file or secret)
        self._known()  # so that a bad file stops the start

    def check(self, token: str | None) -> Permissions:
        if not self.required:
            return Permissions(admin=True)
        try:
            known = self._known()
        except InvalidRequest as error:  # the edit may have been meant to revoke a token, so none passes
            log("bad tokens file", logging.ERROR, reason=str(error))
            raise Unavailable("the server cannot read its tokens") from error
        # Only digests are compared, so the time that this takes says nothing about a token.
        if token and (permissions := known.get(_digest(token))):
            return permissions
        raise Unauthenticated("the token is unknown" if token else "this server needs a token")

    def _known(self) -> dict[str, Permissions]:
        """The file is read each time, so that an edit holds from the next call on."""
        if not self._file:
            return self._fixed
        try:
            return _parse(self._file.read_text("utf-8"))
        except (OSError, ValueError, InvalidRequest) as error:
            raise InvalidRequest(f"cannot use the tokens file {self._file}: {error}") from error


def bearer(authorization: str | None) -> str:
    """The token in an Authorization header, or ""."""
    scheme, _, token = (authorization or "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


@lru_cache(maxsize=2)
def _parse(text: str) -> dict[str, Permissions]:
    """Strict, because a misspelt `repositories` would otherwise open them all."""
    known = {}
    for name, entry in tomllib.loads(text).items():
        match entry:
            case {"token": str(token), "role": "read" | "admin" as role, **rest}:
                digest = _digest(_strong(token))
            case {"sha256": str(digest), "role": "read" | "admin" as role, **rest} if len(digest) == 64:
                digest = digest.lower()
            case _:
                raise InvalidRequest(f'[{name}] needs a token or its sha256, and the role "read" or "admin"')
        names = rest.pop("repositories", None)
        if rest or not (
            names is None or (isinstance(names, list) and all(isinstance(n, str) for n in names))
        ):
            raise InvalidRequest(f"besides its token and role, [{name}] may have only a list of repositories")
        if digest in known:
            raise InvalidRequest(f"[{name}] has the same token as another entry")
        known[digest] = Permissions(name, role == "admin", None if names is None else Only(names))
    return known


def _strong(token: str) -> str:
    if len(token) < MIN_TOKEN_LENGTH:
        raise InvalidRequest(f"a token needs {MIN_TOKEN_LENGTH} characters; try `openssl rand -hex 32`")
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
