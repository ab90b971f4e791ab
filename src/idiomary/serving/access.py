"""Who may do what: tokens, their permissions, and engines that are held to them.

permissions = Tokens(file).check(bearer(header))   # or raises Unauthenticated
permissions.limit(engine).search("json.load")
"""

import glob
import hashlib
import logging
import tomllib
from argparse import Namespace
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeGuard, TypeVar, cast

from idiomary.engine import requests
from idiomary.engine.interface import Only, Queries, listed
from idiomary.engine.requests import Answer, Request
from idiomary.errors import (
    InvalidRequest,
    NotFound,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
    needs_extra,
)
from idiomary.serving.logs import log

if TYPE_CHECKING:
    from idiomary.serving.sign_on.users import Users

Content = TypeVar("Content")

MIN_TOKEN_LENGTH, MAX_TOKEN_LENGTH = 16, 60_000


@dataclass(frozen=True)
class Permissions:
    name: str = ""  # of the token or the user, for the log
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
        allowed = self.repositories.among(names)
        if isinstance(repositories, Only):
            # Escaped, because a glob may fit ours as text and still reach further.
            return Only(map(glob.escape, allowed))
        if forbidden := sorted(set(names) - allowed):
            raise NotFound(f"no repository is named {forbidden[0]!r}; `idiomary status` lists them")
        return names or self.repositories

    def limit(self, engine: Queries) -> "Limited":
        """The engine's queries, as far as these permissions reach. Cheap enough to make for each request."""
        return Limited(engine, self)


@dataclass(frozen=True)
class Limited(Queries):
    engine: Queries
    permissions: Permissions

    def answer(self, request: Request[Answer]) -> Answer:
        if isinstance(request, requests.Status) and not self.permissions.unlimited:
            # Verifying reads the whole index, and reports on all of it.
            request = cast(Request[Answer], replace(request, verify=False))
        return self.engine.answer(replace(request, visible=self.permissions.scope(request.visible)))


class AccessFile(Generic[Content]):
    """A file that grants access. It is read for each call, so that an edit holds from the next one on."""

    def __init__(self, kind: str, path: Path, parse: Callable[[str], Content]) -> None:
        self._kind, self._path, self._parse = kind, path, parse
        self._parsed()  # so that a bad file stops the start

    def read(self) -> Content:
        try:
            return self._parsed()
        except InvalidRequest as error:  # the edit may have been meant to revoke access, so nobody passes
            log(f"bad {self._kind} file", logging.ERROR, reason=str(error))
            raise Unavailable(f"the server cannot read its {self._kind}") from error

    def _parsed(self) -> Content:
        try:
            return self._parse(self._path.read_text("utf-8-sig"))
        except (OSError, ValueError, InvalidRequest) as error:
            raise InvalidRequest(f"cannot use the {self._kind} file {self._path}: {error}") from error


class Tokens:
    """What a server accepts: a file's tokens and those of users, or one secret. With none, all are admins."""

    def __init__(self, file: Path | None = None, users: "Users | None" = None, *, secret: str = "") -> None:
        self._file = AccessFile("tokens", file, _parse) if file else None
        self._fixed = {_digest(_strong(secret)): Permissions("service", admin=True)} if secret else {}
        self.users = users
        self.required = bool(file or users or secret)

    def check(self, token: str | None) -> Permissions:
        if not self.required:
            return Permissions(admin=True)
        known = self._file.read() if self._file else self._fixed
        if not token:
            raise Unauthenticated("this server needs a token")
        # Only digests are compared, so the time that this takes says nothing about a token.
        if permissions := known.get(_digest(token)):
            return permissions
        if self.users and (user := self.users.identify(token)):
            return self.users.permissions(user)
        raise Unauthenticated("the token is unknown")


def tokens_of(options: Namespace) -> Tokens:
    """From the flags of `add_tokens_flag`."""
    if not options.oidc_issuer:
        if options.oidc_rules:  # or a server on loopback would seem guarded, and be open
            raise InvalidRequest("--oidc-rules needs --oidc-issuer")
        return Tokens(options.tokens)
    with needs_extra("portal"):
        from idiomary.serving.sign_on.users import Users

    return Tokens(options.tokens, Users(options))


def are_globs(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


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
        if rest or not (names is None or are_globs(names)):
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
