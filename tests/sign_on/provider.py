"""A real OpenID provider, npm's oidc-provider, and a program that gets tokens from it."""

import hashlib
import json
import os
import secrets
import socket
import ssl
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from authlib.integrations.httpx_client import OAuth2Client
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from servers import free_port, program, running, scratch

CLIENT_ID, CLIENT_SECRET = "idiomary", "a secret with / and +"
PROGRAM_CALLBACK = "http://127.0.0.1/callback"  # never requested: the code is read from the redirect
BRIEF = "https://brief.example"  # tokens for this audience last a second
MANY = [str(uuid.UUID(bytes=hashlib.sha256(b"%d" % number).digest()[:16])) for number in range(600)]
GROUPS = {
    "payer": ["payments", "staff"],
    "seeker": ["search", "staff"],
    "guest": ["staff"],
    "joiner": [*MANY, "search"],
}


def new_key():
    key = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)
    return key | {"kid": secrets.token_hex(4), "key_ops": None}


class Provider:
    """At `localhost`, which to a browser is another site than the portal's 127.0.0.1."""

    def __init__(self, authority, portal_url="https://127.0.0.1"):
        self.issuer, self._authority, self._portal_url = (
            f"https://localhost:{free_port()}",
            authority,
            portal_url,
        )
        self.trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(self.trust)

    @contextmanager
    def running(self, *keys):
        """It signs with the first key, and publishes all."""
        library = Path(os.environ.get("IDIOMARY_TEST_SERVERS", ""), "lib/oidc/node_modules/oidc-provider")
        if not library.is_dir():
            pytest.skip("oidc-provider is not installed; see scripts/install_servers.sh")
        portal = {"client_secret": CLIENT_SECRET, "redirect_uris": [f"{self._portal_url}/sign-on/callback"]}
        public = {"token_endpoint_auth_method": "none", "redirect_uris": [PROGRAM_CALLBACK]}
        settings = {
            "library": (library / "lib/index.js").resolve().as_uri(),
            "issuer": self.issuer,
            "pem": self._authority.issue_cert("localhost").private_key_and_cert_chain_pem.bytes().decode(),
            "keys": [{name: value for name, value in key.items() if value} for key in keys],
            "groups": GROUPS,
            "clients": [{"client_id": CLIENT_ID, **portal}, {"client_id": "program", **public}],
            "brief": BRIEF,
        }
        with scratch() as folder:
            (folder / "settings.json").write_text(json.dumps(settings))
            with running(
                [program("node"), Path(__file__).with_suffix(".mjs"), folder / "settings.json"],
                lambda: socket.create_connection(("127.0.0.1", urlsplit(self.issuer).port)).close() is None,
            ):
                yield self

    def authorize(self, address, user):
        """Play the user at the provider. Returns the parameters with which it sends the user back."""
        with httpx2.Client(verify=self.trust, timeout=60, trust_env=False) as browser:
            while address.startswith(self.issuer):
                response = browser.get(address + (f"?user={user}" if "/interaction/" in address else ""))
                assert response.next_request, response.text
                address = str(response.next_request.url)
        return dict(parse_qsl(urlsplit(address).query))

    def tokens(self, user, audience):
        settings = {"redirect_uri": PROGRAM_CALLBACK, "code_challenge_method": "S256", "scope": "openid"}
        with OAuth2Client("program", verify=self.trust, timeout=60, trust_env=False, **settings) as client:
            both = {"code_verifier": secrets.token_hex(32), "resource": audience}
            address, _ = client.create_authorization_url(f"{self.issuer}/auth", **both)
            return client.fetch_token(
                f"{self.issuer}/token", code=self.authorize(address, user)["code"], **both
            )

    def token(self, user, audience):
        return self.tokens(user, audience)["access_token"]
