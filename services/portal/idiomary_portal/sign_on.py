"""The portal as a client of the sign-on provider: OpenID Connect's code flow, with PKCE, state and nonce.

An attempt's secrets travel in a signed cookie, so the replica that ends it need not be the one that began it.
"""

import logging
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.common.urls import add_params_to_uri
from authlib.integrations.httpx_client import OAuth2Client
from itsdangerous import BadData

from idiomary.errors import ProviderUnavailable, Unauthenticated
from idiomary.serving.logs import log
from idiomary.serving.sign_on.provider import TIMEOUT_SECONDS, Claims
from idiomary.serving.sign_on.sessions import Sessions
from idiomary.serving.sign_on.users import Users

START, CALLBACK = "/sign-on", "/sign-on/callback"
ATTEMPT_SECONDS = 900
_SHORT_SESSION = 2500  # characters; with the other headers, this fits nginx's default buffer of 4 KB


@dataclass(frozen=True)
class Attempt:
    destination: str
    state: str = field(default_factory=lambda: secrets.token_hex(16))
    nonce: str = field(default_factory=lambda: secrets.token_hex(16))
    verifier: str = field(default_factory=lambda: secrets.token_hex(32))
    expires: int = field(default_factory=lambda: int(time.time()) + ATTEMPT_SECONDS)


@dataclass(frozen=True)
class SignOn:
    users: Users
    sessions: Sessions
    portal_url: str
    client_id: str
    client_secret: str = field(repr=False)
    chosen_scopes: Sequence[str]
    session_seconds: int

    def scopes(self) -> list[str]:
        """Some providers send groups only for a scope of that name, and others refuse such a scope."""
        supported = self.users.provider.metadata().get("scopes_supported", ())
        usual = [scope for scope in ("profile", "email", "groups") if scope in supported]
        return list(dict.fromkeys(["openid", *(self.chosen_scopes or usual)]))

    def address_for(self, attempt: Attempt) -> str:
        """Where the provider asks who the user is."""
        endpoint = self.users.provider.metadata()["authorization_endpoint"]
        with self._client() as client:
            address: str = client.create_authorization_url(
                endpoint, attempt.state, attempt.verifier, nonce=attempt.nonce, scope=self.scopes()
            )[0]
        return address

    def sealed(self, attempt: Attempt) -> str:
        return self.sessions.signer("attempt").dumps(vars(attempt))

    def resumed(self, sealed: str, state: str) -> Attempt:
        with suppress(BadData):
            attempt = Attempt(**self.sessions.signer("attempt").loads(sealed))
            if attempt.state == state and time.time() < attempt.expires:
                return attempt
        raise Unauthenticated("this sign-in took too long, or was not begun in this browser")

    def session(self, attempt: Attempt, code: str) -> str:
        """The token of a new session, for the user to whom the provider gave this code."""
        user = self.users.described_by(self._claims(attempt, code))
        user = replace(user, expires=int(time.time()) + self.session_seconds)
        if len(token := self.sessions.token(user)) <= _SHORT_SESSION:
            return token
        # The price is that a new rule for one of the other groups holds only from the next sign-in on.
        ruled = self.users.rules.read().keys() & user.groups
        return self.sessions.token(replace(user, groups=sorted(ruled)))

    def provider_sign_out(self) -> str:
        """Where the user can end the provider's own session, if it has such a page and answers."""
        with suppress(ProviderUnavailable):
            if endpoint := self.users.provider.metadata().get("end_session_endpoint"):
                return str(add_params_to_uri(endpoint, [("client_id", self.client_id)]))
        return ""

    def _claims(self, attempt: Attempt, code: str) -> Claims:
        provider = self.users.provider
        metadata = provider.metadata()
        try:
            with self._client() as client:
                granted = client.fetch_token(
                    metadata["token_endpoint"],
                    grant_type="authorization_code",
                    code=code,
                    code_verifier=attempt.verifier,
                )
                claims = provider.verified(granted.get("id_token", ""), [self.client_id])
                if claims.get("nonce") != attempt.nonce or claims.get("azp") not in (None, self.client_id):
                    raise Unauthenticated("the provider's answer belongs to another sign-in")
                if self.users.groups_in(claims) is None and (endpoint := metadata.get("userinfo_endpoint")):
                    return _details(client, endpoint, claims["sub"]) | claims
                return claims
        except AuthlibBaseError as error:
            log("sign-on refused", logging.WARNING, error_code=error.error, reason=error.description)
            raise Unauthenticated(f"the provider refused this sign-in (`{error.error}`)") from None
        except (httpx2.HTTPError, ValueError) as error:
            log("provider down", logging.WARNING, issuer=provider.issuer, reason=type(error).__name__)
            raise ProviderUnavailable from None

    def _client(self) -> OAuth2Client:
        provider = self.users.provider
        methods = provider.metadata().get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        takes_only_forms = self.client_secret and "client_secret_basic" not in methods
        return OAuth2Client(
            self.client_id,
            self.client_secret or None,
            token_endpoint_auth_method="client_secret_post" if takes_only_forms else None,
            redirect_uri=self.portal_url + CALLBACK,
            code_challenge_method="S256",
            leeway=0,  # or an access token that lasts a minute would count as expired at once
            verify=provider.trust,
            timeout=TIMEOUT_SECONDS,
        )


def _details(client: OAuth2Client, endpoint: str, subject: str) -> Claims:
    """What the provider tells of a user on request. Many keep the groups out of the ID token."""
    response = client.get(endpoint)
    if response.is_client_error:  # as when the scopes made the access token one for another service
        log("no user details", logging.WARNING, status=response.status_code)
        return {}
    details: Claims = response.raise_for_status().json()
    if details.get("sub") != subject:
        raise Unauthenticated("the provider's answer is about another user")
    return details
