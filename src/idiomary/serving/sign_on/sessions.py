"""Sessions: signed notes of who has signed on, which the portal writes and any replica or searcher can read.

A provider's own tokens would make poor sessions. Some last five minutes, some leave the groups out, and
some are too long for a cookie.
"""

import hashlib
import time
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeSerializer

from idiomary.errors import InvalidRequest, Unauthenticated

PREFIX = "idiomary."
_MIN_SECRET_LENGTH = 32  # whoever holds a session can try guesses at it offline


@dataclass(frozen=True)
class User:
    name: str
    groups: list[str]
    expires: int  # in seconds since 1970

    @property
    def log_name(self) -> str:
        """The prefix keeps a user from passing for a token of the same name."""
        return f"user:{self.name}"


class Sessions:
    def __init__(self, secret: str, issuer: str) -> None:
        if len(secret) < _MIN_SECRET_LENGTH:
            raise InvalidRequest(
                f"--session-secret needs {_MIN_SECRET_LENGTH} characters; try `openssl rand -hex 32`"
            )
        self._secret, self._issuer = secret, issuer

    def signer(self, purpose: str) -> URLSafeSerializer:
        """What is signed for one purpose or issuer passes for no other."""
        salt = f"{purpose} {self._issuer}"
        return URLSafeSerializer(self._secret, salt, signer_kwargs={"digest_method": hashlib.sha256})

    def token(self, user: User) -> str:
        return PREFIX + self.signer("session").dumps(vars(user))

    def user(self, token: str) -> User:
        try:
            user = User(**self.signer("session").loads(token.removeprefix(PREFIX)))
        except BadData:
            raise Unauthenticated("the session is not valid") from None
        if user.expires <= time.time():
            raise Unauthenticated("the session has ended")
        return user
