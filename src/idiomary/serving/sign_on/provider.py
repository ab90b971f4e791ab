"""An OpenID Connect provider: where its endpoints are, and whether it signed a token.

Nothing is fetched at the start, and what was fetched is kept while the provider is down. So an outage stops
only new sign-ons, and tokens whose key has not been seen yet.
"""

import logging
import math
import ssl
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import jwt

from idiomary.errors import InvalidRequest, ProviderUnavailable, Unauthenticated
from idiomary.serving.logs import log
from idiomary.serving.settings import is_private_in_transit

Claims = dict[str, Any]

TIMEOUT_SECONDS = 5
_KEPT_SECONDS = 300  # so a key that the provider withdraws is trusted for at most this long
_PAUSE_SECONDS = 2  # between fetches, which anyone can cause by making up a key's id
_SKEW_SECONDS = 60  # by which the provider's clock may be ahead
_ALGORITHMS = [*(f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)), "EdDSA"]
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "end_session_endpoint")


@dataclass(frozen=True)
class _Published:
    metadata: dict[str, Any]
    keys: list[jwt.PyJWK]

    def key(self, id: str | None) -> jwt.PyJWK | None:
        """A provider with only one key need not name it."""
        if id is None and len(self.keys) == 1:
            return self.keys[0]
        return next((key for key in self.keys if key.key_id == id), None)


class Provider:
    def __init__(self, issuer: str, authority: Path | None = None) -> None:
        self.issuer = issuer
        try:
            self.trust = ssl.create_default_context(cafile=authority)
        except OSError as error:
            raise InvalidRequest(f"cannot use the certificate authority {authority}: {error}") from error
        self._published: _Published | None = None
        self._is_down = False
        self._tried_at = -math.inf
        self._fetching = threading.Lock()

    def metadata(self) -> dict[str, Any]:
        """Its discovery document."""
        return self._current().metadata

    def verified(self, token: str, audiences: Collection[str]) -> Claims:
        """The claims of a JWT that the provider made for one of `audiences`."""
        try:
            unverified = jwt.decode_complete(token, options={"verify_signature": False})
            if unverified["payload"].get("iss") != self.issuer:
                raise Unauthenticated("the token is from another issuer")
            claims: Claims = jwt.decode(
                token,
                self._key(unverified["header"].get("kid")),
                _ALGORITHMS,
                {"require": ["aud", "exp", "sub"]},
                audience=list(audiences),
                leeway=_SKEW_SECONDS,
            )
            if float(claims["exp"]) <= time.time():  # the leeway is only for tokens that seem too new
                raise jwt.ExpiredSignatureError
        except jwt.ExpiredSignatureError:
            raise Unauthenticated("the token has expired") from None
        except jwt.InvalidAudienceError:
            raise Unauthenticated("the token is meant for another audience") from None
        except jwt.MissingRequiredClaimError as error:
            raise Unauthenticated(f"the token lacks the claim `{error.claim}`") from None
        except jwt.PyJWTError:  # whose message may quote the token
            raise Unauthenticated("the token is not valid") from None
        return claims

    def _key(self, id: str | None) -> jwt.PyJWK:
        if key := self._current().key(id) or self._refreshed(_PAUSE_SECONDS).key(id):
            return key
        if self._is_down:
            raise ProviderUnavailable
        raise Unauthenticated("the token is signed with a key that its issuer does not publish")

    def _current(self) -> _Published:
        """While one caller renews it, the others go on with what there is."""
        if self._published and self._fetching.locked():
            return self._published
        return self._refreshed(_KEPT_SECONDS if self._published else _PAUSE_SECONDS)

    def _refreshed(self, max_age: float) -> _Published:
        with self._fetching:
            if time.monotonic() - self._tried_at >= max_age:
                try:
                    self._published, self._is_down = self._fetch(), False
                except (httpx2.HTTPError, jwt.PyJWTError, LookupError, TypeError, ValueError) as error:
                    self._is_down = True
                    log("provider down", logging.WARNING, issuer=self.issuer, reason=repr(error))
                self._tried_at = time.monotonic()
        if not self._published:
            raise ProviderUnavailable
        return self._published

    def _fetch(self) -> _Published:
        with httpx2.Client(verify=self.trust, timeout=TIMEOUT_SECONDS) as client:
            discovery = f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"
            metadata = client.get(discovery).raise_for_status().json()
            if metadata["issuer"] != self.issuer:
                raise ValueError(f"it calls itself {metadata['issuer']}, which --oidc-issuer must match")
            for url in filter(None, map(metadata.get, ("jwks_uri", *_ENDPOINTS))):
                if not is_private_in_transit(url):
                    raise ValueError(f"its endpoint {url} does not use HTTPS")
            keys = jwt.PyJWKSet(client.get(metadata["jwks_uri"]).raise_for_status().json()["keys"]).keys
        return _Published(metadata, [key for key in keys if key.public_key_use != "enc"])
